//! The server's workflows, how the open one stands among them, and what their owner can do to each.

mod supplies;

use leptos::{prelude::*, task::spawn_local};
use planwire_api::{Standing, Workflow};
use planwire_document::{Document, pin};
use planwire_import::{LoadError, load};

pub use self::supplies::{HookSecret, KeySource, Outcome, Supplies};
use super::library::{Library, naming, use_library};
use super::server::{Server, ServerError, segment, use_server};
use crate::storage::StorageError;
use crate::vocabulary::Tone;

/// What the dialog shows.
#[derive(Clone, Copy, PartialEq)]
pub enum Page {
    /// The form if there is something to publish, and else the status.
    Fitting,
    Form,
    Status,
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Server(#[from] ServerError),
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error(transparent)]
    Storage(#[from] StorageError),
}

#[derive(Clone, Copy)]
pub struct Publishing {
    server: Server,
    library: Library,
    pub dialog: RwSignal<Option<Page>>,
    pub all: RwSignal<Option<Result<Vec<Workflow>, ServerError>>>,
    /// The open workflow, if the server knows it.
    pub own: Memo<Option<Workflow>>,
    /// Whether that differs from the server's current version. `None` until this is known.
    pub has_changes: Memo<Option<bool>>,
}

pub fn use_publishing() -> Publishing {
    expect_context()
}

/// What the server is given: the workflow without its pins, and without the tools that nothing calls.
pub fn as_published(document: &Document) -> Document {
    let mut published = document.for_sharing();
    for id in pinned_steps(document) {
        _ = pin::pin_edit(&id, None).map(|unpin| published.apply(&unpin));
    }
    published
}

pub fn pinned_steps(document: &Document) -> Vec<String> {
    let pinned = document.steps().iter().filter(|step| pin::pin_of(document, step).is_some());
    pinned.map(|step| step.id().to_owned()).collect()
}

pub fn route_of(id: &str, rest: &str) -> String {
    format!("workflows/{}/{rest}", segment(id))
}

async fn read_version(server: Server, id: &str, number: u32) -> Result<Document, Failure> {
    let (_, bytes) = server.ask("GET", &route_of(id, &format!("versions/{number}")), None).await?;
    load::prepare(&bytes).await?;
    Ok(load::load(&bytes, None)?)
}

impl Publishing {
    pub fn new() -> Self {
        let (server, library) = (use_server(), use_library());
        let editor = library.editor;
        let all = server.watch::<Vec<Workflow>>(Signal::stored(Some("workflows".to_owned())));
        let own = Memo::new(move |_| {
            let id = editor.workflow_id.read();
            all.read().as_ref()?.as_ref().ok()?.iter().find(|workflow| workflow.id == *id).cloned()
        });
        let wanted = Memo::new(move |_| own.read().as_ref().map(|own| (own.id.clone(), own.version)));
        let (current, changes) = (RwSignal::new(None::<((String, u32), Document)>), server.changes());
        Effect::new(move || {
            let Some(version) = wanted.get() else { return };
            if current.read().as_ref().is_some_and(|(held, _)| *held == version) {
                return;
            }
            // A version never changes, so it is asked for again only until it has come.
            changes.track();
            spawn_local(async move {
                if let Ok(document) = read_version(server, &version.0, version.1).await {
                    // A file on the command line is stored as it is.
                    current.set(Some((version, as_published(&document))));
                }
            });
        });
        let has_changes = Memo::new(move |_| {
            let current = current.read();
            let (_, current) = current.as_ref().filter(|(held, _)| wanted.read().as_ref() == Some(held))?;
            Some(!current.same_but_for_layout(&as_published(&editor.content.read())))
        });
        Self { server, library, dialog: RwSignal::default(), all, own, has_changes }
    }

    /// `None` unless it is live or paused. Tracked.
    pub fn standing_of(self, id: &str) -> Option<Standing> {
        let standing = self.all.read().as_ref()?.as_ref().ok()?.iter().find(|workflow| workflow.id == id)?.standing;
        (standing != Standing::Unpublished).then_some(standing)
    }

    pub fn open_dialog(self, page: Page) {
        self.library.editor.when_checked(move || self.dialog.set(Some(page)));
    }

    /// Shows the server's answer without waiting for the list to be read again.
    fn learn(self, workflow: Workflow) {
        if let Some(Ok(all)) = &mut *self.all.write() {
            match all.iter_mut().find(|known| known.id == workflow.id) {
                Some(known) => *known = workflow,
                None => all.push(workflow),
            }
        }
        self.server.note_change();
    }

    pub async fn set_standing(self, id: &str, standing: Standing) -> Result<(), Failure> {
        self.learn(self.server.put(&route_of(id, "standing"), &standing).await?);
        Ok(())
    }

    pub async fn roll_to(self, id: &str, version: u32) -> Result<(), Failure> {
        self.learn(self.server.put(&route_of(id, "version"), &version).await?);
        Ok(())
    }

    /// Puts a version in place of the library's workflow, so that publishing it makes the next one.
    pub async fn restore(self, id: &str, version: u32) -> Result<(), Failure> {
        let document = read_version(self.server, id, version).await?;
        let had_draft = self.library.replace(id, document).await?;
        let kept =
            if had_draft { " The draft that it replaced is in the library, under Earlier versions." } else { "" };
        self.dialog.set(None);
        self.library.editor.notices.show(Tone::Success, format!("Version {version} is the draft now.{kept}"));
        Ok(())
    }

    /// As a workflow of its own, which the server does not know.
    pub async fn open_copy(self, workflow: &Workflow, version: u32) -> Result<(), Failure> {
        let mut document = read_version(self.server, &workflow.id, version).await?;
        _ = document.apply(&naming(&format!("{} (version {version})", workflow.name)));
        self.library.open_new(document, false);
        Ok(())
    }

    /// The library's own, or in a browser that lacks it, the server's current version. Publishing either adds a version.
    pub async fn open_to_edit(self, workflow: &Workflow) -> Result<(), Failure> {
        if !self.library.open_if_stored(&workflow.id).await? {
            let document = read_version(self.server, &workflow.id, workflow.version).await?;
            self.library.open_under(workflow.id.clone(), document);
        }
        Ok(())
    }
}
