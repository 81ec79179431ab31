//! The Lucide icons, such as `icons::LuPlay`, and which of them stands for a tool or a node.

pub use icondata_lu::*;
use planwire_builtin::LLM;
use planwire_document::Tool;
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
    }
}
