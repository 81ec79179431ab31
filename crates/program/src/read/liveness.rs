//! Whether a variable's value is still needed.

use crate::exits::may_leave;
use planwire_python_syntax::names::Names;
use planwire_python_syntax::tree::Line;

use super::Reader;

impl<'a> Reader<'a> {
    /// What the code reads from before it, itself or through the functions that it uses.
    pub(super) fn needs(&self, names: &Names<'a>) -> indexmap::IndexSet<&'a str> {
        let mut needed: indexmap::IndexSet<&str> = names.uses().map(|(name, _)| *name).collect();
        for next in 0.. {
            let Some(name) = needed.get_index(next).copied() else { break };
            needed.extend(self.functions.get(name).into_iter().flatten());
        }
        needed
    }

    /// Whether a later line may read what the variable holds once the present one has run.
    pub(super) fn is_live(&self, name: &str) -> bool {
        self.is_read_in(&self.ahead, name)
    }

    /// Whether, as one step that failed part-way in a `try`, the line would lose changes that are read afterwards.
    pub(super) fn would_lose_work(&self, line: &'a Line) -> bool {
        let Some(depth) = self.after_failure.last() else { return false };
        let assigned = Names::of(std::slice::from_ref(line)).assigns;
        let mut touched = assigned.iter().chain(self.sharing.holders(&line.span).flatten());
        touched.any(|name| self.is_read_in(&self.ahead[..*depth], name))
    }

    pub(super) fn is_read_in(&self, ahead: &[(&'a [Line], bool)], name: &str) -> bool {
        let mut may_be_passed = false;
        for (lines, are_sure) in ahead.iter().rev() {
            for line in *lines {
                let names = Names::of(std::slice::from_ref(line));
                if self.needs(&names).contains(name) {
                    return true;
                }
                may_be_passed |= may_leave(line);
                if names.sure.contains(name) {
                    if *are_sure && !may_be_passed {
                        return false;
                    }
                    break;
                }
            }
        }
        false
    }
}
