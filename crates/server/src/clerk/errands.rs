//! The part of a clerk's work that takes a host, and so is done on the engine's thread.

use std::{collections::BTreeMap, future::pending, path::Path, rc::Rc, sync::Arc};

use futures::{FutureExt, future::LocalBoxFuture};
use planwire_check::review::Targets;
use planwire_connect::provider::ModelSettings;
use planwire_connect::{host::Host, mail::mailer_of, mcp::Sessions};
use planwire_run::{Decision, Done, Entry, Question, RunOptions, Supervisor, Task, named_mail_accounts};
use tokio::sync::oneshot;
use url::Url;

use super::papers::Taken;
use crate::edition::{Edition, EditionError};
use crate::objects::{Objects, files_of};
use crate::outside::{Outside, RunHost};
use crate::store::{RunId, queue::Claimed};
use crate::stretch::{outset::options_of, parting::Next};

/// The worker's outside, with the base that one run's relative URLs resolve against.
pub struct Based {
    outside: Rc<dyn Outside>,
    base: Option<Url>,
}

impl Based {
    pub fn on(outside: Rc<dyn Outside>, base: Option<String>) -> Self {
        Self { outside, base: base.and_then(|base| base.parse().ok()) }
    }

    /// `base` is that of the servers.
    pub fn unless_own(outside: Rc<dyn Outside>, base: Option<String>) -> Self {
        let own = outside.options().base.map(String::from);
        Self::on(outside, own.or(base))
    }
}

impl Outside for Based {
    fn host(&self, model: Option<ModelSettings>) -> Box<dyn RunHost> {
        self.outside.host(model)
    }

    fn options(&self) -> RunOptions {
        RunOptions { base: self.base.clone(), ..self.outside.options() }
    }

    fn programs(&self) -> Vec<&str> {
        self.outside.programs()
    }

    fn log(&self, line: &str) {
        self.outside.log(line);
    }
}

/// Finds out all that the execution cannot ask.
pub async fn survey(
    edition: &Edition,
    outside: &Based,
    (claimed, holder): (Claimed, String),
    folder: String,
) -> Result<Taken, Next> {
    let host = edition.host(outside);
    let surveyed = async {
        let RunOptions { secrets, base, .. } = options_of(edition, outside, &*host).await?;
        Ok(Taken {
            claimed,
            holder,
            document: edition.document.to_json(),
            base: base.map(String::from),
            secrets: edition.needs(outside).iter().filter(|secret| secrets.contains(secret)).cloned().collect(),
            programs: outside.programs().into_iter().map(str::to_owned).collect(),
            model: host.model().map(without_credentials),
            missing_accounts: missing_accounts(edition, outside, &*host).await,
            folder,
        })
    };
    let surveyed = surveyed.await;
    host.close().await;
    surveyed
}

fn without_credentials(settings: ModelSettings) -> ModelSettings {
    let url = settings.base_url().ok().and_then(|url| url.to_string().parse::<Url>().ok());
    let url = url.map(|url| format!("{}{}", url.origin().ascii_serialization(), url.path()));
    ModelSettings { url: url.unwrap_or_default(), api_key: None, ..settings }
}

async fn missing_accounts(edition: &Edition, outside: &Based, host: &dyn Host) -> BTreeMap<String, String> {
    let mut missing = BTreeMap::new();
    let targets = Targets::of(&edition.document, outside.base.as_ref(), &outside.programs());
    for (_, account) in targets.iter().flat_map(|targets| named_mail_accounts(&edition.document, targets)) {
        if let Err(cause) = async { mailer_of(host)?.find(account).await }.await {
            missing.insert(account.to_owned(), cause.message);
        }
    }
    missing
}

/// What tasks are carried out with.
pub struct Workshop {
    edition: Arc<Edition>,
    outside: Based,
    images: Images,
    host: Box<dyn RunHost>,
    options: Result<RunOptions, EditionError>,
    sessions: Rc<Sessions>,
}

impl Workshop {
    pub async fn open(edition: Arc<Edition>, outside: Based, objects: Arc<dyn Objects>, run: RunId) -> Self {
        let host = edition.host(&outside);
        let options = edition.options(&outside, &*host).await;
        Self { edition, outside, images: Images(objects, run), host, options, sessions: Rc::default() }
    }

    /// It is given up once nobody waits for it.
    pub async fn carry_out(&self, (task, mut tell): Job) {
        let done = async {
            let options = match &self.options {
                Ok(options) => options,
                Err(error) => return Done::refused(error),
            };
            let (programs, host) = (self.outside.programs(), &*self.host as &dyn Host);
            task.carry_out(&self.edition.document, (options, &programs), (host, &self.sessions), &self.images).await
        };
        tokio::select! {
            done = done => drop(tell.send(done)),
            () = tell.closed() => {}
        }
    }

    pub async fn close(self) {
        self.sessions.close(&*self.host).await;
        self.host.close().await;
    }
}

pub type Job = (Task, oneshot::Sender<Done>);

/// All that a task asks of a supervisor is to save the images that it has made, each under a new name.
struct Images(Arc<dyn Objects>, RunId);

impl Supervisor for Images {
    fn decide(&self, _: Question) -> LocalBoxFuture<'_, Decision> {
        pending().boxed_local()
    }

    fn save<'a>(&'a self, _: &'a [Entry]) -> LocalBoxFuture<'a, Result<(), String>> {
        Box::pin(async { Err("A task has no journal.".to_owned()) })
    }

    fn save_bytes(&self, name: String, bytes: Vec<u8>) -> LocalBoxFuture<'_, Result<String, String>> {
        Box::pin(async move {
            let folder = files_of(self.1);
            self.0.put(&folder, &name, bytes).await.map_err(|error| error.to_string())?;
            Ok(Path::new(&self.0.place(&folder)).join(name).display().to_string())
        })
    }
}
