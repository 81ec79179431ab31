//! A run that will send mail does not begin without its account, as its earlier steps would write in vain.

use indexmap::IndexMap;
use planwire_builtin::Effect;
use planwire_check::review::Targets;
use planwire_connect::{exchange::HostError, host::Host, mail::mailer_of};
use planwire_document::Document;
use planwire_language::literal;

use crate::RunState;

/// Why a new run of the workflow could send no mail over this host.
pub async fn missing_mail_account(document: &Document, targets: &Targets, host: &dyn Host) -> Option<HostError> {
    Some(missing_account(document, targets, &RunState::new(document, serde_json::Value::Null), host).await?.1)
}

/// The first step of the workflow that is still to run and leads to an account which cannot be used, and why. An account
/// whose name is wired in is found out by its step.
pub(crate) async fn missing_account(
    document: &Document,
    targets: &Targets,
    state: &RunState,
    host: &dyn Host,
) -> Option<(String, HostError)> {
    let mut needs = IndexMap::new();
    for (step, account) in named_mail_accounts(document, targets) {
        if document.step_index(step).is_some_and(|index| !state.steps[index].has_ended()) {
            needs.entry(account).or_insert(step);
        }
    }
    for (account, step) in needs {
        if let Err(cause) = async { mailer_of(host)?.find(account).await }.await {
            return Some((step.to_owned(), cause));
        }
    }
    None
}

/// The accounts that steps name outright, each after the step of the workflow itself that leads to it.
pub fn named_mail_accounts<'a>(
    document: &'a Document,
    targets: &'a Targets,
) -> impl Iterator<Item = (&'a str, &'a str)> {
    targets.steps.iter().filter_map(|(path, step)| {
        let Effect::SendMail { account, .. } = document.tool(step.name())?.effect()? else { return None };
        Some((path.split('/').next()?, literal(&step.args()[account])?))
    })
}
