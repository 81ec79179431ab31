//! What state and views both speak in: tones, badges, icons and short phrases.

mod badge;
pub mod icons;
mod phrases;
mod tone;

pub use self::{
    badge::{Badge, StepState},
    icons::{kind_icon, tool_icon},
    phrases::{counted, duration, local_time, named, node_name},
    tone::Tone,
};
