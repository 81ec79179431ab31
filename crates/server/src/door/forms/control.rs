//! A form as a tree of controls, made from the input schema and filled with its defaults or with what was sent.

use planwire_value::Segment;
use planwire_value::schema::{Kind, Schema};
use planwire_value::text::{as_text, words};
use serde_json::Value;

use super::line::Line;
use crate::door::payload::fields::Node;
use crate::door::payload::typing::{boolean, is_file};
use crate::door::payload::{Part, Upload};

/// Below this an object is typed as JSON, so that a schema of objects within objects makes no endless form.
const DEEPEST: usize = 5;
/// From here on too.
const MOST_CONTROLS: usize = 5_000;
pub const MOST_ROWS: usize = 100;
/// A text that may be longer gets a box of several lines.
const LONGEST_LINE: u64 = 255;

pub struct Control<'a> {
    /// As the browser sends it.
    pub name: String,
    /// Of its value within its parent's.
    pub key: Segment,
    pub label: String,
    pub schema: Schema<'a>,
    /// Whether its parent needs it.
    pub is_required: bool,
    pub widget: Widget<'a>,
    /// What is typed or chosen in it.
    pub texts: Vec<String>,
    pub files: Vec<&'a Upload>,
    /// The fields of a group, or the rows of a list.
    pub children: Vec<Control<'a>>,
    pub fault: Option<String>,
}

pub enum Widget<'a> {
    Line(Line),
    LongText,
    Checkbox,
    Choice(Vec<&'a Value>),
    Choices(Vec<&'a Value>),
    /// A list with an element on each line.
    Lines,
    File,
    Files,
    Json,
    Group,
    Rows,
}

#[derive(Clone, Copy)]
enum Filling<'a> {
    /// The schema's default, unless that of a parent gives this value.
    Fresh(Option<&'a Value>),
    Sent(Option<&'a Node>),
}

/// Makes the controls of one form.
struct Maker<'a> {
    /// The name of the list that is to get one more row.
    growing: Option<&'a str>,
    enclosing: Vec<*const Value>,
    made: usize,
}

impl<'a> Control<'a> {
    pub fn fresh(schema: Schema<'a>) -> Self {
        Self::root(schema, Filling::Fresh(None), None)
    }

    pub fn sent(schema: Schema<'a>, sent: &'a Node, growing: Option<&'a str>) -> Self {
        Self::root(schema, Filling::Sent(Some(sent)), growing)
    }

    fn root(schema: Schema<'a>, filling: Filling<'a>, growing: Option<&'a str>) -> Self {
        let mut maker = Maker { growing, enclosing: Vec::new(), made: 0 };
        let kinds = schema.kinds();
        if !is_file(schema) && (kinds.is_empty() || kinds.contains(&Kind::Object)) {
            return maker.with(Widget::Group, String::new(), "".into(), schema, true, filling);
        }
        let filling = match filling {
            Filling::Sent(sent) => Filling::Sent(sent.and_then(|sent| sent.children.get("input"))),
            fresh => fresh,
        };
        maker.control("input".to_owned(), "input".into(), schema, true, filling)
    }

    /// Whether it holds just what a new form has in it.
    pub fn is_untouched(&self) -> bool {
        let mut maker = Maker { growing: None, enclosing: Vec::new(), made: 0 };
        self.holds_same_as(&maker.control(String::new(), self.key.clone(), self.schema, false, Filling::Fresh(None)))
    }

    fn holds_same_as(&self, other: &Self) -> bool {
        self.files.is_empty()
            && self.texts == other.texts
            && self.children.iter().zip(other.children.iter().cycle()).all(|(own, other)| own.holds_same_as(other))
    }

    pub fn is_blank(&self) -> bool {
        self.texts.is_empty() && self.files.is_empty() && self.children.iter().all(Self::is_blank)
    }

    /// Itself and all within it, in the order of the page.
    pub fn all(&self) -> Vec<&Self> {
        [self].into_iter().chain(self.children.iter().flat_map(Self::all)).collect()
    }
}

impl<'a> Maker<'a> {
    fn control(
        &mut self,
        name: String,
        key: Segment,
        schema: Schema<'a>,
        is_required: bool,
        filling: Filling<'a>,
    ) -> Control<'a> {
        self.with(self.widget(schema), name, key, schema, is_required, filling)
    }

    fn widget(&self, schema: Schema<'a>) -> Widget<'a> {
        let may_nest = self.enclosing.len() < DEEPEST && self.made < MOST_CONTROLS;
        let (kinds, choices) = (schema.kinds(), schema.choices());
        match kinds.as_slice() {
            [Kind::Boolean] => Widget::Checkbox,
            _ if !choices.is_empty() => Widget::Choice(choices),
            _ if is_file(schema) => Widget::File,
            [Kind::Object] => match identity(schema) {
                Some(own) if may_nest && !self.enclosing.contains(&own) => Widget::Group,
                _ => Widget::Json,
            },
            [Kind::Array] => match schema.items() {
                None => Widget::Lines,
                Some(items) if items.kind() == Some(Kind::Array) => Widget::Json,
                Some(items) => match self.widget(items) {
                    Widget::Choice(choices) => Widget::Choices(choices),
                    Widget::File => Widget::Files,
                    Widget::Group => Widget::Rows,
                    Widget::Json => Widget::Json,
                    _ => Widget::Lines,
                },
            },
            _ if is_long_text(schema) => Widget::LongText,
            _ => Widget::Line(Line::of(schema)),
        }
    }

    fn with(
        &mut self,
        widget: Widget<'a>,
        name: String,
        key: Segment,
        schema: Schema<'a>,
        is_required: bool,
        filling: Filling<'a>,
    ) -> Control<'a> {
        self.made += 1;
        let filling = match filling {
            Filling::Fresh(given) => Filling::Fresh(given.or(schema.keyword("default")).filter(|it| !it.is_null())),
            sent => sent,
        };
        let children = match widget {
            Widget::Group => self.fields(&name, schema, filling),
            Widget::Rows => self.rows(&name, schema, filling),
            _ => Vec::new(),
        };
        let (texts, files) = match filling {
            Filling::Fresh(value) => (value.map_or_else(Vec::new, |value| written(&widget, value)), Vec::new()),
            Filling::Sent(node) => node.map_or_else(Default::default, |node| entered(&widget, node)),
        };
        let label = label(schema, &key);
        Control { name, key, label, schema, is_required, widget, texts, files, children, fault: None }
    }

    fn fields(&mut self, group: &str, schema: Schema<'a>, filling: Filling<'a>) -> Vec<Control<'a>> {
        let depth = self.enclosing.len();
        self.enclosing.extend(identity(schema));
        let fields = schema.fields().into_iter().map(|field| {
            let key = escaped(field.name);
            let filling = match filling {
                Filling::Fresh(value) => Filling::Fresh(value.and_then(|value| value.get(field.name))),
                Filling::Sent(node) => Filling::Sent(node.and_then(|node| node.children.get(&key))),
            };
            let name = if group.is_empty() { key } else { format!("{group}[{key}]") };
            self.control(name, field.name.into(), field.schema, field.required, filling)
        });
        let fields = fields.collect();
        self.enclosing.truncate(depth);
        fields
    }

    fn rows(&mut self, list: &str, schema: Schema<'a>, filling: Filling<'a>) -> Vec<Control<'a>> {
        let mut fillings: Vec<_> = match filling {
            Filling::Fresh(value) => {
                value.and_then(Value::as_array).into_iter().flatten().map(|row| Filling::Fresh(Some(row))).collect()
            }
            Filling::Sent(node) => {
                node.and_then(Node::rows).into_iter().flatten().map(|row| Filling::Sent(Some(row))).collect()
            }
        };
        // One too many is kept, so that it can be refused.
        fillings.truncate(MOST_ROWS + 1);
        let fewest = match filling {
            Filling::Fresh(_) => schema.keyword("minItems").and_then(Value::as_u64).unwrap_or(1).clamp(1, 10) as usize,
            Filling::Sent(_) => fillings.len() + usize::from(self.growing == Some(list)),
        };
        fillings.resize(fillings.len().max(fewest), Filling::Fresh(None));
        let items = schema.items().unwrap_or(Schema::ANY);
        let rows = fillings.into_iter().enumerate();
        rows.map(|(index, row)| self.with(Widget::Group, format!("{list}[{index}]"), index.into(), items, false, row))
            .collect()
    }
}

/// The same for all references to one object's schema. `None` if it declares no field.
fn identity(schema: Schema<'_>) -> Option<*const Value> {
    schema.fields().first().map(|field| std::ptr::from_ref(field.schema.node))
}

fn is_long_text(schema: Schema<'_>) -> bool {
    let text = |keyword| schema.keyword(keyword).and_then(Value::as_str);
    match text("format") {
        Some(format) => matches!(format, "textarea" | "multiline" | "markdown"),
        None => {
            text("contentMediaType").is_some()
                || text("default").is_some_and(|default| default.contains('\n'))
                || schema.keyword("maxLength").and_then(Value::as_u64).is_some_and(|most| most > LONGEST_LINE)
        }
    }
}

/// A value as the control shows it.
fn written(widget: &Widget<'_>, value: &Value) -> Vec<String> {
    let elements = || value.as_array().into_iter().flatten().map(as_text).collect::<Vec<_>>();
    let mut texts = match widget {
        Widget::Line(line) => vec![line.written(&as_text(value))],
        Widget::LongText | Widget::Choice(_) => vec![as_text(value)],
        Widget::Checkbox if *value == true => vec![as_text(value)],
        Widget::Choices(_) => elements(),
        Widget::Lines => vec![elements().join("\n")],
        Widget::Json => vec![format!("{value:#}")],
        Widget::Checkbox | Widget::File | Widget::Files | Widget::Group | Widget::Rows => Vec::new(),
    };
    texts.retain(|text| !text.is_empty());
    texts
}

fn entered<'a>(widget: &Widget<'_>, node: &'a Node) -> (Vec<String>, Vec<&'a Upload>) {
    let mut texts: Vec<_> =
        node.texts().filter(|text| !text.trim().is_empty()).map(|text| text.replace("\r\n", "\n")).collect();
    if matches!(widget, Widget::Checkbox) {
        texts.retain(|text| boolean(text) != Some(false));
    }
    let files = node.parts.iter().filter_map(|part| if let Part::File(upload) = part { Some(upload) } else { None });
    (texts, files.collect())
}

pub fn label(schema: Schema<'_>, key: &Segment) -> String {
    match key {
        Segment::Index(index) => {
            format!("{} {}", schema.keyword("title").and_then(Value::as_str).unwrap_or("Entry"), index + 1)
        }
        Segment::Key(name) => {
            // The title of a shared definition would label all the fields that use it alike.
            schema.node.get("title").and_then(Value::as_str).map_or_else(|| in_words(name), str::to_owned)
        }
    }
}

/// `first_name` and `firstName` as `First name`. A name that is no identifier stays as it is written.
fn in_words(name: &str) -> String {
    let is_identifier = name.chars().all(|sign| sign.is_ascii_alphanumeric() || "_-".contains(sign));
    let has_lower_case = name.contains(|sign: char| sign.is_ascii_lowercase());
    let spaced = if is_identifier && has_lower_case { words(name).join(" ") } else { name.replace('_', " ") };
    let mut signs = spaced.chars();
    signs.next().into_iter().flat_map(char::to_uppercase).chain(signs).collect()
}

/// Brackets part a name, and browsers alter its quotes and line breaks. With `%` escaped too, the form's own
/// names, which begin with that, are no field's.
fn escaped(key: &str) -> String {
    let mut escaped = String::from(if key.is_empty() { "%" } else { "" });
    for sign in key.chars() {
        if sign.is_ascii_control() || "[]\"\\%;".contains(sign) {
            escaped += &format!("%{:02X}", sign as u8);
        } else {
            escaped.push(sign);
        }
    }
    escaped
}
