//! A run of the server's, on the version that it ran on. It has an editor, a stage and runs of its own, which store
//! nothing, so looking at one cannot touch the user's workflows.

use std::sync::Arc;

use leptos::prelude::*;
use planwire_api::{Errand, RunDetail};
use planwire_document::Document;
use planwire_import::load::load;
use planwire_run::debug::Scope;
use serde_json::Value;

use crate::state::publishing::route_of;
use crate::state::server::{Server, ServerError, segment};
use crate::state::trace::Record;
use crate::state::{Editor, Notices, Panel, Runs, Stage, panels::Panels};

/// There is one for as long as the page lives, since timers of the canvas may outlast its view.
#[derive(Clone, Copy)]
pub struct Viewer {
    pub editor: Editor,
    pub stage: Stage,
    pub runs: Runs,
    pub panels: Panels,
}

#[derive(Clone, Copy)]
pub struct Watched {
    /// The run that the viewer has, once that is the one that was asked for.
    pub run: RwSignal<Option<Arc<RunDetail>>>,
    pub problem: Memo<Option<String>>,
}

/// Tracked.
fn failure_of<T: Send + Sync + 'static>(answer: RwSignal<Option<Result<T, ServerError>>>) -> Option<String> {
    answer.read().as_ref()?.as_ref().err().map(ToString::to_string)
}

impl Viewer {
    pub(super) fn new(notices: Notices, own: Runs) -> Self {
        let editor = Editor::read_only(notices);
        editor.panel.set(Some(Panel::Run));
        Self { editor, stage: Stage::new(editor.shown()), runs: own.of_server(editor), panels: Panels::new(editor) }
    }

    /// Has the viewer follow a run, for as long as the calling component lives.
    pub fn watch(self, server: Server, id: Signal<Option<String>>) -> Watched {
        let detail = server.watch::<RunDetail>(Signal::derive(move || Some(format!("runs/{}", segment(&id.get()?)))));
        // A version never changes, so it is read only until it is open.
        let (opened, unreadable) = (RwSignal::new(None::<String>), RwSignal::new(None));
        let wanted = Memo::new(move |_| {
            let detail = detail.read();
            let row = &detail.as_ref()?.as_ref().ok()?.row;
            Some(route_of(&row.workflow_id, &format!("versions/{}", row.version)))
        });
        let version =
            server.watch::<Value>(Signal::derive(move || wanted.get().filter(|_| wanted.get() != opened.get())));
        Effect::new(move || {
            let loaded = version.read().iter().flatten().map(|json| load(json.to_string().as_bytes(), None)).next();
            unreadable.set(loaded.as_ref().and_then(|loaded| loaded.as_ref().err()).map(ToString::to_string));
            if let Some(Ok(document)) = loaded {
                self.editor.open(String::new(), document, true);
                opened.set(wanted.get_untracked());
            }
        });
        let run = RwSignal::new(None);
        Effect::new(move || match detail.get() {
            Some(Ok(_)) if wanted.get() != opened.get() => {}
            Some(Ok(detail)) => {
                self.runs.show_record(record_of(&detail, self.editor.content.get()));
                run.set(Some(Arc::new(detail)));
            }
            // What is being typed stays through a fault that may pass.
            Some(Err(_)) => {}
            None => run.set(None),
        });
        Watched { run, problem: Memo::new(move |_| failure_of(detail).or(failure_of(version)).or(unreadable.get())) }
    }
}

fn record_of(RunDetail { row, input, trace, notes, waiting, .. }: &RunDetail, document: Document) -> Record {
    let mut record = Record::new(document, Vec::new(), Scope::default());
    record.trace.started_ms = row.accepted_ms;
    if let Some(trace) = trace {
        record.trace = trace.clone();
    }
    (record.trace.scope.input, record.legend.notes) = (input.clone(), notes.clone());
    for entry in waiting {
        if let Errand::Decide { question, .. } = &entry.errand
            && record.step(&question.call.to_string()).is_none_or(|call| call.questions == 0)
        {
            record.trace.set_asking(&question.call, true);
        }
    }
    record
}
