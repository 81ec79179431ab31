//! Server-sent events, for model servers and MCP. `eventsource-stream` copies what it has not read for each line and
//! rereads a line for each chunk, which is quadratic in a long reply.

#[derive(Default)]
pub(crate) struct Events {
    line: Vec<u8>,
    data: Vec<u8>,
    follows_return: bool,
}

impl Events {
    /// The data of the event that this byte completes.
    pub fn push(&mut self, byte: u8) -> Option<Vec<u8>> {
        let follows_return = std::mem::replace(&mut self.follows_return, byte == b'\r');
        match byte {
            b'\n' if follows_return => {}
            b'\n' | b'\r' if self.line.is_empty() => return Some(std::mem::take(&mut self.data)),
            b'\n' | b'\r' => {
                let line = self.line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.line);
                if let Some(data) = line.strip_prefix(b"data:") {
                    self.data.extend(data);
                    self.data.push(b'\n');
                }
                self.line.clear();
            }
            _ => self.line.push(byte),
        }
        None
    }
}
