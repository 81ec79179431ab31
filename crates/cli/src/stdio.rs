//! One MCP server as a child process, spoken to in lines of JSON.

use std::{
    collections::HashMap,
    io,
    process::Stdio,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use futures::{
    StreamExt,
    channel::{mpsc, oneshot},
};
use planwire_connect::exchange::{HostError, HostErrorKind};
use planwire_language::json::received;
use planwire_value::limits::MAX_BYTES;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader},
    process::{Child, ChildStdin, Command},
};

use crate::terminal::note;

/// How long a server has to leave by itself, once its input is closed.
const GRACE: Duration = Duration::from_secs(2);

/// Who waits for the answer to each id, or why no more answers will come.
type Waiting = Result<HashMap<u64, oneshot::Sender<Vec<u8>>>, HostError>;

#[derive(Clone)]
struct Line {
    outgoing: mpsc::UnboundedSender<Vec<u8>>,
    waiting: Arc<Mutex<Waiting>>,
}

pub struct Process {
    child: Child,
    line: Line,
}

impl Process {
    pub fn start(name: &str, command: &mut Command) -> io::Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        let mut child = command.spawn()?;
        let (Some(input), Some(output), Some(log)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        let (outgoing, queue) = mpsc::unbounded();
        let line = Line { outgoing, waiting: Arc::new(Mutex::new(Ok(HashMap::new()))) };
        // Tasks of their own, so that a call which times out cannot leave half a line behind.
        tokio::spawn(write(input, queue));
        tokio::spawn(line.clone().listen(name.to_owned(), output));
        tokio::spawn(pass_on(name.to_owned(), log));
        Ok(Self { child, line })
    }

    /// The answer, or nothing if `message` is a notification.
    pub async fn exchange(&self, message: Vec<u8>) -> Result<Vec<u8>, HostError> {
        let id = serde_json::from_slice::<Value>(&message).ok().and_then(|message| message["id"].as_u64());
        let (answer, answered) = oneshot::channel();
        match &mut *self.line.waiting() {
            Ok(waiting) => waiting.extend(id.map(|id| (id, answer))),
            Err(error) => return Err(HostError { may_have_arrived: false, ..error.clone() }),
        }
        _ = self.line.outgoing.unbounded_send(message);
        answered.await.or_else(|_| self.line.waiting().as_ref().map(|_| Vec::new()).map_err(Clone::clone))
    }

    pub async fn stop(mut self) {
        self.line.outgoing.close_channel();
        _ = tokio::time::timeout(GRACE, self.child.wait()).await;
    }
}

impl Line {
    fn waiting(&self) -> MutexGuard<'_, Waiting> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn listen(self, name: String, output: impl AsyncRead + Unpin) {
        let mut output = BufReader::new(output);
        let end = loop {
            match next_line(&mut output).await {
                Some(line) if line.len() > MAX_BYTES => break HostError::too_large(),
                Some(line) => self.deliver(line),
                None => {
                    let message = format!("The MCP server `{name}` exited before it answered. Check its command.");
                    break HostError::new(HostErrorKind::Interrupted, message);
                }
            }
        };
        *self.waiting() = Err(end);
    }

    /// Notifications are passed over, and so is the chatter that some servers print among their messages.
    fn deliver(&self, line: Vec<u8>) {
        let message = received(String::from_utf8_lossy(&line).trim_start_matches('\u{feff}')).unwrap_or_default();
        match (&message["id"], message["method"].as_str()) {
            (Value::Null, _) => {}
            (id, Some(method)) => {
                let answer = match method {
                    "ping" => json!({"jsonrpc": "2.0", "id": id, "result": {}}),
                    _ => json!({"jsonrpc": "2.0", "id": id, "error": {"code": -32601, "message": "Method not found"}}),
                };
                _ = self.outgoing.unbounded_send(answer.to_string().into_bytes());
            }
            (id, None) => {
                if let Some(waiter) = id.as_u64().and_then(|id| self.waiting().as_mut().ok()?.remove(&id)) {
                    _ = waiter.send(line);
                }
            }
        }
    }
}

async fn write(mut input: ChildStdin, mut queue: mpsc::UnboundedReceiver<Vec<u8>>) -> io::Result<()> {
    while let Some(mut message) = queue.next().await {
        message.push(b'\n');
        input.write_all(&message).await?;
        input.flush().await?;
    }
    Ok(())
}

async fn pass_on(name: String, log: impl AsyncRead + Unpin) {
    let mut log = BufReader::new(log);
    while let Some(line) = next_line(&mut log).await {
        note(&format!("[{name}] {}", String::from_utf8_lossy(&line).trim_end()));
    }
}

/// Stops one byte past the size limit. `None` at the end.
async fn next_line(source: &mut BufReader<impl AsyncRead + Unpin>) -> Option<Vec<u8>> {
    let mut line = Vec::new();
    let length = source.take(MAX_BYTES as u64 + 1).read_until(b'\n', &mut line).await.ok()?;
    (length > 0).then_some(line)
}
