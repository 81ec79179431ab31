//! Going on with the unfinished run on the workflow as it is now, once the user knows what that would send again.

use std::collections::HashSet;

use leptos::{prelude::*, task::spawn_local};
use planwire_document::{chat::chat_field, rename::Renamed};
use planwire_run::debug::{Aim, Plan, Rehearsal, Withheld};
use planwire_run::{Again, Pass, Refusal, Repeat};

use super::Runs;
use super::journal::{Journal, Role, Unfinished};
use super::request::{Continuing, NotStarted, Questions, Request, Wish};
use crate::browser::BrowserHost;
use crate::vocabulary::Tone;

impl Runs {
    /// Goes on with the open workflow's unfinished run, by way of the same checks and dialog as a new run.
    pub fn go_on(self, mut wish: Wish) {
        let id = self.editor.workflow_id.get_untracked();
        spawn_local(async move {
            match self.look_for_unfinished(&id).await {
                _ if *self.editor.workflow_id.read_untracked() != id => {}
                None => self.editor.notices.show(Tone::Danger, NotStarted::Gone),
                Some(Unfinished { mut scope, mut message, document, .. }) => {
                    let now = self.editor.content.get_untracked();
                    if let Some(renamed) = Renamed::between(&document, &now) {
                        renamed.follow_in_input(&mut scope.input);
                        if let Aim::Only(step) | Aim::UpTo(step) = &mut scope.aim {
                            *step = renamed.step(None, step).to_owned();
                        }
                    }
                    // A default must not stand in, unasked, for a value whose field is no longer known.
                    let fields = now.schema(now.input_schema()).fields();
                    let is_stray = |name: &String| !fields.is_empty() && fields.iter().all(|field| field.name != name);
                    wish.changes_input |= scope.input.as_object().is_some_and(|given| given.keys().any(is_stray));
                    message.iter_mut().zip(chat_field(&now)).for_each(|(message, field)| message.field = field);
                    let continuing = Continuing { wish, input: scope.input, repeats: Vec::new(), kept: HashSet::new() };
                    self.ask_for(Request { aim: scope.aim, message, continuing: Some(continuing), event: None });
                }
            }
        });
    }

    /// As [`Self::start`], once the dialog has been answered. `kept` has the steps that are not to be sent again.
    pub fn start_asked(self, plan: Plan, mut asked: Questions, kept: HashSet<String>) -> Result<(), Refusal> {
        let Some(continuing) = &mut asked.request.continuing else { return self.start(plan, asked.request.message) };
        // What the dialog can put right is told in the dialog.
        plan.prepare(self.options())?;
        continuing.kept = kept;
        (asked.unread, asked.needs_input, asked.input) = (None, false, plan.scope.input.clone());
        self.begin_pass(plan, asked, false);
        Ok(())
    }

    /// Starts the pass, unless `is_open` says that there is something to ask, or it would repeat a write that the user has
    /// not been shown.
    pub(super) fn begin_pass(self, plan: Plan, asked: Questions, is_open: bool) {
        let id = self.editor.workflow_id.get_untracked();
        spawn_local(async move {
            let Some(_lock) = self.lock(&id).await else { return };
            if let Err(cause) = self.begin_pass_locked(&id, plan, asked, is_open).await {
                self.editor.notices.show(Tone::Danger, cause);
                self.look_for_unfinished(&id).await;
            }
        });
    }

    /// The journal is read and rehearsed afresh each time, since another tab may have taken the run further.
    async fn begin_pass_locked(
        self,
        id: &str,
        plan: Plan,
        mut asked: Questions,
        is_open: bool,
    ) -> Result<(), NotStarted> {
        let Some(continuing) = &mut asked.request.continuing else { return Ok(()) };
        let (run, pass) =
            (Unfinished::read(id).await?.ok_or(NotStarted::Gone)?, Pass::retrying(continuing.wish.retries));
        let rehearsal = match plan.rehearse(&BrowserHost, self.options(), run.saved.clone(), Some(pass.clone())).await {
            Err(Refusal::Input(_)) => None,
            rehearsal => Some(rehearsal?),
        };
        let is_current = *self.editor.workflow_id.read_untracked() == id
            && plan.scope.aim.would_run(&self.editor.content.read_untracked(), &plan.document);
        let is_agreed = |rehearsal: &&Rehearsal| {
            !is_open
                && rehearsal.repeats.iter().all(|repeat| continuing.repeats.iter().any(|(shown, _)| shown == repeat))
        };
        let Some(rehearsal) = rehearsal.as_ref().filter(is_agreed) else {
            continuing.repeats = rehearsal.as_ref().map(shown).unwrap_or_default();
            asked.needs_input |= rehearsal.is_none();
            self.asked.set(is_current.then_some(asked));
            return Ok(());
        };
        if !self.may_go_on(id, &plan.document).await? {
            return Ok(());
        }
        let choose = |repeat: &Repeat| if continuing.kept.contains(&repeat.step) { Again::Keep } else { Again::Send };
        let prepared = plan.prepare_pass(self.options(), run.saved.clone(), pass)?.deciding(rehearsal, choose);
        self.carry_out(id, prepared, Journal::new(id, plan, asked.request.message, Role::Begins, Some(&run))).await;
        Ok(())
    }
}

fn shown(rehearsal: &Rehearsal) -> Vec<(Repeat, Option<Withheld>)> {
    let call = |repeat: &Repeat| rehearsal.trace.step(repeat.due.as_ref()?)?.withheld.clone();
    rehearsal.repeats.iter().map(|repeat| (repeat.clone(), call(repeat))).collect()
}
