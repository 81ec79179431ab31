//! Rule: references and `after` name steps that can be read. One unknown id is one fault, however often it is used.
//! A deleted step is no slip: each of its readers has to be decided on, and no other step is guessed for it.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};
use planwire_document::deletion::Deleted;
use planwire_document::{Document, Edit, INPUT_ID, ITEM_ID, OUTPUT_ID, Step};
use planwire_language::Reference;
use planwire_value::{Path, Segment};

use super::report::{Report, did_you_mean, disconnect, error, fix, names, set_value};
use super::sources::{declares, is_input_alias};
use crate::{Code, Diagnostic, Fix, wire_type::place};

/// A reference, or with no `wire` an entry of `after`.
struct Use<'a> {
    key: &'a str,
    at: Path,
    wire: Option<&'a Reference>,
}

impl Use<'_> {
    fn fault(&self, code: Code, id: &str, problem: &str) -> Diagnostic {
        let subject = match self.wire {
            Some(wire) => format!("{} reads `{wire}`", place(self.key, &self.at)),
            None => format!("`{}` waits for `{id}`", self.key),
        };
        error(code, format!("{subject}, but {problem}")).at(self.key, &self.at).wire(self.wire)
    }

    /// The step goes on waiting for what it waited for by way of the deleted one.
    fn removal_in_order(&self, document: &Document, id: &str, passed_on: &Deleted) -> Fix {
        let (Fix { label, edit }, reader) = (self.removal(id), document.step(self.key).filter(|it| !it.is_output()));
        let is_due = |waited: &&String| {
            document.step(waited).is_some() && reader.is_some_and(|it| it.dependencies().all(|read| read != *waited))
        };
        let wait = |after: &String| Edit::SetOrder { step: self.key.to_owned(), after: after.clone(), waits: true };
        let edits =
            Vec::from_iter([edit.clone()].into_iter().chain(passed_on.after.iter().flatten().filter(is_due).map(wait)));
        fix(label, if edits.len() > 1 { Edit::Batch { edits } } else { edit })
    }

    fn removal(&self, id: &str) -> Fix {
        match self.wire {
            Some(wire) => disconnect(self.key, &self.at, wire),
            None => fix(
                "Stop waiting for it",
                Edit::SetOrder { step: self.key.to_owned(), after: id.to_owned(), waits: false },
            ),
        }
    }
}

pub(super) fn check(report: &mut Report<'_>) {
    let document = report.document;
    let mut unknown: IndexMap<&str, Vec<Use<'_>>> = IndexMap::new();
    for (key, step) in document.keyed_steps() {
        let is_faulty = |id: &str| {
            let is_known = id != OUTPUT_ID && (id == INPUT_ID || document.step(id).is_some());
            !is_known && !report.shared_ids.contains(id) && !report.awaited_ids.contains(id)
        };
        for (at, wire) in step.references().filter(|(at, wire)| is_faulty(&wire.step) && !step.is_own_item(at, wire)) {
            unknown.entry(&wire.step).or_default().push(Use { key, at: at.clone(), wire: Some(wire) });
        }
        for id in step.after().filter(|id| is_faulty(id)) {
            unknown.entry(id).or_default().push(Use { key, at: Path::key("after"), wire: None });
        }
    }
    if unknown.is_empty() {
        return;
    }
    // `None` where a tool is called more than once.
    let mut only_caller: HashMap<&str, Option<&str>> = HashMap::new();
    for (key, step) in document.keyed_steps() {
        only_caller.entry(step.name()).and_modify(|caller| *caller = None).or_insert(Some(key));
    }
    let deleted = document.deleted_ids();
    for (id, mut uses) in unknown {
        if deleted.contains(id) {
            let passed_on = Deleted::of(document, id);
            uses.dedup_by(|one, other| (one.key, &one.at, one.wire) == (other.key, &other.at, other.wire));
            for one in uses {
                let advice = if one.wire.is_some() { "Wire something else there" } else { "Stop waiting" };
                let problem = format!("`{id}` has been deleted. {advice}, or bring it back by Undo or Paste.");
                let removal = one.removal_in_order(document, id, &passed_on);
                report.add(one.fault(Code::UnknownStep, id, &problem).fixes([removal]));
            }
            continue;
        }
        let first = &uses[0];
        let readers: IndexSet<&str> = uses.iter().map(|one| one.key).collect();
        let others = if readers.len() > 1 {
            format!(" It is also used by {}.", names(readers.iter().copied().skip(1)))
        } else {
            String::new()
        };
        let mut fixes = Vec::new();
        let (code, problem) = match id {
            OUTPUT_ID => (Code::ReadsOutput, "that is the run's result, which comes after every step.".to_owned()),
            ITEM_ID => {
                (Code::ItemOutsideLoop, "`item` exists only in the `args` of a step with `for_each`.".to_owned())
            }
            _ => {
                let guess = only_caller.get(id).copied().flatten().or_else(|| guess(report, id, first));
                let guess = guess.filter(|guess| !readers.contains(guess));
                report.meant.extend(guess.map(str::to_owned));
                fixes.extend(guess.map(|guess| read_instead(document, &uses, id, guess)));
                if guess.is_none() && document.tool(id).is_some() && !only_caller.contains_key(id) {
                    fixes.push(fix(
                        format!("Add a `{id}` step"),
                        Edit::AddSteps { steps: vec![Step::call(id, id).json().clone()] },
                    ));
                }
                (Code::UnknownStep, format!("there is no step `{id}`.{}", did_you_mean(guess)))
            }
        };
        report.add(first.fault(code, id, &format!("{problem}{others}")).fixes(fixes).fixes([first.removal(id)]));
    }
}

fn guess<'a>(report: &mut Report<'a>, id: &str, first: &Use<'_>) -> Option<&'a str> {
    let document = report.document;
    if first.wire.is_some() && is_input_alias(document, id) {
        return Some(INPUT_ID);
    }
    let ids = document.steps().iter().filter(|step| !step.is_output()).map(|step| step.id());
    report.suggester.closest(id, ids.chain(first.wire.map(|_| INPUT_ID))).or_else(|| {
        match first.wire?.path.0.first()? {
            Segment::Key(field) => {
                (document.tool(id).is_none() && declares(document, INPUT_ID, field)).then_some(INPUT_ID)
            }
            Segment::Index(_) => None,
        }
    })
}

fn read_instead(document: &Document, uses: &[Use<'_>], old: &str, new: &str) -> Fix {
    let places: IndexSet<(&str, &Path)> = uses.iter().map(|one| (one.key, &one.at)).collect();
    let mut renamed: HashMap<&str, Step> = HashMap::new();
    let edits = places.into_iter().filter_map(|(key, at)| {
        let step = document.step(key)?;
        let step = renamed
            .entry(key)
            .or_insert_with(|| step.with_dependencies_renamed(|id| (id == old).then(|| new.to_owned())));
        Some(set_value(key, at, at.get(step.json()).cloned()))
    });
    fix(format!("Use `{new}`"), Edit::Batch { edits: edits.collect() })
}
