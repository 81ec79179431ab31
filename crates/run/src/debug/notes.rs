//! A run's [`Note`]s, gathered beside its trace. Calls go by their paths, such as `each #2/send`.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use planwire_value::Shared;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Trace, abridge::cutting, trace::part_of_path};
use crate::{CallId, Change, Note, Outcome, Ruling};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Notes {
    /// By loop.
    #[serde(skip)]
    lists: HashMap<String, Shared>,
    calls: BTreeMap<String, Noted>,
    /// By the id of the outermost step.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    signed_out: BTreeSet<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
struct Noted {
    /// Once the notes are abridged, this stands in for its loop's list.
    item: Option<Value>,
    fixed: Vec<Change>,
    ruling: Option<Ruling>,
}

impl Notes {
    pub fn take_in(&mut self, call: &CallId, note: Note) {
        let path = call.to_string();
        match note {
            Note::Items(list) => _ = self.lists.insert(path, list),
            Note::SignedOut(_) => _ = self.signed_out.insert(call.outermost_step().to_owned()),
            Note::Fixed(changes) => self.calls.entry(path).or_default().fixed = changes,
            Note::Ruled(ruling) => self.calls.entry(path).or_default().ruling = Some(ruling),
        }
    }

    /// Those that still hold when the run goes on.
    #[must_use]
    pub fn for_resuming(self) -> Self {
        Self { signed_out: BTreeSet::new(), ..self }
    }

    /// A call that is asked about again is no longer rejected.
    pub fn reopen(&mut self, call: &CallId) {
        let noted = self.calls.get_mut(&call.to_string());
        noted.into_iter().for_each(|noted| _ = noted.ruling.take_if(|ruling| *ruling == Ruling::Rejected));
    }

    /// Whether the run has halted for the user to sign in again, which is no failure of a step.
    pub fn is_paused(&self, run: &Trace) -> bool {
        matches!(&run.end, Some((Outcome::Failed { step, .. }, _)) if self.is_signed_out_in(step))
    }

    /// Whether a call of that step, which is one of the workflow's own, found its connection signed out.
    pub fn is_signed_out_in(&self, step: &str) -> bool {
        self.signed_out.contains(step)
    }

    /// The element of its loop's list, if the call is an item.
    pub fn item(&self, path: &str) -> Option<&Value> {
        let in_list = || {
            let last = path.rfind('/').map_or(0, |slash| slash + 1);
            let (id, item) = part_of_path(&path[last..]);
            self.lists.get(&path[..last + id.len()])?.get(item?)
        };
        in_list().or_else(|| self.calls.get(path)?.item.as_ref())
    }

    /// That of the call, or else of the innermost item that it is inside.
    pub fn item_around(&self, path: &str) -> Option<&Value> {
        std::iter::successors(Some(path), |inner| Some(inner.rsplit_once('/')?.0)).find_map(|path| self.item(path))
    }

    pub fn fixed(&self, path: &str) -> &[Change] {
        self.calls.get(path).map_or(&[], |noted| &noted.fixed)
    }

    pub fn edits(&self, path: &str) -> &[Change] {
        if let Some(Ruling::Edited(changes)) = self.ruling(path) { changes } else { &[] }
    }

    pub fn ruling(&self, path: &str) -> Option<&Ruling> {
        self.calls.get(path)?.ruling.as_ref()
    }

    /// How many calls within the one at `path` were ruled on in this way. The empty path is the whole run.
    pub fn count_within(&self, path: &str, ruling: &Ruling) -> usize {
        let below =
            self.calls.range(path.to_owned()..).map_while(|(own, noted)| Some((own.strip_prefix(path)?, noted)));
        let within = below.filter(|(rest, _)| path.is_empty() || rest.starts_with([' ', '/']));
        within.filter(|(_, noted)| noted.ruling.as_ref() == Some(ruling)).count()
    }

    /// `proposed`, with the changes that were made to it before the call was sent.
    pub fn sent(&self, path: &str, proposed: &Value) -> Value {
        let Some(mut args) = proposed.as_object().cloned() else { return proposed.clone() };
        for Change { name, sent, .. } in self.fixed(path).iter().chain(self.edits(path)) {
            match sent {
                Some(sent) => args.insert(name.clone(), sent.clone()),
                None => args.shift_remove(name),
            };
        }
        args.into()
    }

    /// Small enough to keep beside `kept`, which is the abridged trace.
    #[must_use]
    pub fn abridged(&self, kept: &Trace) -> Self {
        let counted = self.calls.iter().filter_map(|(path, noted)| {
            let ruling = noted.ruling.as_ref().filter(|ruling| !matches!(ruling, Ruling::Edited(_)))?;
            Some((path.clone(), Noted { ruling: Some(ruling.clone()), ..Noted::default() }))
        });
        let (mut calls, mut cut) = (BTreeMap::from_iter(counted), cutting());
        let mut placed = kept.list(usize::MAX, |_| true).0;
        // The room goes first to what a past run is opened for.
        placed.sort_by_key(|call| !call.record.has_failed() && self.ruling(&call.path).is_none());
        for path in placed.into_iter().map(|call| call.path) {
            let item = self.item(&path).map(&mut cut);
            let [fixed, edits] = [self.fixed(&path), self.edits(&path)].map(|changes| {
                Vec::from_iter(changes.iter().map(|Change { name, proposed, sent }| Change {
                    name: name.clone(),
                    proposed: proposed.as_ref().map(&mut cut),
                    sent: sent.as_ref().map(&mut cut),
                }))
            });
            if item.is_some() || !fixed.is_empty() || !edits.is_empty() {
                let ruling = if edits.is_empty() { self.ruling(&path).cloned() } else { Some(Ruling::Edited(edits)) };
                calls.insert(path, Noted { item, fixed, ruling });
            }
        }
        Self { lists: HashMap::new(), calls, signed_out: self.signed_out.clone() }
    }
}
