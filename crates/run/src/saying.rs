//! One reply of the model, with no secret left in it.

use planwire_connect::host::Host;
use planwire_connect::http::{Mask, Secrets};
use planwire_connect::model::{Heard, Said, Talk, Talker};
use planwire_connect::provider::{ModelError, ModelSettings, Progress};

use crate::Failure;

pub(crate) const NO_MODEL: &str = "This step needs a model, and none is chosen. Choose one, and run it again.";

pub(crate) struct Speaker<'a> {
    host: &'a dyn Host,
    settings: ModelSettings,
    pub origin: String,
    /// A tool may have sent a secret to the model's server.
    pub mask: Mask,
}

impl<'a> Speaker<'a> {
    pub fn of(host: &'a dyn Host, secrets: &Secrets) -> Result<Self, Failure> {
        let settings = host.model().ok_or_else(|| Failure::new(NO_MODEL))?;
        let origin = settings.origin().map_err(|error| failure(&error, &Mask::default()))?;
        Ok(Self { host, settings, mask: secrets.mask_for(&origin), origin })
    }

    pub async fn say(&self, talker: &Talker, talk: Talk<'_>, hear: &dyn Fn(Heard)) -> Result<Said, Failure> {
        let mask = &self.mask;
        let hear = |heard| match heard {
            // A secret may come in two pieces.
            Heard::Progress(Progress::Text(_)) if !mask.is_empty() => {}
            Heard::Progress(Progress::Retry(reason)) => hear(Heard::Progress(Progress::Retry(mask.text(&reason)))),
            Heard::Progress(Progress::Thinking(_)) => {}
            other => hear(other),
        };
        let said = talker.talk(self.host, &self.settings, talk, &hear).await.map_err(|error| failure(&error, mask))?;
        Ok(Said {
            text: mask.text(&said.text),
            calls: said.calls.into_iter().map(|call| mask.value(call)).collect(),
            attached: said.attached.map(|attached| mask.value(attached)),
            ..said
        })
    }
}

fn failure(error: &ModelError, mask: &Mask) -> Failure {
    Failure { is_transient: error.is_transient(), ..Failure::new(mask.text(&error.to_string())) }
}
