//! One page of the server's runs, kept current. While it is being read its rows change, but none comes, goes or moves.

use std::time::Duration;

use leptos::prelude::*;
use planwire_api::{Counts, RunList, RunRow, Status};

use crate::state::server::{Server, ServerError, segment};

const ROWS_PER_PAGE: usize = 50;
/// More new rows than this at once are a flood, in which the page moves on only after each pause.
const MOST_CALM_ROWS: usize = 5;
const PAUSE: Duration = Duration::from_secs(3);

#[derive(Clone, Default, PartialEq)]
pub struct Query {
    /// Its id.
    pub workflow: Option<String>,
    pub status: Option<Status>,
    /// The last run of each page before this one.
    pub passed: Vec<String>,
}

impl Query {
    /// It asks for one more row than a page has, which tells whether there is a next page.
    fn route(&self) -> String {
        let status = self.status.map(Status::name);
        let given = [
            ("workflow", self.workflow.as_deref()),
            ("status", status),
            ("before", self.passed.last().map(|id| &**id)),
        ];
        let given = given.into_iter().filter_map(|(key, value)| Some(format!("&{key}={}", segment(value?))));
        format!("runs?limit={}{}", ROWS_PER_PAGE + 1, String::from_iter(given))
    }
}

#[derive(Clone, Copy)]
pub struct Listing {
    latest: RwSignal<Option<Result<RunList, ServerError>>>,
    /// `None` until the page has been read.
    pub rows: RwSignal<Option<Vec<RunRow>>>,
    /// They stay while another page or status is being read.
    pub counts: RwSignal<Counts>,
    /// Whether the page would have other rows, if it were not held.
    pub is_behind: Memo<bool>,
    pause: RwSignal<Option<TimeoutHandle>>,
}

fn page_of(list: &RunList) -> &[RunRow] {
    &list.runs[..list.runs.len().min(ROWS_PER_PAGE)]
}

fn ids(rows: &[RunRow]) -> impl Iterator<Item = &str> {
    rows.iter().map(|row| row.id.as_str())
}

impl Listing {
    pub fn new(server: Server, query: RwSignal<Query>, is_being_read: Signal<bool>) -> Self {
        let latest = server.watch::<RunList>(Signal::derive(move || Some(query.read().route())));
        let rows = RwSignal::new(None::<Vec<RunRow>>);
        let is_behind = Memo::new(move |_| match (&*latest.read(), &*rows.read()) {
            (Some(Ok(list)), Some(rows)) => !ids(page_of(list)).eq(ids(rows)),
            _ => false,
        });
        let listing = Self { latest, rows, counts: RwSignal::default(), is_behind, pause: RwSignal::default() };
        let is_held = Memo::new(move |_| is_being_read.get() || listing.pause.read().is_some());
        Effect::new(move || {
            let is_free = !is_held.get() || rows.read_untracked().as_ref().is_none_or(Vec::is_empty);
            if let Some(Ok(list)) = &*latest.read() {
                listing.counts.set(list.counts);
            }
            if is_free || !is_behind.get_untracked() {
                listing.catch_up();
            }
        });
        let held = server.watch::<RunList>(Signal::derive(move || {
            let ids = Vec::from_iter(ids(rows.read().as_ref()?).map(segment)).join(",");
            (is_held.get() && is_behind.get()).then(|| format!("runs?ids={ids}"))
        }));
        Effect::new(move || {
            let Some(Ok(RunList { runs, .. })) = held.get().filter(|_| is_behind.get_untracked()) else { return };
            for row in rows.write().iter_mut().flatten() {
                runs.iter().find(|fresh| fresh.id == row.id).inspect(|fresh| row.clone_from(fresh));
            }
        });
        listing
    }

    /// Shows the page as the server last gave it.
    pub fn catch_up(self) {
        let page = self.latest.read_untracked().iter().flatten().map(|list| page_of(list).to_vec()).next();
        let shown = self.rows.get_untracked();
        if let (Some(page), Some(shown)) = (&page, &shown)
            && ids(page).filter(|id| ids(shown).all(|old| old != *id)).count() > MOST_CALM_ROWS
        {
            self.hold_a_moment();
        }
        if page != shown {
            self.rows.set(page);
        }
    }

    pub fn hold_a_moment(self) {
        let timer = set_timeout_with_handle(move || _ = self.pause.try_set(None), PAUSE).ok();
        let earlier = std::mem::replace(&mut *self.pause.write(), timer);
        earlier.inspect(TimeoutHandle::clear);
    }

    /// Tracked.
    pub fn problem(self) -> Option<String> {
        self.latest.read().as_ref()?.as_ref().err().map(ToString::to_string)
    }

    /// The id of the page's last run, if there are older ones. Tracked.
    pub fn last_before_more(self) -> Option<String> {
        let has_more = self.latest.read().iter().flatten().any(|list| list.runs.len() > ROWS_PER_PAGE);
        Some(self.rows.read().as_ref()?.last().filter(|_| has_more)?.id.clone())
    }
}
