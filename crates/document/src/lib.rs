//! A workflow as typed data, however faulty, and the edits that change it. Nothing here knows how calls are made.

pub mod address;
pub mod calls;
pub mod cases;
pub mod catalog;
pub mod chat;
pub mod draft_label;
pub mod edit;
pub mod history;
pub mod http;
mod id;
pub mod json_schema;
pub mod keys;
pub mod knowledge;
mod limits;
pub mod link;
pub mod mcp;
pub mod notes;
pub mod paged_steps;
pub mod pagination;
pub mod pin;
pub mod planned;
pub mod step;
pub mod step_list;
pub mod tool;
pub mod trial;
pub mod types;
pub mod wording;
mod workflow;

pub use self::edit::Edit;
pub use self::id::{FreshIds, INPUT_ID, ITEM_ID, OUTPUT_ID, RESERVED_IDS, fresh_id};
pub use self::limits::Limits;
pub use self::step::Step;
pub use self::tool::Tool;
pub use self::workflow::{Blocks, Inferred, MAX_FRAMES, NEWEST_FORMAT};
pub use self::workflow::{Document, DocumentError, FORMAT_VERSION, MAX_NESTING, Position, used_definitions};
