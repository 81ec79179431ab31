//! The journal while a run is under way: what has yet to be stored, and what each body has done so far.

use std::{
    cell::RefCell,
    collections::{BTreeMap, HashMap},
    rc::Rc,
};

use futures::{
    FutureExt,
    future::{LocalBoxFuture, Shared},
};

use crate::{Entry, Line, Pass, Supervisor, past::Recall, value_size::memory_of};

const HEAVY: usize = 4 << 20;
/// A run with a delegate has little time between two answers, and saving is how steps that never wait give way.
const MOST_UNSAVED_WITH_A_DELEGATE: usize = 1000;

/// Entries go to the supervisor in batches, so quick steps do not wait for storage.
pub(super) struct Ledger<'a> {
    supervisor: &'a dyn Supervisor,
    /// It knows what each call under way is sending.
    recall: Recall,
    unsaved: Rc<RefCell<Unsaved>>,
    /// Shared, so that whichever level waits for it also drives it.
    saving: RefCell<Option<Shared<LocalBoxFuture<'a, ()>>>>,
    /// By the path of the call that the body belongs to, and with that path taken off.
    of_bodies: RefCell<HashMap<String, Vec<Entry>>>,
    /// By path, the writes inside bodies that may have taken effect, and whether that is in doubt.
    writes: RefCell<BTreeMap<String, bool>>,
}

fn note_write(writes: &mut BTreeMap<String, bool>, entry: &Entry) {
    let Some(path) = entry.call().filter(|call| call.step.contains('/')).map(ToString::to_string) else { return };
    match entry {
        Entry::Sending { .. } => _ = writes.insert(path, true),
        Entry::Done { .. } => writes.get_mut(&path).into_iter().for_each(|is_in_doubt| *is_in_doubt = false),
        Entry::Failed { failure, .. } if !failure.may_have_landed() => _ = writes.remove(&path),
        _ => {}
    }
}

#[derive(Default)]
struct Unsaved {
    entries: Vec<Line>,
    /// The memory of their outputs, which they keep from being let go.
    bytes: usize,
    failure: Option<String>,
}

impl<'a> Ledger<'a> {
    pub fn new(supervisor: &'a dyn Supervisor, recall: Recall, earlier: Vec<Entry>) -> Self {
        let mut of_bodies: HashMap<String, Vec<Entry>> = HashMap::new();
        let mut writes = BTreeMap::new();
        for mut entry in earlier {
            note_write(&mut writes, &entry);
            if let Some(call) = entry.call_mut()
                && let Some((path, step)) = call.step.clone().rsplit_once('/')
            {
                call.step = step.to_owned();
                of_bodies.entry(format!("{path}/")).or_default().push(entry);
            }
        }
        Self {
            supervisor,
            recall,
            unsaved: Rc::default(),
            saving: RefCell::default(),
            of_bodies: RefCell::new(of_bodies),
            writes: RefCell::new(writes),
        }
    }

    pub fn begin(&self, beginning: Entry, pass: Option<Pass>) {
        self.unsaved.borrow_mut().entries.push(Line { pass: pass.map(Box::new), ..beginning.into() });
    }

    /// `path` is empty for the workflow itself, and ends in `/` for a body.
    pub fn push(&self, path: &str, mut entry: Entry) {
        if let Some(call) = entry.call_mut() {
            call.step.insert_str(0, path);
        }
        note_write(&mut self.writes.borrow_mut(), &entry);
        let mut unsaved = self.unsaved.borrow_mut();
        if let Entry::Done { output, .. } = &entry {
            unsaved.bytes = unsaved.bytes.saturating_add(memory_of(&output.value, HEAVY));
        }
        unsaved.entries.push(Line { stamp: self.recall.stamp_for(&entry).map(Box::new), entry, pass: None });
    }

    /// For another attempt of the body at `path`.
    pub fn keep_for_body(&self, path: &str, entry: Entry) {
        self.of_bodies.borrow_mut().entry(path.to_owned()).or_default().push(entry);
    }

    /// The writes that the call at this path may have made, itself or inside, and whether each is in doubt.
    pub fn writes_of(&self, call: &str) -> Vec<(String, bool)> {
        let (writes, inside) = (self.writes.borrow(), format!("{call}/"));
        let inner = writes.range(inside.clone()..).take_while(|(path, _)| path.starts_with(&inside));
        writes.get_key_value(call).into_iter().chain(inner).map(|(path, doubt)| (path.clone(), *doubt)).collect()
    }

    /// What the body did in an earlier run or attempt.
    pub fn of_body(&self, path: &str) -> Vec<Entry> {
        self.of_bodies.borrow().get(path).cloned().unwrap_or_default()
    }

    pub fn forget_body(&self, path: &str) {
        self.of_bodies.borrow_mut().remove(path);
    }

    /// Storage that has failed is left alone until a save matters.
    pub fn is_due(&self) -> bool {
        let unsaved = self.unsaved.borrow();
        !unsaved.entries.is_empty() && unsaved.failure.is_none()
    }

    pub fn is_heavy(&self) -> bool {
        let Unsaved { entries, bytes, .. } = &*self.unsaved.borrow();
        let is_long = entries.len() > MOST_UNSAVED_WITH_A_DELEGATE && self.supervisor.delegate().is_some();
        self.is_due() && (*bytes > HEAVY || is_long)
    }

    /// Succeeds once all that was pushed before is stored.
    pub async fn save(&self) -> Result<(), String> {
        // A save under way may have begun before the latest entry. The one after it cannot have.
        if let Some(saving) = self.under_way() {
            saving.await;
        }
        self.under_way().unwrap_or_else(|| self.begin_saving()).await;
        self.unsaved.borrow().failure.clone().map_or(Ok(()), Err)
    }

    /// The step, in the workflow itself, of the latest entry that is not stored.
    pub fn unsaved_step(&self) -> Option<String> {
        let unsaved = self.unsaved.borrow();
        Some(unsaved.entries.iter().rev().find_map(|line| line.entry.call())?.outermost_step().to_owned())
    }

    fn under_way(&self) -> Option<Shared<LocalBoxFuture<'a, ()>>> {
        self.saving.borrow().clone().filter(|saving| saving.peek().is_none())
    }

    fn begin_saving(&self) -> Shared<LocalBoxFuture<'a, ()>> {
        let (supervisor, unsaved) = (self.supervisor, self.unsaved.clone());
        let batch = std::mem::take(&mut unsaved.borrow_mut().entries);
        unsaved.borrow_mut().bytes = 0;
        let saving = async move {
            let failure = if batch.is_empty() { None } else { supervisor.save_lines(&batch).await.err() };
            let mut unsaved = unsaved.borrow_mut();
            if failure.is_some() {
                unsaved.entries.splice(..0, batch);
            }
            unsaved.failure = failure;
        };
        self.saving.borrow_mut().insert(saving.boxed_local().shared()).clone()
    }
}
