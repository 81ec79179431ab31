//! The Runs screen: where in it the user is. The address says so, which makes links, Back and a reload work.

mod listing;
mod viewer;

use leptos::{ev, prelude::*};

pub use self::listing::{Listing, Query};
pub use self::viewer::{Viewer, Watched};
use super::server::segment;
use super::{Editor, Runs};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tab {
    #[default]
    Runs,
    Inbox,
    Published,
}

impl Tab {
    pub const ALL: [Self; 3] = [Self::Runs, Self::Inbox, Self::Published];

    pub fn title(self) -> &'static str {
        match self {
            Self::Runs => "Runs",
            Self::Inbox => "Inbox",
            Self::Published => "Published",
        }
    }
}

#[derive(Clone, PartialEq)]
pub enum Place {
    Editor,
    Tab(Tab),
    /// One of the server's runs, by its id.
    Run(String),
}

const RUN: &str = "#run=";

impl Place {
    pub fn href(&self) -> String {
        match self {
            Self::Editor => "#".to_owned(),
            Self::Tab(tab) => format!("#{}", tab.title().to_ascii_lowercase()),
            Self::Run(id) => format!("{RUN}{}", segment(id)),
        }
    }

    fn in_address() -> Self {
        let hash = location().hash().unwrap_or_default();
        let run = hash.strip_prefix(RUN).and_then(|id| js_sys::decode_uri_component(id).ok());
        let tab = Tab::ALL.into_iter().map(Self::Tab).find(|tab| tab.href() == hash);
        run.map(String::from).filter(|id| !id.is_empty()).map(Self::Run).or(tab).unwrap_or(Self::Editor)
    }
}

#[derive(Clone, Copy)]
pub struct Monitor {
    place: RwSignal<Place>,
    /// The tab that was shown last, to which a run leads back.
    pub tab: RwSignal<Tab>,
    pub query: RwSignal<Query>,
    /// The run that was opened last.
    pub visited: StoredValue<Option<String>>,
    pub viewer: Viewer,
}

pub fn use_monitor() -> Monitor {
    expect_context()
}

impl Monitor {
    pub fn new(editor: Editor, runs: Runs) -> Self {
        let monitor = Self {
            place: RwSignal::new(Place::Editor),
            tab: RwSignal::default(),
            query: RwSignal::default(),
            visited: StoredValue::default(),
            viewer: Viewer::new(editor.notices, runs),
        };
        monitor.show(Place::in_address());
        window_event_listener(ev::hashchange, move |_| monitor.show(Place::in_address()));
        // A file that is dropped on this screen must not open unseen.
        let leave = move |id: &String, before: Option<&String>, _: Option<()>| {
            if before.is_some_and(|before| !before.is_empty() && before != id) {
                monitor.go(Place::Editor);
            }
        };
        Effect::watch(move || editor.workflow_id.get(), leave, false);
        monitor
    }

    /// Tracked.
    pub fn place(self) -> Place {
        self.place.get()
    }

    pub fn go(self, place: Place) {
        if *self.place.read_untracked() != place {
            _ = location().set_hash(&place.href());
            self.show(place);
        }
    }

    fn show(self, place: Place) {
        if *self.place.read_untracked() == place {
            return;
        }
        match &place {
            Place::Editor => self.visited.set_value(None),
            Place::Tab(tab) => self.tab.set(*tab),
            Place::Run(id) => self.visited.set_value(Some(id.clone())),
        }
        self.place.set(place);
    }
}
