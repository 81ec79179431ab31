//! The other side of a [`crate::Delegate`], which has the secrets and the way out.

use std::{cell::RefCell, rc::Rc};

use planwire_builtin::{BuiltinError, Work};
use planwire_check::review::Targets;
use planwire_connect::{host::Host, mcp::Sessions, model::Heard, provider::Progress};
use planwire_document::Document;

use crate::delegate::{Chore, Done, Fruit, Task, Try};
use crate::{Failure, RunOptions, Supervisor, call::Caller, conversion::convert_apart, python, saying::Speaker};

impl Task {
    /// For the run of `document` that handed it over. The supervisor is only asked to save images.
    pub async fn carry_out(
        self,
        document: &Document,
        (options, programs): (&RunOptions, &[&str]),
        (host, sessions): (&dyn Host, &Rc<Sessions>),
        supervisor: &dyn Supervisor,
    ) -> Done {
        let RunOptions { base, secrets, .. } = options;
        let fruit = async {
            Ok(match self.0 {
                Chore::Call { tool, args, link, timeout_ms, .. } => {
                    let targets = Targets::of(document, base.as_ref(), programs).map_err(Failure::of)?;
                    let caller = Caller::new(document, secrets, base.as_ref(), host).in_sessions(sessions.clone());
                    let call =
                        caller.prepare(&tool, &args, targets.get(&tool), link.as_deref()).map_err(Failure::of)?;
                    let attempted = caller.perform(&call, host, supervisor, timeout_ms).await;
                    caller.close(host).await;
                    Fruit::Called(attempted.into())
                }
                Chore::Talk { prompt, talker } => {
                    let tries = RefCell::new(Vec::new());
                    let hear = |heard| match heard {
                        Heard::Sent(request) => tries.borrow_mut().push(Try::Sent(request)),
                        Heard::Progress(Progress::Retry(reason)) => tries.borrow_mut().push(Try::Again(reason)),
                        Heard::Progress(_) => {}
                    };
                    let said = Speaker::of(host, secrets)?.say(&talker, prompt.talk(), &hear).await;
                    Fruit::Talked { tries: tries.into_inner(), said, talker }
                }
                Chore::Convert { tool, args } => match document.tool(&tool).and_then(|tool| tool.work()) {
                    Some(Work::Convert(convert)) => {
                        Fruit::Converted(convert_apart(convert, args, host).await.map_err(Failure::of)?)
                    }
                    _ => return Err(Failure::of(BuiltinError::Unknown(tool))),
                },
                Chore::Compute(job) => Fruit::Computed(python::evaluate_apart(job).await.map_err(Failure::of)?),
            })
        };
        Done(fruit.await.unwrap_or_else(Fruit::Failed))
    }
}
