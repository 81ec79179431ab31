//! One node: what it shows, how large it is, and where its ports are.

use std::collections::BTreeMap;

use planwire_document::trigger;
use planwire_language::Channel;
use planwire_value::Path;

use crate::code::{Code, Expression, LINE_HEIGHT};
use crate::geometry::{Point, point};

// `style/canvas.css` draws nodes to these same measures.
pub const HEADER_HEIGHT: f64 = 40.0;
pub const ROW_HEIGHT: f64 = 24.0;
pub const ROWS_PADDING: f64 = 4.0;
const INDENT: f64 = 10.0;
const LONGEST_SUBTITLE: usize = 28;
const MIN_WIDTH: f64 = 140.0;
const MAX_WIDTH: f64 = 360.0;
/// The width of a character of code, in a line or a row, and in a title.
const CODE_PITCH: f64 = 6.4;
const TITLE_PITCH: f64 = 7.3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NodeKind {
    Input,
    Output,
    /// A step whose tool only reads.
    Read,
    Write,
    Builtin,
    /// A step whose tool has steps of its own.
    Workflow,
    /// An `llm` step.
    Model,
    Agent,
    /// A step whose tool is not declared.
    Unknown,
    Note,
    /// With `None` for an entry that names no kind.
    Trigger(Option<trigger::Kind>),
}

impl NodeKind {
    pub fn is_trigger(self) -> bool {
        matches!(self, Self::Trigger(_))
    }

    /// Whether wires decide its place. A note stays where it is put, and a trigger goes by Input.
    pub fn is_in_flow(self) -> bool {
        self != Self::Note && !self.is_trigger()
    }

    pub fn is_call(self) -> bool {
        matches!(
            self,
            Self::Read | Self::Write | Self::Builtin | Self::Workflow | Self::Model | Self::Agent | Self::Unknown
        )
    }
}

/// What a port stands for.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Place {
    /// A place in the step, such as `args.city`.
    Argument(Path),
    Result(Channel, Path),
    /// Wiring this port adds a field to the workflow's input or output.
    NewField,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Port {
    pub place: Place,
    pub name: String,
    pub type_label: String,
    /// A literal, shortened.
    pub value: Option<String>,
    /// Whether the value is the loop's item, or a part of it.
    pub is_item: bool,
    pub depth: u8,
    pub required: bool,
    pub wired: bool,
    /// `None` for a port with nothing inside.
    pub unfolded: Option<bool>,
}

impl Port {
    pub(crate) fn new(place: Place, name: &str) -> Self {
        Self {
            place,
            name: name.to_owned(),
            type_label: String::new(),
            value: None,
            is_item: false,
            depth: 0,
            required: false,
            wired: false,
            unfolded: None,
        }
    }

    /// The expression that stands in this port's row, of those in its node's `code`.
    pub fn expression<'a>(&self, code: &'a Code) -> Option<&'a Expression> {
        let Place::Argument(at) = &self.place else { return None };
        code.expression_at(at)
    }

    /// An estimate, since nothing is measured. What does not fit is cut with an ellipsis.
    fn width(&self, code: &Code) -> f64 {
        let detail = self.value.as_ref().unwrap_or(&self.type_label);
        let detail = match self.expression(code) {
            Some(_) => code_width(detail, CODE_PITCH) + 10.0,
            None => text_width(detail, 5.9),
        };
        let fold = if self.unfolded.is_some() { 18.0 } else { 0.0 };
        let chip = if self.is_item { 10.0 } else { 0.0 };
        text_width(&self.name, 6.9) + detail + f64::from(self.depth) * INDENT + fold + chip + 18.0
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TagKind {
    Loop,
    Repeat,
    Retry,
    Approval,
    Continues,
    Pinned,
    /// The fixed pause between the calls of a `repeat`.
    Pause,
    /// How many steps a `workflow` tool has.
    Body,
    /// One of those steps writes.
    Writes,
    Ends,
    Asks,
    /// One of the run's limits, on the Input node.
    Limit,
    /// What a model step is set to do.
    Model,
}

/// A tool or a handoff target of an agent. Each has a row, below the ports.
#[derive(Debug, Clone, PartialEq)]
pub struct Member {
    pub kind: MemberKind,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MemberKind {
    Tool,
    /// A tool whose calls a person approves.
    Approved,
    Handoff,
    /// Stands for those that have no row.
    Others,
}

/// A word on how a step runs. Tags share one row, below the ports.
#[derive(Debug, Clone, PartialEq)]
pub struct Tag {
    pub kind: TagKind,
    pub text: String,
}

fn text_width(text: &str, per_character: f64) -> f64 {
    let share = |character: char| match character {
        'W' | 'M' | 'w' | 'm' | '@' | '…' | '\u{2e80}'.. => 1.7,
        _ if character.is_uppercase() => 1.25,
        'i' | 'l' | 't' | 'r' | 'f' | '.' | ' ' => 0.7,
        _ => 1.0,
    };
    text.chars().map(share).sum::<f64>() * per_character
}

fn code_width(text: &str, pitch: f64) -> f64 {
    text.chars().map(|character| if character < '\u{2e80}' { pitch } else { pitch * 1.7 }).sum()
}

/// Where a wire can end on a node. The numbers are rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Socket {
    Input(usize),
    Output(usize),
    OrderIn,
    OrderOut,
}

impl Socket {
    pub fn is_source(self) -> bool {
        matches!(self, Self::Output(_) | Self::OrderOut)
    }

    pub fn is_order(self) -> bool {
        matches!(self, Self::OrderIn | Self::OrderOut)
    }
}

/// How the user has unfolded one node. It is view state, and never saved.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Folds {
    pub shows_all: bool,
    /// The ports that the user has unfolded or folded. The others unfold down to each wire.
    pub unfolded: BTreeMap<Place, bool>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Node {
    pub kind: NodeKind,
    /// A step's id, or a note's text.
    pub title: String,
    pub subtitle: String,
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
    pub members: Vec<Member>,
    pub tags: Vec<Tag>,
    /// How many fields have no row.
    pub hidden: usize,
    pub shows_all: bool,
    pub size: Point,
}

impl Node {
    pub(crate) fn new(kind: NodeKind, title: &str, subtitle: String) -> Self {
        let (inputs, outputs) = (Vec::new(), Vec::new());
        Self {
            kind,
            title: title.to_owned(),
            subtitle,
            inputs,
            outputs,
            members: Vec::new(),
            tags: Vec::new(),
            hidden: 0,
            shows_all: false,
            size: Point::default(),
        }
    }

    /// Whether its text may be wider than it is, and must be cut.
    pub fn is_cramped(&self) -> bool {
        self.size.x >= MAX_WIDTH || self.kind.is_trigger()
    }

    pub fn rows(&self) -> usize {
        self.inputs.len().max(self.outputs.len())
    }

    pub fn has_footer(&self) -> bool {
        self.hidden > 0 || self.shows_all
    }

    pub(crate) fn sized(self) -> Self {
        self.sized_with(&Code::default())
    }

    pub(crate) fn sized_with(mut self, code: &Code) -> Self {
        if let Some((cut, _)) = self.subtitle.char_indices().nth(LONGEST_SUBTITLE) {
            self.subtitle.replace_range(cut.., "…");
        }
        let side = |ports: &[Port], row: usize| ports.get(row).map_or(0.0, |port| port.width(code));
        let rows = (0..self.rows()).map(|row| side(&self.inputs, row) + side(&self.outputs, row) + 8.0);
        let header = match code.is_headed_by_code() {
            true => code_width(&self.title, TITLE_PITCH) + 52.0,
            false => text_width(&self.title, 7.6).max(text_width(&self.subtitle, 5.5)) + 84.0,
        };
        let lines = code.lines.iter().map(|line| code_width(line, CODE_PITCH) + 22.0);
        let members = self.members.iter().map(|member| text_width(&member.text, 6.9) + 110.0);
        let width = rows.chain(members).chain(lines).fold(header, f64::max).clamp(MIN_WIDTH, MAX_WIDTH);
        let tags: f64 = self.tags.iter().map(|tag| text_width(&tag.text, 6.2) + 31.0).sum();
        let width = width.max(tags + 12.0);
        let row_count =
            (self.rows() + self.members.len() + usize::from(!self.tags.is_empty()) + usize::from(self.has_footer()))
                as f64;
        let body = match code.lines.len() {
            0 if row_count == 0.0 && code.construct.is_some() => 0.0,
            0 => 2.0 * ROWS_PADDING,
            lines => lines as f64 * LINE_HEIGHT + 4.0 * ROWS_PADDING,
        };
        self.size = point((width / 4.0).ceil() * 4.0, HEADER_HEIGHT + row_count * ROW_HEIGHT + body);
        self
    }

    /// Where a socket is, from the node's top left corner.
    pub fn socket_offset(&self, socket: Socket) -> Point {
        let y = match socket {
            Socket::Input(row) | Socket::Output(row) => HEADER_HEIGHT + ROWS_PADDING + (row as f64 + 0.5) * ROW_HEIGHT,
            Socket::OrderIn | Socket::OrderOut => HEADER_HEIGHT / 2.0,
        };
        point(if socket.is_source() { self.size.x } else { 0.0 }, y)
    }

    pub fn sockets(&self) -> impl Iterator<Item = Socket> {
        let order = self.kind.is_call().then_some([Socket::OrderIn, Socket::OrderOut]).into_iter().flatten();
        (0..self.inputs.len()).map(Socket::Input).chain((0..self.outputs.len()).map(Socket::Output)).chain(order)
    }

    pub fn port(&self, socket: Socket) -> Option<&Port> {
        match socket {
            Socket::Input(row) => self.inputs.get(row),
            Socket::Output(row) => self.outputs.get(row),
            Socket::OrderIn | Socket::OrderOut => None,
        }
    }

    /// The row of the place `at`, or of the nearest enclosing place that has one.
    pub fn input_row(&self, at: &Path) -> Option<usize> {
        self.inputs.iter().rposition(|port| matches!(&port.place, Place::Argument(path) if at.starts_with(path)))
    }

    /// As [`Self::input_row`], for what the node gives.
    pub fn output_row(&self, channel: Channel, at: &Path) -> Option<usize> {
        let depth = |(row, port): (usize, &Port)| match &port.place {
            Place::Result(given, path) if *given == channel && at.starts_with(path) => Some((path.0.len(), row)),
            _ => None,
        };
        self.outputs.iter().enumerate().filter_map(depth).max().map(|(_, row)| row)
    }
}
