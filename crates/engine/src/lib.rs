//! The paths under which Planwire's engine was first released. It has nothing of its own: each item is that of a layer
//! such as `planwire-document`, or a deprecated wrapper around one. New code uses the layers.

pub mod agent;
pub mod builtin;
pub mod control;
pub mod formats;
pub mod http;
pub mod schema;
pub mod sort;

pub use self::{
    diagnostic::{Diagnostic, Severity},
    document::{Document, Step, Tool},
    edit::Edit,
    path::{Path, Segment},
    reference::Reference,
};
pub use planwire_document::Inferred;

/// Declares a function that fails with the text of a layer's error.
macro_rules! with_text {
    ($name:ident($($arg:ident: $type:ty),*) -> $output:ty = $function:path) => {
        #[deprecated = "the function of this name in the layers fails with a type"]
        pub fn $name($($arg: $type),*) -> Result<$output, String> {
            $function($($arg),*).map_err(|error| error.to_string())
        }
    };
}

pub mod bare {
    pub use planwire_document::step_list::from_steps;
}

pub mod calls {
    pub use planwire_document::calls::{Fault, read, read_with_lines, write, write_steps};

    with_text!(read_reply(text: &str, catalog: &crate::Document) -> Vec<serde_json::Value> = planwire_document::calls::read_reply);
}

pub mod cases {
    pub use planwire_document::cases::{Case, KEY, all, put, same_workflow};
    pub use planwire_run::cases::{
        Attended, Difference, DifferenceKind, Need, Setting, Verdict, answer_for, attended_steps, needs_consent, run,
    };

    pub const FAULT_CODE: &str = planwire_check::Code::InvalidTest.word();
}

pub mod catalog {
    pub use planwire_document::catalog::{
        Change, Merged, Row, Update, adopt, identities, identity, keeping, merge, source_from, widened,
    };
    pub use planwire_plan::relevance::{for_task, with_every_tool};

    pub mod guidance {
        pub use planwire_document::catalog::guidance::{Guidance, KEY};
        pub use planwire_import::guidance::described;
    }
}

pub mod check {
    pub use planwire_check::{Checked, Checker, check, loop_over};
    pub use planwire_document::{
        http::METHODS,
        types::{read_schema, source_schema, wanted_schema},
    };

    use crate::{Document, Path, Reference};

    pub const HTTP_KEYS: [&str; 9] = *planwire_document::http::Http::KEYS.first_chunk().unwrap();
    pub const STEP_KEYS: [&str; 6] = planwire_document::step::StepKeys::BASIC;

    with_text!(wire_fit(document: &Document, from: &Reference, step: &str, at: &Path) -> () = planwire_check::wire_fit);
}

pub mod debug {
    pub use planwire_document::pin::{PIN, can_pin, pin_of};
    pub use planwire_run::debug::{
        Aim, Attempt, DependentWrite, ItemCounts, Placed, Plan, Results, Scope, Stale, StepRecord, Steps, Trace,
        Withheld, innermost, misfit, pins,
    };

    with_text!(pin_edit(key: &str, value: Option<&serde_json::Value>) -> crate::Edit = planwire_document::pin::pin_edit);
    with_text!(up_to(document: &crate::Document, step_id: &str) -> crate::Document = planwire_run::debug::up_to);
}

pub mod diagnostic {
    pub use planwire_check::{Diagnostic, Fix, Severity, error_count, has_errors};
}

pub mod document {
    pub use planwire_document::{
        Document, DocumentError, FORMAT_VERSION, INPUT_ID, ITEM_ID, MAX_NESTING, OUTPUT_ID, Position, RESERVED_IDS,
        Step, Tool, fresh_id, tool::BINDING_KEYS, used_definitions,
    };
    pub use planwire_language::{default_id, is_valid_id};

    pub const BODY_KEYS: [&str; 3] = *planwire_document::tool::Body::KEYS.first_chunk().unwrap();
}

pub mod edit {
    pub use planwire_check::{Grouped, new_workflow_tool};
    pub use planwire_document::edit::{Edit, EditError};

    #[deprecated = "use `planwire_check::group`"]
    pub fn group<'a>(document: &crate::Document, keys: impl IntoIterator<Item = &'a str>) -> Result<Grouped, String> {
        planwire_check::group(document, keys).map_err(|error| error.to_string())
    }
}

pub mod evaluate {
    pub use planwire_plan::evaluate::{Counts, DataSet, Sample, Score, Totals, score};

    with_text!(catalog(tools: &[std::sync::Arc<crate::Tool>]) -> crate::Document = planwire_plan::evaluate::catalog);

    pub mod nestful {
        with_text!(read(spec: &str, data: &str) -> super::DataSet = planwire_plan::evaluate::nestful::read);
    }

    pub mod nestools {
        with_text!(read(lines: &str) -> super::DataSet = planwire_plan::evaluate::nestools::read);
    }
}

pub mod history {
    pub use planwire_document::history::History;
}

pub mod host {
    pub use planwire_connect::{
        exchange::{Headers, HostError, HostErrorKind, Request, Response},
        host::{Host, within},
    };
}

pub mod import {
    pub use planwire_import::{
        AND, AuthWay, Credential, ImportError, Imported, LiftedSecret, Options, Skipped, WithWays, import, import_as,
    };

    #[deprecated = "use the `serve` of `planwire_import` and of `planwire_formats`"]
    pub fn serve(function: &str, request: &serde_json::Value) -> Option<Result<serde_json::Value, String>> {
        let args = request.to_string();
        let reply = planwire_import::serve(function, &args).or_else(|| planwire_formats::serve(function, &args))?;
        planwire_on_demand::decode(&reply).map(Ok)
    }
}

pub mod knowledge {
    pub use planwire_connect::{
        knowledge::{DEFAULT_COUNT, Found, PROBE, notice},
        library::{Holdings, Library, Source, own, own_edit},
    };
    pub use planwire_document::knowledge::{KEY, fault, is_searched};

    #[deprecated = "use `planwire_connect::knowledge::search`"]
    pub async fn search(
        host: &dyn crate::host::Host,
        document: &crate::Document,
        query: &str,
        count: u64,
    ) -> Result<Found, String> {
        planwire_connect::knowledge::search(host, document, query, count).await.map_err(|error| error.to_string())
    }
}

pub mod limits {
    pub use planwire_value::limits::{MAX_BYTES, MAX_DEPTH, MAX_STEPS};
}

pub mod link {
    pub use planwire_document::link::{LinkError, create, unpack};
}

pub mod load {
    pub use planwire_import::{
        LoadError,
        load::{
            Flow, IMPORT_NOTES, Identified, Source, identify, identify_as, import_notes, load, prepare, read, read_with,
        },
        read::{decode, read_json},
    };

    #[deprecated = "use `planwire_language::json::read_value`"]
    pub fn read_value(text: &str) -> Result<serde_json::Value, LoadError> {
        Ok(planwire_language::json::read_value(text)?)
    }
}

pub mod matcher {
    #[cfg(feature = "fit")]
    pub use planwire_check::wiring::weights;
    pub use planwire_check::wiring::{Wiring, auto_wire, best_source};
    pub use planwire_document::draft_label::Label;
    pub use planwire_plan::matcher::{Draft, draft, shortlist};
}

pub mod mcp {
    pub use planwire_document::mcp::{STDIO_PREFIX, Server};
    pub use planwire_import::mcp::Connection;

    use crate::{host::Host, http::Secrets, import::Imported};

    #[deprecated = "use `planwire_import::mcp::list_tools`"]
    pub async fn list_tools(host: &dyn Host, server: &Server, secrets: &Secrets) -> Result<Imported, String> {
        planwire_import::mcp::list_tools(host, server, secrets).await.map_err(|error| error.to_string())
    }
}

pub mod model {
    pub use planwire_connect::{
        model::Client,
        provider::{Chat, Finish, Message, ModelError, ModelSettings, Progress, Provider, Reply, Role, Usage},
    };
    pub use planwire_value::text::start_of as excerpt;
}

pub mod paging {
    pub use planwire_document::{
        paged_steps::read_whole,
        pagination::{By, KEYS, Pagination},
    };
}

pub mod path {
    pub use planwire_value::path::{Path, Segment, depth, visit_strings};
}

pub mod plan {
    pub use planwire_plan::{
        Attempt, ChangeKind, DRAFT_KEY, Event, Examiner, Learnt, Lookups, MAX_REPAIRS, MAX_TEST_REPAIRS, Options,
        Outcome, Plan, PlanError, ReviseError, Reviser, Revision, Sought, StepChange, Syntax, Unreadable, can_plan,
        draft, draft_label, fix_instruction, plan, plan_with, reuse, revise,
    };
}

pub mod reference {
    pub use planwire_language::{Alternative, Channel, Part, Reference, Slot, Template, escape};
}

pub mod relay {
    pub use planwire_connect::relay::{HEADER, PATH, RequestHead, ResponseHead, command, decode, encode};
}

pub mod run {
    pub use planwire_check::review::{MODEL_SERVER, Review, Write, reads, unused_hosts};
    pub use planwire_connect::call::Output;
    pub use planwire_document::Limits;
    pub use planwire_run::{
        Call, CallId, CallState, Command, Decision, Entry, Event, Failure, Outcome, Phase, Question, QuestionKind,
        Refusal, Run, RunEvent, RunOptions, RunState, Scheduler, StepState, Supervisor, Unattended,
    };

    #[deprecated = "use `planwire_check::review::review`"]
    pub fn review(document: &crate::Document, base: Option<&url::Url>) -> Result<Review, Refusal> {
        Ok(planwire_check::review::review(document, base)?)
    }
}

pub mod text {
    use std::borrow::Cow;

    use encoding_rs::Encoding;
    pub use planwire_value::text::decode;

    #[deprecated = "use `Encoding::decode`"]
    pub fn decode_as<'a>(assumed: &'static Encoding, bytes: &'a [u8]) -> (Cow<'a, str>, &'static Encoding, bool) {
        assumed.decode(bytes)
    }
}

pub mod trial {
    pub use planwire_document::trial::{document, example_arguments};
}
