//! The state that the whole page shares: the open workflow, its diagnostics, and what is selected and shown.

mod auto_wire;
mod bodies;
mod places;
mod python;
mod renames;
mod spot;
mod trust;
mod unapplied;

use std::{collections::HashMap, sync::Arc};

use leptos::{prelude::*, task::spawn_local};
use planwire_check::{Checker, Diagnostic};
use planwire_document::{Document, Edit, edit::EditError, history::History};
use planwire_graph::{graph::Graph, keys::key_after, node::Folds, scene::Scene};

pub use self::{auto_wire::auto_wire, places::Places, spot::Spot, trust::may_disclose, unapplied::Unapplied};
use super::Notices;
use crate::browser::has_room_for_panels;
pub use crate::storage::unapplied::{Base, Typed};
use crate::vocabulary::{Badge, Tone};

/// The keys of the selected nodes, `input_model` and `output_model` among them.
pub type Selection = indexmap::IndexSet<String>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Panel {
    Problems,
    Run,
    Chat,
    Tests,
    Knowledge,
    Planner,
    Text,
}

/// Where the canvas is asked to look.
#[derive(Clone, PartialEq)]
pub enum Look {
    /// As at a workflow that has just been opened: at all of it if that can be read, and else at its start.
    Afresh,
    AtEverything,
    At(String),
}

/// The agent whose dialog is open.
#[derive(Clone, PartialEq)]
pub struct OpenAgent {
    pub name: String,
    /// Changes when the dialog goes to another agent, and not when this one is renamed.
    pub visit: u32,
}

/// What follows from a document, be it the whole one or a body.
#[derive(Clone, Copy)]
struct Part {
    document: Memo<Document>,
    content: Memo<Document>,
    diagnostics: Memo<Arc<Vec<Diagnostic>>>,
}

impl Part {
    /// `checked` gives the diagnostics where another part has them already.
    fn new(
        parser_loads: RwSignal<u32>,
        read: impl Fn() -> Document + Send + Sync + 'static,
        checked: impl Fn() -> Option<Arc<Vec<Diagnostic>>> + Send + Sync + 'static,
    ) -> Self {
        let document = Memo::new_with_compare(move |_| read(), |_, _| true);
        let (checker, loads_seen) = (StoredValue::new_local(Checker::default()), StoredValue::new(0));
        let content = Memo::new_owning(move |old: Option<Document>| {
            let (new, loads) = (document.get(), parser_loads.get());
            let is_read_anew =
                std::mem::replace(&mut *loads_seen.write_value(), loads) != loads && new.is_checked_on_demand();
            if is_read_anew {
                checker.set_value(Checker::default());
            }
            let has_changed = is_read_anew || !old.is_some_and(|old| old.same_but_for_layout(&new));
            (new, has_changed)
        });
        let check = move || Arc::new(checker.write_value().check_unvetted(&content.read()));
        Self { document, content, diagnostics: Memo::new(move |_| checked().unwrap_or_else(&check)) }
    }
}

/// Its document, diagnostics and edits are those of the whole workflow, even while the canvas shows a body: see
/// [`Self::shown`]. The graph, scene, folds and selection are always those of the canvas.
#[derive(Clone, Copy)]
pub struct Editor {
    history: RwSignal<History>,
    document: Memo<Document>,
    shown_part: Part,
    follows_trail: bool,
    /// It shows a version that the server has, and takes no edit.
    pub is_read_only: bool,
    /// Counts the times that the parser for Python has arrived. It is fetched anew after a crash.
    parser_loads: RwSignal<u32>,
    /// The `workflow` tools that the user has gone into, outermost first.
    pub trail: RwSignal<Vec<String>>,
    /// Counts the times that the canvas has been given another workflow or body to show.
    pub visit: RwSignal<u32>,
    /// The open workflow's id in storage. Empty until the first one opens.
    pub workflow_id: RwSignal<String>,
    /// False for a workflow from a file or link, until the user has seen what it does. See [`trust`].
    pub trusted: RwSignal<bool>,
    /// What a review has shown since this workflow was opened. `None` if nothing has called for one.
    agreed: StoredValue<Option<trust::Reach>>,
    followers: StoredValue<Vec<renames::Follower>, LocalStorage>,
    /// The document, for readers that ignore its layout: moving a node does not wake them.
    pub content: Memo<Document>,
    pub diagnostics: Memo<Arc<Vec<Diagnostic>>>,
    /// How the user has unfolded nodes, by key.
    pub folds: RwSignal<HashMap<String, Folds>>,
    pub graph: Memo<Arc<Graph>>,
    pub scene: Memo<Arc<Scene>>,
    pub selection: RwSignal<Selection>,
    /// By step key. Every write repaints, so write in batches.
    pub badges: RwSignal<HashMap<String, Badge>>,
    /// Those of `badges` that are for nodes on the canvas: none while it shows a body.
    pub shown_badges: Memo<HashMap<String, Badge>>,
    /// The open panel of the dock.
    pub panel: RwSignal<Option<Panel>>,
    pub shows_tools: RwSignal<bool>,
    pub shows_inspector: RwSignal<bool>,
    pub look: RwSignal<Look>,
    pub edited_agent: RwSignal<Option<OpenAgent>>,
    pub unapplied: Unapplied,
    pub notices: Notices,
}

pub fn use_editor() -> Editor {
    expect_context()
}

/// The editor for whatever edits what the canvas shows.
pub fn use_shown() -> Editor {
    use_editor().shown()
}

/// A memo of something too large to be worth comparing with its last value.
fn always_new<T: Send + Sync + 'static>(make: impl Fn(Option<&T>) -> T + Send + Sync + 'static) -> Memo<Arc<T>> {
    Memo::new_with_compare(move |previous: Option<&Arc<T>>| Arc::new(make(previous.map(Arc::as_ref))), |_, _| true)
}

impl Editor {
    pub fn new(has_room_for_panels: bool) -> Self {
        Self::telling(Notices::default(), has_room_for_panels)
    }

    pub fn read_only(notices: Notices) -> Self {
        Self { is_read_only: true, ..Self::telling(notices, has_room_for_panels()) }
    }

    fn telling(notices: Notices, has_room_for_panels: bool) -> Self {
        let history = RwSignal::new(History::default());
        let trail = RwSignal::<Vec<String>>::default();
        let parser_loads = RwSignal::new(0);
        let Part { document, content, diagnostics } =
            Part::new(parser_loads, move || history.read().document().clone(), || None);
        let shown_part = Part::new(
            parser_loads,
            move || bodies::shown_part(&document.read(), &trail.read()),
            move || trail.read().is_empty().then(|| diagnostics.get()),
        );
        let (folds, badges) = (RwSignal::default(), RwSignal::<HashMap<String, Badge>>::default());
        let loads_drawn = StoredValue::new(0);
        let graph = always_new(move |previous| {
            let loads = parser_loads.get_untracked();
            let has_same_types = std::mem::replace(&mut *loads_drawn.write_value(), loads) == loads;
            Graph::build(&shown_part.content.read(), &folds.read(), previous.filter(|_| has_same_types))
        });
        let scene = always_new(move |_| Scene::new(graph.get(), &shown_part.document.read()));
        let workflow_id = RwSignal::default();
        let editor = Self {
            history,
            parser_loads,
            document,
            shown_part,
            follows_trail: false,
            is_read_only: false,
            trail,
            visit: RwSignal::default(),
            folds,
            graph,
            scene,
            workflow_id,
            trusted: RwSignal::new(true),
            agreed: StoredValue::new(None),
            followers: StoredValue::new_local(Vec::new()),
            content,
            diagnostics,
            selection: RwSignal::default(),
            badges,
            shown_badges: Memo::new(move |_| if trail.read().is_empty() { badges.get() } else { HashMap::new() }),
            panel: RwSignal::default(),
            shows_tools: RwSignal::new(has_room_for_panels),
            shows_inspector: RwSignal::new(has_room_for_panels),
            look: RwSignal::new(Look::Afresh),
            edited_agent: RwSignal::default(),
            unapplied: Unapplied::new(workflow_id, notices),
            notices,
        };
        editor.fetch_parser_when_needed();
        editor
    }

    /// Shows another workflow, with a fresh undo history.
    pub fn open(self, workflow_id: String, document: Document, trusted: bool) {
        let before = (*self.workflow_id.read_untracked() == workflow_id).then(|| self.whole_untracked());
        if before.is_none() {
            self.unapplied.forget();
        }
        self.workflow_id.set(workflow_id);
        self.trusted.set(trusted);
        self.agreed.set_value(None);
        self.edited_agent.set(None);
        self.history.set(History::new(document));
        self.badges.set(HashMap::new());
        self.go_along(Vec::new());
        let visit = self.visit.get_untracked();
        spawn_local(async move {
            self.unapplied.load().await;
            // Another tab may have renamed a step without knowing of its text.
            if let Some(before) = before.filter(|_| self.visit.get_untracked() == visit) {
                self.unapplied.follow_renames(&before, &self.whole_untracked());
            }
        });
    }

    /// The document, layout included. Tracked. The clone is cheap.
    pub fn document(self) -> Document {
        self.document.get()
    }

    pub fn document_untracked(self) -> Document {
        untrack(|| self.document())
    }

    /// Makes an edit as one undo step, and says whether it could. A refusal is shown as a notice.
    pub fn apply(self, edit: Edit) -> bool {
        self.try_apply(edit, None).inspect_err(|error| self.notices.show(Tone::Danger, error)).is_ok()
    }

    /// Makes an edit, and leaves a refusal to the caller. Consecutive edits with the same `group`, such as the
    /// keystrokes in one field, are one undo step until [`Self::close_group`].
    pub fn try_apply(self, edit: Edit, group: Option<&str>) -> Result<(), EditError> {
        if self.is_read_only {
            return Ok(());
        }
        let pinning = self.scene.with_untracked(|scene| scene.pinning()).map(|edit| self.aimed_at_shown(edit));
        let edit = if self.follows_trail { self.aimed_at_shown(edit) } else { edit };
        let mut outcome = Ok(false);
        self.change(|history| {
            outcome = history.apply_after(pinning.as_ref(), &edit, group);
            outcome == Ok(true)
        });
        outcome.map(drop)
    }

    /// Changes the history, and keeps the selection and the folds with the nodes that they were on.
    fn change(self, change: impl FnOnce(&mut History) -> bool) {
        let (whole, before) = (self.whole_untracked(), self.shown().document_untracked());
        self.history.maybe_update(change);
        self.mend_trail(&whole);
        self.unapplied.follow(&whole, &self.whole_untracked());
        self.follow_renames(&self.workflow_id.get_untracked(), &whole, &self.whole_untracked());
        let after = self.shown().document_untracked();
        let follow = |key: &String| key_after(&before, &after, key);
        let has_moved = |key: &String| follow(key).as_ref() != Some(key);
        if self.selection.read_untracked().iter().any(has_moved) {
            self.selection.update(|selection| *selection = selection.iter().filter_map(follow).collect());
        }
        if self.folds.read_untracked().keys().any(has_moved) {
            self.folds
                .update(|all| *all = all.drain().filter_map(|(key, folds)| Some((follow(&key)?, folds))).collect());
        }
    }

    fn whole_untracked(self) -> Document {
        self.history.read_untracked().document().clone()
    }

    pub fn close_group(self) {
        self.history.update_untracked(History::close_group);
    }

    pub fn can_undo(self) -> bool {
        self.history.with(History::can_undo)
    }

    pub fn can_redo(self) -> bool {
        self.history.with(History::can_redo)
    }

    pub fn undo(self) {
        let before = self.whole_untracked();
        self.change(History::undo);
        self.unapplied.bring_back(&before, &self.whole_untracked());
        self.distrust_if_wider_than(&before);
        self.tell_if_unseen(&before, "Undid");
    }

    pub fn redo(self) {
        let before = self.whole_untracked();
        self.change(History::redo);
        self.unapplied.bring_back(&before, &self.whole_untracked());
        self.distrust_if_wider_than(&before);
        self.tell_if_unseen(&before, "Redid");
    }

    /// Selects just this node. A key of the whole workflow means nothing in a body, so that is left first.
    pub fn select(self, key: &str) {
        if !self.follows_trail {
            self.leave_to(0);
        }
        self.selection.set(Selection::from([key.to_owned()]));
    }

    /// Selects a node, brings it into view and shows it in the inspector.
    pub fn reveal(self, key: &str) {
        self.select(key);
        self.shows_inspector.set(true);
        self.look.set(Look::At(key.to_owned()));
    }

    pub fn edit_agent(self, name: &str) {
        let visit = self.edited_agent.read_untracked().as_ref().map_or(0, |open| open.visit + 1);
        self.edited_agent.set(Some(OpenAgent { name: name.to_owned(), visit }));
    }

    pub fn look_afresh(self) {
        self.look.set(Look::Afresh);
    }

    /// Fits the whole workflow into the window.
    pub fn fit(self) {
        self.look.set(Look::AtEverything);
    }
}
