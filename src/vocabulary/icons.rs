//! The Lucide icons, such as `icons::LuPlay`, and which of them stands for a tool or a node.

pub use icondata_lu::*;
use planwire_builtin::{Construct, LLM};
use planwire_document::{Tool, trigger::Kind};
use planwire_graph::node::NodeKind;

pub fn tool_icon(tool: &Tool) -> icondata_core::Icon {
    match tool.is_read_only() {
        _ if tool.is_builtin() && tool.name() == LLM => LuSparkles,
        _ if tool.is_agent() => LuBot,
        _ if tool.is_builtin() => LuSquareFunction,
        _ if tool.has_body() => LuWorkflow,
        true => LuSearch,
        false => LuSend,
    }
}

pub fn construct_icon(construct: Construct) -> icondata_core::Icon {
    match construct {
        Construct::Lines | Construct::Value => LuCode,
        Construct::If | Construct::Else => LuSplit,
        Construct::For | Construct::EndFor => LuRepeat,
        Construct::Try | Construct::Except => LuShield,
        Construct::Continue => LuSkipForward,
        Construct::Break | Construct::Return => LuFlag,
    }
}

pub fn kind_icon(kind: NodeKind) -> icondata_core::Icon {
    match kind {
        NodeKind::Input => LuLogIn,
        NodeKind::Output => LuFlag,
        NodeKind::Read => LuSearch,
        NodeKind::Write => LuSend,
        NodeKind::Builtin => LuSquareFunction,
        NodeKind::Workflow => LuWorkflow,
        NodeKind::Model => LuSparkles,
        NodeKind::Agent => LuBot,
        NodeKind::Unknown => LuCircleHelp,
        NodeKind::Note => LuStickyNote,
        NodeKind::Trigger(kind) => trigger_icon(kind),
    }
}

pub fn trigger_icon(kind: Option<Kind>) -> icondata_core::Icon {
    match kind {
        Some(Kind::Schedule) => LuCalendarClock,
        Some(Kind::Webhook) => LuWebhook,
        Some(Kind::Form) => LuClipboardList,
        Some(Kind::Poll) => LuRadar,
        Some(Kind::Failure) => LuSiren,
        None => LuZap,
    }
}
