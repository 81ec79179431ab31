//! All that can be known to be wrong with a version before it goes live.

use std::sync::Arc;

use planwire_api::{Model, VersionSecrets};
use planwire_check::{check, review::Targets};
use planwire_connect::{host::Host, http::SecretError};
use planwire_document::trigger::Trigger;
use planwire_run::{Refusal, missing_mail_account};

use crate::{edition::Edition, hub::Hub, outside::Outside, trouble::Trouble};

pub fn listed_editions(hub: &Hub) -> Vec<Arc<Edition>> {
    hub.live().borrow().iter().map(|listed| listed.edition.clone()).collect()
}

/// Gives its warnings. A connection that is signed out is only one of those, as runs wait for a sign-in.
/// `neighbours` are what will be published beside it.
pub async fn vet(hub: &Hub, edition: &Arc<Edition>, neighbours: &[Arc<Edition>]) -> Result<Vec<String>, Trouble> {
    let errors = check(&edition.document).into_iter().filter(|found| found.is_error());
    let errors = Vec::from_iter(errors.map(|error| error.message));
    if !errors.is_empty() {
        return Err(Trouble::unfit(format!("The workflow has errors. {}", errors.join(" "))));
    }
    if edition.triggers.is_empty() {
        return Err(Trouble::unfit("The workflow has no trigger, so nothing would start it. Add one."));
    }
    find_routes_free(edition, neighbours)?;
    if let Some(name) = hook_secrets(&edition.triggers).find(|name| !edition.secrets.hooks.contains_key(*name)) {
        return Err(Trouble::unfit(format!("The webhook's secret `{name}` has no value.")));
    }
    let reached = edition.clone();
    let reaching = hub.engine.run(async move |outside| {
        let host = reached.host(&*outside);
        let warnings = find_tools_in_reach(&reached, &*outside, &*host).await;
        host.close().await;
        warnings
    });
    let mut warnings = reaching.await??;
    warnings.extend(unknown_followed(edition, neighbours));
    Ok(warnings)
}

pub fn hook_secrets(triggers: &[Trigger]) -> impl Iterator<Item = &str> {
    triggers.iter().filter_map(|trigger| match trigger {
        Trigger::Webhook(webhook) => Some(webhook.verify.as_ref()?.secret.as_str()),
        _ => None,
    })
}

/// Of the given secrets and then the current version's, those that it needs.
pub fn needed_secrets(
    edition: &Edition,
    outside: &dyn Outside,
    given: VersionSecrets,
    current: VersionSecrets,
) -> VersionSecrets {
    let keys = Vec::from_iter(given.keys.into_iter().chain(current.keys));
    let hook = |name: &str| {
        let value = [&given.hooks, &current.hooks].into_iter().find_map(|hooks| hooks.get(name))?.trim();
        (!value.is_empty()).then(|| (name.to_owned(), value.to_owned()))
    };
    let needs_model = edition.document.called_tools().iter().any(|tool| tool.needs_model());
    VersionSecrets {
        keys: edition
            .needs(outside)
            .iter()
            .filter_map(|name| keys.iter().find(|key| key.secret == *name))
            .cloned()
            .collect(),
        hooks: hook_secrets(&edition.triggers).filter_map(hook).collect(),
        model: model_of(given.model, current.model).filter(|_| needs_model),
    }
}

/// A page forgets a model's key with its tab, so settings that come without one keep that of the same server.
fn model_of(given: Option<Model>, current: Option<Model>) -> Option<Model> {
    let Some(Model { settings, api_key }) = given else { return current };
    let same_server = current.filter(|current| current.settings.origin() == settings.origin());
    Some(Model { settings, api_key: api_key.or_else(|| same_server?.api_key) })
}

pub fn find_routes_free(edition: &Edition, neighbours: &[Arc<Edition>]) -> Result<(), Trouble> {
    let routes = Vec::from_iter(edition.triggers.iter().filter_map(Trigger::route));
    for other in neighbours.iter().filter(|other| other.workflow != edition.workflow) {
        if let Some(route) = other.triggers.iter().filter_map(Trigger::route).find(|route| routes.contains(route)) {
            let advice = "Give one of the two another path.";
            return Err(Trouble::conflict(format!("{route} belongs to “{}”. {advice}", other.name)));
        }
    }
    Ok(())
}

async fn find_tools_in_reach(
    edition: &Edition,
    outside: &dyn Outside,
    host: &dyn Host,
) -> Result<Vec<String>, Trouble> {
    let (document, options) = (&edition.document, edition.options(outside, host).await?);
    let targets = Targets::of(document, options.base.as_ref(), &outside.programs());
    let targets = targets.map_err(|unbound| Trouble::unfit(Refusal::from(unbound)))?;
    let mut warnings = Vec::new();
    for secret in edition.needs(outside) {
        match options.secrets.require(secret) {
            Ok(()) => {}
            Err(lapse @ SecretError::SignedOut { .. }) => warnings.push(format!("Its runs will wait. {lapse}")),
            Err(missing) => return Err(Trouble::unfit(missing)),
        }
    }
    if host.model().is_none() && document.called_tools().iter().any(|tool| tool.needs_model()) {
        return Err(Trouble::unfit("The workflow needs a model, and the server has none."));
    }
    missing_mail_account(document, &targets, host).await.map_or(Ok(warnings), |missing| Err(Trouble::unfit(missing)))
}

/// A misspelt name would leave failures untold.
fn unknown_followed(edition: &Edition, neighbours: &[Arc<Edition>]) -> Vec<String> {
    let names = edition.triggers.iter().flat_map(|trigger| match trigger {
        Trigger::Failure(failure) => failure.workflows.as_deref().unwrap_or_default(),
        _ => &[],
    });
    let unknown = names.filter(|name| !neighbours.iter().any(|other| other.name == **name));
    unknown
        .map(|name| format!("It is to run when “{name}” fails, but no workflow of that name is published."))
        .collect()
}
