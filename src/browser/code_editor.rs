//! The editor for Python, which is fetched on demand. `editor/src/page.ts` has the other side of these types.

use planwire_value::Segment;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use wasm_bindgen::prelude::{Closure, JsValue, wasm_bindgen};

/// The variable that the text of [`Question::Members`] assigns last.
pub const PROBE: &str = "probe_for_members";

#[derive(Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Mark {
    /// From 1.
    pub line: usize,
    pub is_error: bool,
    pub message: String,
    /// Where the underline starts, in characters from 0.
    pub from: Option<usize>,
    /// Or the code to underline.
    pub code: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Happening {
    Edited {
        text: String,
        is_pasted: bool,
    },
    /// The caret's line.
    MovedTo(usize),
    /// The field was left, or a one-line field committed.
    Done,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Question {
    /// The plan's text before and after a field's code.
    Surroundings,
    Names,
    /// What can follow a dot. The text is a plan that makes [`PROBE`] a list of what stands before the dot.
    Members(String),
    /// Of the tool with this name.
    Arguments(String),
    Value {
        line: usize,
        name: String,
        path: Vec<Segment>,
    },
}

#[derive(Clone)]
pub struct Look {
    pub label: String,
    pub placeholder: &'static str,
    pub shape: Shape,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// A whole plan, with line numbers and notes beside its lines.
    Sheet,
    /// A field for statements.
    Block,
    /// A field for an expression, which Enter commits.
    Line,
}

type Tell = Closure<dyn Fn(String)>;
type Ask = Closure<dyn Fn(String) -> String>;

#[wasm_bindgen(module = "/src/browser/code_editor.js")]
extern "C" {
    #[wasm_bindgen(catch, js_name = fetchEditor)]
    pub async fn fetch() -> Result<(), JsValue>;

    #[wasm_bindgen(js_name = mountEditor)]
    fn mount(
        host: &web_sys::Element,
        label: &str,
        placeholder: &str,
        shape: &str,
        text: &str,
        tell: &Tell,
        ask: &Ask,
    ) -> Handle;
}

#[wasm_bindgen]
extern "C" {
    type Handle;

    #[wasm_bindgen(method, js_name = setText)]
    fn set_text(this: &Handle, text: &str);

    #[wasm_bindgen(method, js_name = setMarks)]
    fn set_marks(this: &Handle, json: &str);

    #[wasm_bindgen(method)]
    fn focus(this: &Handle);

    #[wasm_bindgen(method)]
    fn destroy(this: &Handle);
}

/// Dropping it takes the editor away.
pub struct Mounted {
    handle: Handle,
    _callbacks: (Tell, Ask),
}

impl Mounted {
    /// [`fetch`] must have succeeded.
    pub fn new(
        host: &web_sys::Element,
        look: &Look,
        text: &str,
        hear: Box<dyn Fn(Happening)>,
        answer: Box<dyn Fn(Question) -> Value>,
    ) -> Self {
        let tell = Tell::new(move |json: String| _ = serde_json::from_str(&json).map(&hear));
        let ask =
            Ask::new(move |json: String| serde_json::from_str(&json).map(&answer).unwrap_or_default().to_string());
        let shape = match look.shape {
            Shape::Sheet => "sheet",
            Shape::Block => "block",
            Shape::Line => "line",
        };
        Self { handle: mount(host, &look.label, look.placeholder, shape, text, &tell, &ask), _callbacks: (tell, ask) }
    }

    pub fn set_text(&self, text: &str) {
        self.handle.set_text(text);
    }

    pub fn set_marks(&self, marks: &[Mark]) {
        self.handle.set_marks(&serde_json::to_string(marks).unwrap_or_default());
    }

    pub fn focus(&self) {
        self.handle.focus();
    }
}

impl Drop for Mounted {
    fn drop(&mut self) {
        self.handle.destroy();
    }
}
