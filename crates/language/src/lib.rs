//! What a workflow writes inside its values: references, the templates that hold them, and literals as JSON or as
//! Python prints them. Nothing here knows of steps or tools.

pub mod fence;
mod grammar;
mod id;
pub mod json;
mod reference;
mod template;

pub use self::{
    id::{default_id, is_valid_id},
    reference::{Alternative, Channel, Reference},
    template::{Part, Slot, Template, escape, escape_all, literal},
};
