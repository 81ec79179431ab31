//! The words of a `curl` command to the request that they describe.

use planwire_connect::http::percent_encoded;

use super::options::{is_harmless, long_name, takes_value};
use super::{CurlError, part::Part};
use crate::Skipped;

#[derive(Default)]
pub(super) struct Command {
    pub method: Option<String>,
    pub url: String,
    /// Encoded pairs that are added to the URL's own.
    pub query: Vec<String>,
    pub headers: Vec<(String, String)>,
    /// The headers that curl is told not to send, in lower case.
    pub removed_headers: Vec<String>,
    pub login: Option<String>,
    /// The body, as curl joins it.
    pub data: Option<String>,
    /// Whether `--data-binary` asks for the body byte by byte.
    pub is_binary: bool,
    pub parts: Vec<Part>,
    pub has_file_body: bool,
    /// The name of the file that `-T` sends.
    pub upload: Option<String>,
    pub takes_url_literally: bool,
    pub skipped: Vec<Skipped>,
    urls: Vec<String>,
    /// The headers that options stand for. One that is written out takes their place.
    implied_headers: Vec<(&'static str, String)>,
    sends_data_as_query: bool,
    asks_for_head: bool,
}

impl Command {
    /// `words` are those after `curl`. Each `--next` among them starts another request.
    pub fn read(words: &[String]) -> Result<Vec<Self>, CurlError> {
        let (mut earlier, mut command, mut words) = (Vec::new(), Self::default(), words.iter());
        while let Some(word) = words.next() {
            let mut apply = |name: &str, attached: Option<&str>| {
                let value =
                    if takes_value(name) { attached.or_else(|| words.next().map(String::as_str)) } else { Some("") };
                match name {
                    "next" => earlier.push(std::mem::take(&mut command)),
                    _ => command.apply(name, value.ok_or_else(|| CurlError::NoValue(name.to_string()))?),
                }
                Ok::<_, CurlError>(())
            };
            if let Some(long) = word.strip_prefix("--") {
                let (name, attached) = long.split_once('=').map_or((long, None), |(name, value)| (name, Some(value)));
                apply(name, attached)?;
            } else if let Some(letters) = word.strip_prefix('-') {
                let mut letters = letters.chars();
                while let Some(letter) = letters.next() {
                    let Some(name) = long_name(letter) else { continue };
                    apply(name, Some(letters.as_str()).filter(|rest| !rest.is_empty()))?;
                    if takes_value(name) {
                        break;
                    }
                }
            } else if !word.starts_with("2>") {
                command.urls.push(word.clone());
            }
        }
        earlier.into_iter().chain([command]).map(Self::finish).collect()
    }

    fn finish(mut self) -> Result<Self, CurlError> {
        // The value of an unknown option ends up here too.
        let mut urls = self.urls.iter().filter(|word| word.contains(['.', '/', ':', '$']) || *word == "localhost");
        let chosen = urls.clone().find(|word| word.contains("://")).or(urls.next());
        self.url = chosen.ok_or(CurlError::NoUrl)?.trim().to_owned();
        if self.urls.len() > 1 {
            self.skip("Words beside the URL", "A tool has one URL. If they are part of a value, put quotes around it.");
        }
        if self.has_file_body && self.data.take().is_some() {
            self.skip("The data beside the file", "The argument `body` is the whole body, so add it there.");
        }
        if !self.parts.is_empty() && (self.data.take().is_some() || self.has_file_body) {
            self.skip("The data beside `--form`", "A request has one body, and curl refuses the two together.");
        }
        if self.sends_data_as_query {
            if std::mem::take(&mut self.has_file_body) {
                self.skip("The query in a file", "Write its fields into the command.");
            }
            if let Some(data) = self.data.take() {
                if !self.query.is_empty() {
                    self.skip("`--url-query`", "curl does not send it beside the data of `--get`.");
                }
                self.query = vec![data];
            }
        }
        if self.asks_for_head {
            self.method.get_or_insert("HEAD".into());
        }
        if self.upload.is_some() {
            self.method.get_or_insert("PUT".into());
        }
        // Of two options for one header, the later holds.
        for (name, value) in std::mem::take(&mut self.implied_headers).into_iter().rev() {
            if name == "Range" && (self.data.is_some() || self.has_file_body || !self.parts.is_empty()) {
                self.skip("`--range`", "Beside a body, write the header `Content-Range` in its place.");
            } else if !self.settles(name) {
                self.headers.push((name.into(), value));
            }
        }
        Ok(self)
    }

    pub fn header(&self, wanted: &str) -> Option<&str> {
        self.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| value.as_str())
    }

    /// Whether the command gives this header a value, or takes it away.
    pub fn settles(&self, header: &str) -> bool {
        self.header(header).is_some() || self.removed_headers.contains(&header.to_ascii_lowercase())
    }

    fn apply(&mut self, option: &str, value: &str) {
        self.is_binary |= option == "data-binary";
        if option == "json" {
            self.implied_headers.extend(["Accept", "Content-Type"].map(|name| (name, "application/json".to_owned())));
        }
        match (option, value.strip_prefix('@')) {
            ("request", _) => self.method = Some(value.to_ascii_uppercase()),
            ("head", _) => self.asks_for_head = true,
            ("get", _) => self.sends_data_as_query = true,
            ("globoff", _) => self.takes_url_literally = true,
            ("url", _) => self.urls.push(value.into()),
            ("user", _) => self.login = Some(value.into()),
            ("cookie" | "user-agent" | "referer", _) => self.headers.push((option.into(), value.trim().into())),
            ("range", _) => {
                let open_end = if value.contains('-') { "" } else { "-" };
                self.implied_headers.push(("Range", format!("bytes={value}{open_end}")));
            }
            ("oauth2-bearer", _) => self.implied_headers.push(("Authorization", format!("Bearer {value}"))),
            ("header", Some(file)) => self.skip_file(file, "Add its headers in the tool's form."),
            ("header", None) => self.add_header(value),
            ("upload-file", _) => {
                self.upload = value.rsplit(['/', '\\']).next().map(str::to_owned);
                self.file_body(value);
            }
            ("data" | "data-ascii" | "data-binary" | "json", Some(file)) => self.file_body(file),
            ("json", _) => self.add_data("", value),
            ("data" | "data-ascii" | "data-binary" | "data-raw", _) => self.add_data("&", value),
            ("data-urlencode", _) => {
                let pair = self.encoded(value);
                self.add_data("&", &pair);
            }
            ("url-query", _) => {
                let pair = value.strip_prefix('+').map_or_else(|| self.encoded(value), str::to_owned);
                self.query.push(pair);
            }
            ("form" | "form-string", _) => self.add_part(value, option == "form"),
            _ if option.is_empty() || is_harmless(option) => {}
            _ => self.skip(&format!("`--{option}`"), "A tool has no such option, so the request is sent without it."),
        }
    }

    fn add_header(&mut self, line: &str) {
        let trimmed = |text: &str| text.trim_ascii().to_owned();
        match (line.split_once(':'), line.trim_end().strip_suffix(';')) {
            (Some((name, value)), _) if value.trim_ascii().is_empty() => {
                self.removed_headers.push(trimmed(name).to_ascii_lowercase());
            }
            (Some((name, value)), _) => self.headers.push((trimmed(name), trimmed(value))),
            (None, Some(name)) => self.headers.push((trimmed(name), String::new())),
            (None, None) => self.skip("A header with no colon", "Write it as `Name: value`."),
        }
    }

    fn add_data(&mut self, joint: &str, piece: &str) {
        match &mut self.data {
            Some(data) => data.extend([joint, piece]),
            None => self.data = Some(piece.to_owned()),
        }
    }

    /// Reads `name=text`, `=text`, `text` or `name@file`.
    fn encoded(&mut self, value: &str) -> String {
        let encoded = |text: &str| percent_encoded(text).replace("%20", "+");
        match (value.split_once('='), value.split_once('@')) {
            (Some(("", text)), _) => encoded(text),
            (Some((name, text)), _) => format!("{name}={}", encoded(text)),
            (None, Some(("", file))) => {
                self.skip_file(file, "Write its content into the command.");
                String::new()
            }
            (None, Some((name, file))) => {
                self.skip_file(file, &format!("Give its content in the argument `{name}`."));
                format!("{name}={}", encoded("<content>"))
            }
            (None, None) => encoded(value),
        }
    }

    fn add_part(&mut self, field: &str, has_syntax: bool) {
        let Some((name, value)) = field.split_once('=').filter(|(name, _)| !name.is_empty()) else {
            return self.skip("A part with no name", "Write it as `name=value`.");
        };
        let (part, left_out) = if has_syntax { Part::read(name, value) } else { (Part::text(name, value), Vec::new()) };
        if let Some(file) = &part.path {
            self.skip_file(file, &format!("Give its content in the argument `{name}`."));
        }
        left_out.into_iter().for_each(|reason| self.skip(&format!("Some of the part `{name}`"), reason));
        self.parts.push(part);
    }

    fn file_body(&mut self, file: &str) {
        self.has_file_body = true;
        self.skip_file(file, "Give its content in the argument `body`.");
    }

    fn skip_file(&mut self, file: &str, advice: &str) {
        self.skip(&format!("`@{file}`"), &format!("A tool cannot read a file from your disk. {advice}"));
    }

    fn skip(&mut self, what: &str, reason: &str) {
        self.skipped.push(Skipped { what: what.to_owned(), reason: reason.to_owned() });
    }
}
