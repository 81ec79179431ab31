//! One call of any tool: prepared from its arguments, then performed against its clock.

use std::time::Duration;

use planwire_check::review::Target;
use planwire_connect::call::{Call, CallErrorKind, Output};
use planwire_connect::exchange::{ShownRequest, ShownResponse};
use planwire_connect::host::{Host, within};
use planwire_connect::http::{HttpCall, RequestError, Secrets};
use planwire_connect::mcp::{McpError, Sessions};
use planwire_document::Document;
use serde_json::Value;
use url::Url;

use crate::errand::{ErrandError, Errands, ReadyErrand};
use crate::{Failure, Supervisor, pause};

/// The response, if a whole one came, and what it means for the step.
pub(crate) type Attempted = (Option<ShownResponse>, Result<Output, Failure>);

/// What the calls of one run share.
pub(crate) struct Caller<'a> {
    errands: Errands<'a>,
    secrets: &'a Secrets,
    pub sessions: Sessions,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Unsendable {
    #[error("There is no tool `{0}`.")]
    NoTool(String),
    #[error(transparent)]
    Http(#[from] RequestError),
    #[error(transparent)]
    Mcp(#[from] McpError),
    #[error(transparent)]
    Errand(#[from] ErrandError),
}

#[derive(Debug, thiserror::Error)]
#[error("Timed out after {0} ms. If the tool is just slow, raise the step's `timeout_ms`.")]
struct TimedOut(u64);

impl<'a> Caller<'a> {
    pub fn new(document: &'a Document, secrets: &'a Secrets, base: Option<&'a Url>, host: &dyn Host) -> Self {
        Self { errands: Errands { document, base, model: host.model() }, secrets, sessions: Sessions::default() }
    }

    /// Sends nothing. `link` is the address of a later page.
    pub fn prepare(
        &self,
        name: &str,
        args: &Value,
        target: Option<&Target>,
        link: Option<&str>,
    ) -> Result<Prepared<'a>, Unsendable> {
        let document = self.errands.document;
        let tool = document.tool(name).ok_or_else(|| Unsendable::NoTool(name.to_owned()))?;
        let (promised, writes) = (document.schema(tool.output_schema()), !tool.is_read_only());
        let call: Box<dyn Call> = match target {
            Some(Target::Http(endpoint)) => Box::new(HttpCall::new(endpoint, args, link, promised, self.secrets)?),
            Some(Target::Mcp(mcp)) => Box::new(self.sessions.call(mcp, tool, args, promised, self.secrets)?),
            None | Some(Target::Workflow(_)) => {
                let errand = self.errands.prepare(tool, args)?;
                let shown = errand.shown();
                let origin = shown.as_ref().and_then(|shown| Url::parse(&shown.url).ok());
                let origin = origin.map(|url| url.origin().ascii_serialization());
                return Ok(Prepared { origin, shown, way: Way::Errand(errand), writes });
            }
        };
        Ok(Prepared {
            origin: target.and_then(Target::origin),
            shown: Some(call.shown()),
            way: Way::Remote(call),
            writes,
        })
    }
}

enum Way<'a> {
    Remote(Box<dyn Call + 'a>),
    Errand(ReadyErrand<'a>),
}

pub(crate) struct Prepared<'a> {
    /// Where its request goes, if it makes one.
    pub origin: Option<String>,
    pub shown: Option<ShownRequest>,
    way: Way<'a>,
    writes: bool,
}

impl Prepared<'_> {
    /// One attempt.
    pub async fn perform(&self, host: &dyn Host, supervisor: &dyn Supervisor, timeout_ms: u64) -> Attempted {
        let attempt = async {
            match &self.way {
                Way::Remote(call) => call.perform(host).await,
                Way::Errand(errand) => errand.perform(host, supervisor).await,
            }
        };
        let (response, result) = within(host, Duration::from_millis(timeout_ms), attempt).await.unwrap_or_else(|| {
            let is_unsent = matches!(&self.way, Way::Remote(call) if !call.is_out());
            let kind = if is_unsent { CallErrorKind::Unavailable } else { CallErrorKind::Unanswered };
            (None, Err(kind.because(TimedOut(timeout_ms))))
        });
        let result = result.map_err(|error| match (Failure::of_call(&error, self.writes), &response) {
            (failure, Some(ShownResponse { status: 408 | 429 | 500..=599, headers, .. })) => {
                Failure { is_transient: true, retry_after_ms: pause::asked_by(headers, host.now_ms()), ..failure }
            }
            (failure, _) => failure,
        });
        (response, result)
    }
}
