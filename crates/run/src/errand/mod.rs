//! What the built-ins ask of the outside. The results are journalled, so a resumed run keeps them.

mod image;

use std::sync::Arc;

use planwire_builtin::{AddressError, BuiltinError, Errand, Local, Page, Work, address};
use planwire_connect::call::{Call, CallError, CallErrorKind::Refused, Output, Performed, Stage};
use planwire_connect::exchange::{Request, ShownRequest};
use planwire_connect::host::Host;
use planwire_connect::http::{Secrets, named_after, read_any, read_file, read_page, receive};
use planwire_connect::knowledge::{self, Found};
use planwire_connect::mail::MailCall;
use planwire_connect::model::ImageRequest;
use planwire_connect::provider::{ModelError, ModelSettings};
use planwire_document::{Document, Tool};
use planwire_value::encoding::Encoding;
use serde_json::Value;
use url::Url;

use crate::Supervisor;

/// What the errands of one run share.
pub(crate) struct Errands<'a> {
    pub document: &'a Document,
    pub base: Option<&'a Url>,
    pub model: Option<ModelSettings>,
    pub secrets: &'a Secrets,
}

pub(crate) enum ReadyErrand<'a> {
    Fetch(Url, Page, Option<Encoding>, &'a Secrets),
    MakeImage(Box<ImageRequest>),
    Mail(Box<MailCall>),
    /// One that sends no request of its own.
    Local(Local, &'a Document),
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum ErrandError {
    #[error("Making an image takes a model server. Connect one, and run again.")]
    NoModel,
    #[error(transparent)]
    Builtin(#[from] BuiltinError),
    #[error(transparent)]
    Address(#[from] AddressError),
    #[error(transparent)]
    Model(#[from] ModelError),
}

impl<'a> Errands<'a> {
    /// `args` fit the built-in's input schema.
    pub fn prepare(&self, tool: &Tool, args: &Value) -> Result<ReadyErrand<'a>, ErrandError> {
        let Some(Work::Errand(_, errand)) = tool.work() else {
            return Err(BuiltinError::Unknown(tool.name().into()).into());
        };
        Ok(match errand(args.into())? {
            Errand::Fetch { address: written, wanted, encoding } => {
                ReadyErrand::Fetch(address(&written, self.base)?, wanted, encoding, self.secrets)
            }
            Errand::MakeImage { prompt, model, size } => {
                let server = self.model.clone().ok_or(ErrandError::NoModel)?;
                ReadyErrand::MakeImage(Box::new(ImageRequest::new(server, &prompt, model.as_deref(), size.as_deref())?))
            }
            Errand::SendMail { account, letter } => ReadyErrand::Mail(Box::new(MailCall::new(account, *letter))),
            Errand::Local(local) => ReadyErrand::Local(local, self.document),
        })
    }
}

impl ReadyErrand<'_> {
    pub fn shown(&self) -> Option<ShownRequest> {
        let (method, url, body) = match self {
            Self::Fetch(url, .., secrets) => ("GET", secrets.mask_at(url.as_str()).text(url.as_str()), None),
            Self::MakeImage(request) => ("POST", request.url.to_string(), Some(request.body.clone())),
            Self::Mail(mail) => return Some(mail.shown()),
            Self::Local(..) => return None,
        };
        Some(ShownRequest { method: method.to_owned(), url, headers: Vec::new(), body })
    }

    pub fn stays_inside(&self) -> bool {
        matches!(self, Self::Local(local, _) if !matches!(local, Local::Search { .. }))
    }

    /// Only a mail tells how far it got.
    pub fn stage(&self) -> Stage {
        if let Self::Mail(mail) = self { mail.stage() } else { Stage::Out }
    }

    pub async fn perform(&self, host: &dyn Host, supervisor: &dyn Supervisor) -> Performed {
        let (local, document) = match self {
            Self::Fetch(url, wanted, encoding, secrets) => return fetch(host, url, *wanted, *encoding, secrets).await,
            Self::MakeImage(request) => return image::create(request, host, supervisor).await,
            Self::Mail(mail) => return mail.perform(host).await,
            Self::Local(local, document) => (local, document),
        };
        let output: Result<Value, Box<dyn std::error::Error>> = async {
            Ok(match local {
                Local::ReadClock(tell) => tell(host.now_ms())?,
                Local::SaveFile { name, text } => supervisor.save_file(name.clone(), text.clone()).await?.into(),
                Local::SaveBytes { name, bytes } => supervisor.save_binary(name.clone(), bytes.clone()).await?.into(),
                Local::ReadState { key, default } => {
                    supervisor.stored(key.clone()).await?.unwrap_or_else(|| default.clone())
                }
                Local::WriteState { key, value } => {
                    supervisor.store(key.clone(), value.clone()).await.map(|()| value.clone())?
                }
                Local::Search { query, count } => {
                    let found = knowledge::search(host, document, query, count.unwrap_or(knowledge::DEFAULT_COUNT));
                    Box::pin(found).await.map(Found::into_output)?
                }
            })
        }
        .await;
        (None, output.map(Output::from).map_err(|cause| Refused.because(cause)))
    }
}

fn get(url: &Url) -> Request {
    Request { method: "GET".to_owned(), url: url.to_string(), headers: Vec::new(), body: None, follow_redirects: true }
}

async fn fetch(host: &dyn Host, url: &Url, wanted: Page, encoding: Option<Encoding>, secrets: &Secrets) -> Performed {
    let (response, bytes, mask) = match receive(host, get(url), secrets, &Stage::Unsent.into()).await {
        Ok(received) => received,
        Err(error) => return (None, Err(error.into())),
    };
    if matches!(wanted, Page::StatusAndBody | Page::StatusAndFile) {
        let url = mask.text(url.as_str());
        let shown = match wanted {
            Page::StatusAndFile => read_file(&response, &bytes, &url, &mask),
            _ => named_after(read_any(&response, &bytes, &mask), &url),
        };
        let output = Output::of(&shown, shown.status_and_body());
        return (Some(shown), Ok(output));
    }
    let (shown, is_html) = read_page(&response, &bytes, encoding, &mask);
    let text = match is_html {
        Ok(true) if wanted == Page::Text => planwire_formats::html_to_text(shown.body.as_str().unwrap_or_default())
            // Tags may have stood inside a secret.
            .map(|text| Arc::new(mask.text(&text).into()))
            .map_err(|cause| CallError::answered(shown.status, true, cause)),
        Ok(_) => Ok(shown.body.clone()),
        Err(cause) => Err(CallError::answered(shown.status, true, cause)),
    };
    let result = text.map(|text| Output::of(&shown, text));
    (Some(shown), result)
}
