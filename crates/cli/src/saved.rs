//! Looks in a file or folder for a workflow that answers a task already.

use std::{fs, path::Path};

use planwire_document::Document;
use planwire_import::{Options, load::load};
use planwire_plan::{Plan, reuse};

use crate::input;
use crate::terminal::{Failure, note};

/// A folder's JSON and YAML files are tried in the order of their names, and those that are no workflows passed over.
pub fn find(place: &Path, task: &str, catalog: &Document) -> Result<Option<Plan>, Failure> {
    let try_one = |path: &Path, saved: &Document| {
        let plan = reuse(saved, task, catalog)?;
        note(&format!("Reused the plan in {}. No model was asked.", path.display()));
        if !saved.is_as_planned() {
            note(
                "That file has no record of how it was planned, so an edit would not show. Check that it does the task.",
            );
        }
        Some(plan)
    };
    if !place.is_dir() {
        return Ok(try_one(place, &input::open(place, None, &Options::default())?));
    }
    let entries = fs::read_dir(place).map_err(|error| Failure::unreadable(place, error))?;
    let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).filter(|path| path.is_file()).collect();
    paths.retain(|path| {
        path.extension().is_some_and(|end| ["json", "yaml", "yml"].iter().any(|known| end.eq_ignore_ascii_case(known)))
    });
    paths.sort();
    Ok(paths.iter().find_map(|path| try_one(path, &load(&input::read(path).ok()?, None).ok()?)))
}
