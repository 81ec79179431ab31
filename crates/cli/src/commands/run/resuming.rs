//! The options that say how a saved run goes on, and the question about writes that it would send again.

use std::io::{self, IsTerminal};

use planwire_document::Document;
use planwire_run::{Again, Entry, Pass, Repeat, Run, SavedRun, debug::Rehearsal};
use planwire_value::schema::some_of;
use serde_json::Value;

use super::answers::Answers;
use super::prompt::for_repeat;
use crate::terminal::{Failure, count, note};

#[derive(clap::Args)]
pub struct ResumeArgs {
    /// Continue the run that --state holds, repeating nothing that has finished
    #[arg(long, requires = "state")]
    pub resume: bool,
    /// Continue though the workflow or the input has changed. A call is kept if its tool and arguments are the same
    #[arg(long, requires = "resume")]
    edited: bool,
    /// Try the failed items of loops again, and compute anew what depends on them
    #[arg(long, requires = "resume")]
    retry_failed: bool,
    /// What to do with a write that has been made, and is now due with another tool or other arguments
    #[arg(long, value_name = "CHOICE", requires = "resume")]
    again: Option<Choice>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Choice {
    /// Send it again
    Send,
    /// Send nothing, and keep its earlier result
    Keep,
}

impl ResumeArgs {
    /// The pass that the options begin in `saved`, if any, and the input of the run.
    pub fn pass(
        &self,
        saved: &SavedRun,
        document: &Document,
        given: Value,
        answers: &Answers,
    ) -> Result<(Option<Pass>, Value), Failure> {
        let Some(earlier) = saved.input() else { return Ok((None, given)) };
        let input = laid_over(earlier, given);
        let is_unchanged = saved.is_run_of(document) && input == *earlier;
        if !self.edited && input != *earlier {
            let advice = "Leave out --input to resume it, or add --edited to continue with the new one.";
            return Err(Failure::usage(format!("The saved run had another input. {advice}")));
        }
        if !self.edited && !is_unchanged {
            return Err(Failure::Edited { can_continue: saved.is_stamped() });
        }
        let answered = answers.answered_steps();
        // A journal without stamps can only be resumed, which is all that an unchanged workflow needs.
        if !self.retry_failed && (!self.edited || (is_unchanged && !saved.is_stamped())) {
            let is_answered =
                |entry: &Entry| matches!(entry, Entry::Done { call, .. } if answered.contains(&call.step));
            if saved.entries().iter().any(is_answered) {
                note("The saved run keeps the answers and files that it has. To give it others, add --edited.");
            }
            return Ok((None, input));
        }
        let mut pass = Pass::retrying(self.retry_failed);
        (pass.asks_anew, pass.otherwise) = (answered, self.choice(answers).unwrap_or_default());
        Ok((Some(pass), input))
    }

    fn choice(&self, answers: &Answers) -> Option<Again> {
        let chosen = self.again.map(|choice| match choice {
            Choice::Send => Again::Send,
            Choice::Keep => Again::Keep,
        });
        chosen.or(answers.says_yes().then_some(Again::Send))
    }

    /// Names every write that would be sent again, and has each decided before anything is sent.
    pub async fn decide(&self, run: Run, rehearsal: &Rehearsal, answers: &Answers) -> Result<Run, Failure> {
        if rehearsal.kept > 0 {
            note(&format!("Keeping {}.", count(rehearsal.kept, "finished call")));
        }
        let mut kept = Vec::new();
        for repeat in &rehearsal.repeats {
            note(&describe(repeat, rehearsal));
            let again = match self.choice(answers) {
                Some(again) => again,
                None if io::stdin().is_terminal() => for_repeat().await.ok_or(Failure::Cancelled("Resuming"))?,
                None => continue,
            };
            kept.extend((again == Again::Keep).then_some(&repeat.step));
        }
        if !rehearsal.repeats.is_empty() && self.choice(answers).is_none() && !io::stdin().is_terminal() {
            let steps = some_of(rehearsal.repeats.iter().map(|repeat| format!("`{}`", repeat.step)));
            return Err(Failure::WouldRepeat { steps });
        }
        Ok(run.deciding(rehearsal, |repeat| if kept.contains(&&repeat.step) { Again::Keep } else { Again::Send }))
    }
}

fn describe(repeat: &Repeat, rehearsal: &Rehearsal) -> String {
    let made = if repeat.is_in_doubt { "May have been sent already" } else { "Sent already" };
    let withheld = repeat.due.as_ref().and_then(|path| Some((path, rehearsal.trace.step(path)?.withheld.as_ref()?)));
    let due = match withheld {
        Some((path, call)) => {
            let target = call.request.as_ref().map(|request| format!("{} {} ", request.method, request.url));
            format!(
                "{} be sent again, with another tool or other arguments.\n  Now {path}: {}{}",
                if repeat.has_other_items { "may" } else { "would" },
                target.unwrap_or_default(),
                call.args
            )
        }
        None => "may be sent again, as it depends on calls that are yet to be made.".to_owned(),
    };
    let others = match repeat.has_other_items {
        true => {
            "\n  Some of those were for items or steps that are gone. If you keep them, each new call needs an approval."
        }
        false => "",
    };
    format!("{}: {due}\n  {made}: {}{others}", repeat.step, repeat.earlier.join(", "))
}

/// The saved input may have more fields than are given now, from defaults or from the first command.
fn laid_over(saved: &Value, given: Value) -> Value {
    match (saved, given) {
        (Value::Object(saved), Value::Object(given)) => Value::Object(saved.clone().into_iter().chain(given).collect()),
        (saved, Value::Object(given)) if given.is_empty() => saved.clone(),
        (_, given) => given,
    }
}
