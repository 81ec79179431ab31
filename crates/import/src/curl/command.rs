//! The words of a `curl` command to the request that they describe.

use planwire_connect::http::percent_encoded;

use super::CurlError;
use crate::Skipped;

/// The short options that take a value, and those others that change the request.
#[rustfmt::skip]
const SHORT: [(char, &str); 28] = [
    ('X', "request"), ('H', "header"), ('d', "data"), ('F', "form"), ('u', "user"), ('b', "cookie"), ('G', "get"),
    ('I', "head"), ('A', "user-agent"), ('e', "referer"), ('T', "upload-file"), ('r', "range"), ('x', "proxy"),
    ('U', "proxy-user"), ('E', "cert"), ('K', "config"), ('k', "insecure"), ('n', "netrc"), ('o', "output"),
    ('w', "write-out"), ('m', "max-time"), ('c', "cookie-jar"), ('D', "dump-header"), ('C', "continue-at"),
    ('y', "speed-time"), ('Y', "speed-limit"), ('z', "time-cond"), ('L', "location"),
];
#[rustfmt::skip]
const WITH_VALUE: [&str; 19] = [
    "request", "url", "url-query", "header", "data", "data-ascii", "data-binary", "data-raw", "data-urlencode", "json",
    "form", "form-string", "user", "oauth2-bearer", "cookie", "user-agent", "referer", "upload-file", "range",
];
/// These steer curl itself, and leave the request as it is.
#[rustfmt::skip]
const IGNORED_WITH_VALUE: [&str; 21] = [
    "output", "output-dir", "write-out", "max-time", "connect-timeout", "cookie-jar", "dump-header", "continue-at",
    "speed-time", "speed-limit", "time-cond", "retry", "retry-delay", "retry-max-time", "max-redirs", "limit-rate",
    "max-filesize", "proto", "trace", "trace-ascii", "stderr",
];
#[rustfmt::skip]
const UNSUPPORTED_WITH_VALUE: [&str; 18] = [
    "proxy", "proxy-user", "proxy-header", "cert", "cert-type", "key", "pass", "cacert", "capath", "config", "resolve",
    "connect-to", "interface", "unix-socket", "aws-sigv4", "netrc-file", "socks5", "variable",
];
const UNSUPPORTED: [&str; 5] = ["insecure", "netrc", "digest", "ntlm", "negotiate"];

#[derive(Default)]
pub(super) struct Command {
    pub method: Option<String>,
    pub url: String,
    /// Encoded pairs that are added to the URL's own.
    pub query: Vec<String>,
    pub headers: Vec<(String, String)>,
    pub login: Option<String>,
    /// The pieces of the body, which curl joins with `&`.
    pub data: Vec<String>,
    /// Multipart fields. One with no value was a file.
    pub parts: Vec<(String, Option<String>)>,
    pub has_file_body: bool,
    pub skipped: Vec<Skipped>,
    urls: Vec<String>,
    sends_data_as_query: bool,
    is_json: bool,
}

impl Command {
    /// `words` are those after `curl`.
    pub fn read(words: &[String]) -> Result<Self, CurlError> {
        let (mut command, mut words) = (Self::default(), words.iter());
        while let Some(word) = words.next() {
            let mut apply = |name: &str, attached: Option<&str>| {
                let value =
                    if takes_value(name) { attached.or_else(|| words.next().map(String::as_str)) } else { Some("") };
                command.apply(name, value.ok_or_else(|| CurlError::NoValue(name.to_string()))?);
                Ok::<_, CurlError>(())
            };
            if let Some(long) = word.strip_prefix("--") {
                let (name, attached) = long.split_once('=').map_or((long, None), |(name, value)| (name, Some(value)));
                apply(name, attached)?;
            } else if let Some(letters) = word.strip_prefix('-') {
                let mut letters = letters.chars();
                while let Some(letter) = letters.next() {
                    let Some((_, name)) = SHORT.iter().find(|(short, _)| *short == letter) else { continue };
                    apply(name, Some(letters.as_str()).filter(|rest| !rest.is_empty()))?;
                    if takes_value(name) {
                        break;
                    }
                }
            } else {
                command.urls.push(word.clone());
            }
        }
        command.finish()
    }

    fn finish(mut self) -> Result<Self, CurlError> {
        // The `2` of `2>/dev/null` and the value of an unknown option end up here too.
        self.urls.retain(|word| word.contains(['.', '/', ':', '$']) && !word.starts_with("2>") || word == "localhost");
        let chosen = self.urls.iter().find(|word| word.contains("://")).or(self.urls.first());
        self.url = chosen.ok_or(CurlError::NoUrl)?.trim().to_owned();
        if self.urls.len() > 1 {
            self.skip("Words beside the URL", "A tool has one URL. If they are part of a value, put quotes around it.");
        }
        if self.sends_data_as_query {
            self.query.append(&mut self.data);
        }
        for name in ["Content-Type", "Accept"] {
            if self.is_json && self.header(name).is_none() {
                self.headers.push((name.into(), "application/json".into()));
            }
        }
        Ok(self)
    }

    pub fn header(&self, wanted: &str) -> Option<&str> {
        self.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| value.as_str())
    }

    fn apply(&mut self, option: &str, value: &str) {
        let mut header = |name: &str, value: &str| self.headers.push((name.trim().into(), value.trim().into()));
        self.is_json |= option == "json";
        match (option, value.strip_prefix('@')) {
            ("request", _) => self.method = Some(value.to_ascii_uppercase()),
            ("head", _) => self.method = Some("HEAD".into()),
            ("get", _) => self.sends_data_as_query = true,
            ("url", _) => self.urls.push(value.into()),
            ("user", _) => self.login = Some(value.into()),
            ("cookie" | "user-agent" | "referer", _) => header(option, value),
            ("range", _) => header("Range", &format!("bytes={value}")),
            ("oauth2-bearer", _) => header("Authorization", &format!("Bearer {value}")),
            ("header", Some(file)) => self.skip_file(file, "Add its headers in the tool's form."),
            // To curl, `Name:` with nothing after it takes a header away.
            ("header", None) => match value.split_once(':') {
                Some((name, value)) if !value.trim().is_empty() => header(name, value),
                Some(_) => {}
                None if value.ends_with(';') => header(value.trim_end_matches(';'), ""),
                None => self.skip("A header with no colon", "Write it as `Name: value`."),
            },
            ("upload-file", _) => {
                self.method.get_or_insert("PUT".into());
                self.file_body(value);
            }
            ("data" | "data-ascii" | "data-binary" | "json", Some(file)) => self.file_body(file),
            ("data" | "data-ascii" | "data-binary" | "json" | "data-raw", _) => self.data.push(value.into()),
            ("data-urlencode", _) => {
                let pair = self.encoded(value);
                self.data.push(pair);
            }
            ("url-query", _) => {
                let pair = self.encoded(value);
                self.query.push(pair);
            }
            ("form" | "form-string", _) => self.part(value, option == "form"),
            _ if UNSUPPORTED.contains(&option) || UNSUPPORTED_WITH_VALUE.contains(&option) => {
                self.skip(&format!("`--{option}`"), "A page cannot do this, so the request is sent without it.");
            }
            _ => {}
        }
    }

    /// Reads `name=text`, `=text`, `text` or `name@file`.
    fn encoded(&mut self, value: &str) -> String {
        match (value.split_once('='), value.split_once('@')) {
            (Some(("", text)), _) => percent_encoded(text),
            (Some((name, text)), _) => format!("{name}={}", percent_encoded(text)),
            (None, Some((name, file))) => {
                self.skip_file(file, &format!("Give its content in the argument `{name}`."));
                format!("{name}=")
            }
            (None, None) => percent_encoded(value),
        }
    }

    fn part(&mut self, field: &str, may_be_file: bool) {
        let (name, value) = field.split_once('=').unwrap_or((field, ""));
        let plain = value.split(";type=").next().unwrap_or_default();
        let unquoted = plain.strip_prefix('"').and_then(|text| text.strip_suffix('"'));
        let text = match value.strip_prefix(['@', '<']).filter(|_| !plain.ends_with('>')) {
            _ if !may_be_file => Some(value.to_owned()),
            Some(file) => {
                self.skip_file(file, &format!("Give its content in the argument `{name}`."));
                value.starts_with('<').then(String::new)
            }
            None => Some(unquoted.map_or_else(|| plain.to_owned(), |text| text.replace("\\\"", "\""))),
        };
        self.parts.push((name.to_owned(), text));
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

fn takes_value(option: &str) -> bool {
    [&WITH_VALUE[..], &IGNORED_WITH_VALUE, &UNSUPPORTED_WITH_VALUE].iter().any(|options| options.contains(&option))
}
