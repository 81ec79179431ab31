//! Every key of the format, sorted by what it can name. A new key does not compile until it is listed here, and whoever
//! lists it as naming something has to make it follow in the code that its group points to.

use crate::cases::CaseKeys;
use crate::catalog::guidance::Guidance;
use crate::http::Http;
use crate::json_schema::Outline;
use crate::mcp::Mcp;
use crate::pagination::Pagination;
use crate::step::{Repeat, StepKeys};
use crate::tool::{Agent, Allowed, Body, ToolKeys};
use crate::trigger::{Failure, Form, Poll, Schedule, Webhook};

/// `names` says which keys name what, and `nothing` lists the rest. Prose is among those: it stays as it was written.
macro_rules! places {
    ($($keys:ident { $(names $what:literal: $($naming:ident)*;)* nothing: $($other:ident)*; })*) => {$(
        const _: fn($keys) = |$keys { $($($naming: _,)*)* $($other: _,)* }| ();
    )*};
}

places! {
    Outline {
        names "steps, in `Document::rename_step`": layout wording deleted;
        names "steps, fields and options, in `complete` and `fields`": tests;
        names "tools, in `complete`": guidance;
        names "fields and options, in `fields`": input_schema output_schema;
        names "what their own keys do": steps tools triggers;
        nothing: schema planwire name task definitions limits knowledge planned draft import_notes notes;
    }
    StepKeys {
        names "steps, in `Step::with_dependencies_renamed`": id after inside of;
        names "steps there, and fields and options in `flow`": args when unless for_each repeat;
        names "tools, in `Document::rename_tool`": name;
        names "steps, in `Step::with_variable_renamed`, and fields and options in `python`": code;
        names "fields and options, in `flow`": pin;
        nothing: timeout_ms concurrency paired pages retry on_error approve gathers changes whole;
    }
    Repeat {
        names "what a step's references do, and its arguments, in `flow`": until cursor page;
        nothing: max link delay_ms;
    }
    ToolKeys {
        names "tools, in `Document::rename_tool`": name;
        names "fields and options, in `fields`": input_schema output_schema;
        names "what their own keys do": http mcp workflow agent paging;
        nothing: description read_only helper sign_in starts catalog;
    }
    Http {
        names "arguments, in `fields`": url parameters body_argument fixed defaults;
        nothing: method headers body basic_auth any_status optional_body failure download;
    }
    Mcp {
        names "the tool, in `Document::rename_tool`": tool;
        nothing: url headers server;
    }
    Pagination {
        names "fields, in `fields`": arg size descending_arg items next key;
        nothing: by first;
    }
    Body {
        names "what those of the document do": steps layout wording deleted;
        nothing: notes;
    }
    Agent {
        names "tools and agents, in `Document::rename_tool`": tools handoff;
        nothing: instructions max_iterations max_handoffs state memory model temperature top_p max_tokens
            presence_penalty frequency_penalty tool_calls;
    }
    Allowed {
        names "a tool, in `Document::rename_tool`": name;
        names "fields and options, in `fields`": fixed;
        nothing: approve timeout_ms;
    }
    CaseKeys {
        names "steps, in `complete`, and fields and options in `fields`": input expect answers;
        nothing: name partial;
    }
    Schedule {
        names "fields and options, in `triggers`": input;
        nothing: cron zone;
    }
    Webhook {
        names "fields and options, in `triggers`": only;
        nothing: path reply verify event;
    }
    Form {
        nothing: path title reply;
    }
    Poll {
        names "a tool, in `Document::rename_tool`": tool;
        names "fields and options, in `triggers`": args items key since;
        nothing: every_ms;
    }
    Failure {
        nothing: workflows;
    }
    Guidance {
        names "tools, in `complete`": examples;
        nothing: rules;
    }
}
