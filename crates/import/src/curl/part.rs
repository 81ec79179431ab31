//! The parts of a multipart body, from `--form` or as a browser has written them out.

use serde_json::{Map, Value};

/// The endings from which curl tells a part's type.
#[rustfmt::skip]
const TYPES: [(&str, &str); 10] = [
    (".gif", "image/gif"), (".jpg", "image/jpeg"), (".jpeg", "image/jpeg"), (".png", "image/png"),
    (".svg", "image/svg+xml"), (".txt", "text/plain"), (".htm", "text/html"), (".html", "text/html"),
    (".pdf", "application/pdf"), (".xml", "application/xml"),
];

#[derive(Clone, Default)]
pub(super) struct Part {
    pub name: String,
    /// `None` where the content is not in the command.
    pub text: Option<String>,
    /// The file that curl would read the content from.
    pub path: Option<String>,
    pub filename: Option<String>,
    pub media_type: Option<String>,
}

impl Part {
    pub fn text(name: &str, text: &str) -> Self {
        Self { name: name.to_owned(), text: Some(text.to_owned()), ..Self::default() }
    }

    /// Reads what follows `name=` in `--form`. Also gives the reasons for whatever was left out of it.
    pub fn read(name: &str, value: &str) -> (Self, Vec<&'static str>) {
        // `<ID>` is a blank to fill in, and not the file `ID>`.
        let is_bracketed = value.split(';').next().is_some_and(|first| first.ends_with('>'));
        let (is_upload, is_read) = (value.starts_with('@'), value.starts_with('<') && !is_bracketed);
        let ends: &[char] = if is_upload { &[';', ','] } else { &[';'] };
        let (first, mut rest) = word(&value[usize::from(is_upload || is_read)..], ends);
        let (mut part, mut left_out) = (Self { name: name.to_owned(), ..Self::default() }, Vec::new());
        let mut is_in_type = false;
        while let Some(setting) = rest.strip_prefix(';') {
            let (key, after) = setting.trim_ascii_start().split_once('=').unwrap_or_default();
            let (whole, after_whole) = setting.split_at(setting.find(ends).unwrap_or(setting.len()));
            match (key.to_ascii_lowercase().as_str(), &mut part.media_type) {
                ("type", media_type) if !is_in_type => {
                    *media_type = whole.split_once('=').map(|(_, stated)| stated.trim_ascii().to_owned());
                    (is_in_type, rest) = (true, after_whole);
                }
                ("filename", _) => {
                    let (filename, after) = word(after, ends);
                    part.filename = Some(filename).filter(|_| !is_read);
                    (is_in_type, rest) = (false, after);
                }
                ("headers" | "encoder", _) => {
                    left_out.push("A tool cannot give a part its own `headers` or `encoder`.");
                    (is_in_type, rest) = (false, word(after, ends).1);
                }
                (_, Some(media_type)) if is_in_type => {
                    media_type.extend([";", whole.trim_ascii_end()]);
                    rest = after_whole;
                }
                _ => {
                    left_out.push("curl ends a value at `;`. To send all of it, use `--form-string`.");
                    rest = word(setting, ends).1;
                }
            }
        }
        if !rest.is_empty() {
            left_out.push("Only its first file is sent. Give each file a `--form` of its own.");
        }
        if value.starts_with('(') {
            left_out.push("A tool cannot nest parts, so those after `(` are sent beside it.");
        }
        if is_upload {
            part.filename.get_or_insert_with(|| first.rsplit(['/', '\\']).next().unwrap_or_default().to_owned());
        }
        *(if is_upload || is_read { &mut part.path } else { &mut part.text }) = Some(first);
        let told = [&part.filename, &part.path].into_iter().flatten().find_map(|name| type_by_ending(name));
        let told = told.filter(|told| part.filename.is_some() || *told != "text/plain");
        part.media_type = part.media_type.or(told.map(str::to_owned));
        (part, left_out)
    }

    pub fn is_file(&self) -> bool {
        self.text.is_none() && self.filename.is_some()
    }

    /// Its entry in `http.parameters`, if it needs one.
    pub fn parameter(&self) -> Value {
        let style = self.is_file().then(|| "file".to_owned());
        let settings =
            [("style", style), ("content_type", self.media_type.clone()), ("filename", self.filename.clone())];
        let entry: Map<_, _> =
            settings.into_iter().filter_map(|(key, text)| Some((key.into(), text?.into()))).collect();
        if entry.is_empty() { Value::Null } else { entry.into() }
    }
}

fn type_by_ending(name: &str) -> Option<&'static str> {
    let name = name.to_ascii_lowercase();
    TYPES.iter().find(|(ending, _)| name.ends_with(ending)).map(|(_, media_type)| *media_type)
}

/// The first word, which may be in double quotes, and the rest from the next of `ends` on.
fn word<'a>(text: &'a str, ends: &[char]) -> (String, &'a str) {
    let text = text.trim_ascii_start();
    let split = |text: &'a str| text.split_at(text.find(ends).unwrap_or(text.len()));
    if let Some(inside) = text.strip_prefix('"') {
        let (mut word, mut rest) = (String::new(), inside.chars());
        while let Some(character) = rest.next() {
            match character {
                '"' => return (word, split(rest.as_str()).1),
                '\\' if rest.as_str().starts_with(['\\', '"']) => word.extend(rest.next()),
                other => word.push(other),
            }
        }
    }
    let (word, rest) = split(text);
    (word.trim_ascii_end().to_owned(), rest)
}

/// The parts of a body that is written out in full. `None` unless a tool can write the same parts again.
pub(super) fn written_parts(text: &str, boundary: &str) -> Option<Vec<Part>> {
    let separator = format!("--{}", boundary.split(';').next()?.trim_matches('"'));
    let parts = text.strip_prefix(&separator)?;
    // Quoting for `cmd` loses the carriage returns.
    let line_end = ["\r\n", "\n"].into_iter().find(|line_end| parts.starts_with(line_end))?;
    let separator = format!("{line_end}{separator}");
    let parts = parts.trim_ascii_end().strip_suffix("--")?.strip_suffix(&separator)?;
    let part = |written: &str| {
        let (head, content) = written.split_once(&line_end.repeat(2))?;
        let (mut name, mut part) = (None, Part::default());
        for line in head.strip_prefix(line_end)?.split(line_end) {
            let (header, value) = line.split_once(':')?;
            let quoted = |key: &str| Some(value.split_once(&format!(" {key}=\""))?.1.split_once('"')?.0.to_owned());
            match header.to_ascii_lowercase().as_str() {
                "content-disposition" => (name, part.filename) = (quoted("name"), quoted("filename")),
                "content-type" => part.media_type = Some(value.trim().to_owned()),
                _ => return None,
            }
        }
        // A browser leaves out the content of a file that was chosen.
        let is_left_out = content.is_empty() && part.filename.as_ref().is_some_and(|filename| !filename.is_empty());
        Some(Part { name: name?, text: (!is_left_out).then(|| content.to_owned()), ..part })
    };
    parts.split(&separator).map(part).collect()
}
