//! How grave a message is.

use super::icons;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Info,
    Success,
    Warning,
    Danger,
}

impl Tone {
    pub fn class(self) -> &'static str {
        match self {
            Self::Info => "info",
            Self::Success => "success",
            Self::Warning => "warning",
            Self::Danger => "danger",
        }
    }

    pub fn icon(self) -> icondata_core::Icon {
        match self {
            Self::Info => icons::LuInfo,
            Self::Success => icons::LuCircleCheck,
            Self::Warning => icons::LuTriangleAlert,
            Self::Danger => icons::LuCircleAlert,
        }
    }
}
