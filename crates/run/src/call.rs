//! One call of any tool: prepared from its arguments, then performed against its clock.

use std::{rc::Rc, time::Duration};

use planwire_check::review::Target;
use planwire_connect::call::{Call, CallError, CallErrorKind, Performed, Stage};
use planwire_connect::exchange::ShownRequest;
use planwire_connect::host::{Host, within};
use planwire_connect::http::{HttpCall, ReplyError, RequestError, Secrets};
use planwire_connect::mcp::{McpError, Sessions};
use planwire_connect::sign_in::{Renewer, SignInError};
use planwire_document::{Document, http::SecretName};
use serde_json::Value;
use url::Url;

use crate::attempted::Attempted;
use crate::errand::{ErrandError, Errands, ReadyErrand};
use crate::fate::{Fate, judge};
use crate::mask_guard::{HoldsMask, MASKED_REPLY, MaskGuard};
use crate::state::is_gateway_error;
use crate::{Failure, Supervisor};

/// What the calls of one run share.
pub(crate) struct Caller<'a> {
    errands: Errands<'a>,
    pub secrets: &'a Secrets,
    sessions: Rc<Sessions>,
    renewer: Renewer<'a>,
    pub guard: MaskGuard,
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
    #[error(transparent)]
    Masked(#[from] HoldsMask),
}

#[derive(Debug, thiserror::Error)]
#[error("Timed out after {0} ms. If the tool is just slow, raise the step's `timeout_ms`.")]
struct TimedOut(u64);

impl<'a> Caller<'a> {
    pub fn new(document: &'a Document, secrets: &'a Secrets, base: Option<&'a Url>, host: &'a dyn Host) -> Self {
        let errands = Errands { document, base, model: host.model(), secrets };
        let (sessions, renewer) = (Rc::default(), Renewer::new(host, secrets));
        Self { errands, secrets, sessions, renewer, guard: MaskGuard::new(secrets) }
    }

    /// Whoever has these closes them.
    pub fn in_sessions(self, sessions: Rc<Sessions>) -> Self {
        Self { sessions, ..self }
    }

    /// No call may be in flight.
    pub async fn close(&self, host: &dyn Host) {
        self.renewer.finish().await;
        if Rc::strong_count(&self.sessions) == 1 {
            self.sessions.close(host).await;
        }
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
        let (way, shown) = match target {
            Some(Target::Http(endpoint)) => Way::remote(HttpCall::new(endpoint, args, link, promised, self.secrets)?),
            Some(Target::Mcp(mcp)) => Way::remote(self.sessions.call(mcp, tool, args, promised, self.secrets)?),
            None | Some(Target::Workflow(_)) => {
                let errand = self.errands.prepare(tool, args)?;
                let shown = errand.shown();
                (Way::Errand(errand), shown)
            }
        };
        if shown.is_some() {
            self.guard.let_pass(args)?;
        }
        let of_errand = || Some(Url::parse(&shown.as_ref()?.url).ok()?.origin().ascii_serialization());
        let (origin, secrets) = (target.and_then(Target::origin).or_else(of_errand), target.map(Target::secrets));
        Ok(Prepared { origin, secrets: secrets.unwrap_or_default(), shown, way, writes })
    }

    /// One attempt.
    pub async fn perform(
        &self,
        call: &Prepared<'_>,
        host: &dyn Host,
        supervisor: &dyn Supervisor,
        timeout_ms: u64,
    ) -> Attempted {
        let attempt = async || call.way.perform(host, supervisor, timeout_ms).await;
        let renewed = self.renewer.with_tokens(&call.secrets, attempt, |performed| call.way.is_rejected(performed));
        let (response, result) = match renewed.await {
            Ok(performed) => performed,
            Err(ref lapse @ SignInError::SignedOut { ref secret, .. }) => {
                return Attempted { signed_out: Some(secret.clone()), ..Failure::of(lapse).into() };
            }
            Err(cause) => (None, Err(cause.into())),
        };
        // `any_status` does not make a write's outcome known.
        let result = result.and_then(|output| match output.status {
            Some(status) if call.writes && is_gateway_error(output.status) => {
                Err(CallError::answered(status, true, ReplyError::Refused { status, said: None, is_page: false }))
            }
            _ => Ok(output),
        });
        let judged =
            result.map_err(|error| judge(error, response.as_ref(), call.way.stage(), call.writes, host.now_ms()));
        let mut warnings = Vec::new();
        if let (Way::Remote(remote), Some(response), Ok(output)) = (&call.way, &response, &judged) {
            warnings.extend(remote.warning(response, output));
        }
        let result = judged.or_else(|fate| match fate {
            Fate::TookEffect { output, warning } => {
                warnings.push(warning);
                Ok(output)
            }
            Fate::Failed(failure) => Err(failure),
        });
        Attempted { response, result, warnings, signed_out: None }
    }

    /// Looks for masks in what an attempt has given.
    pub fn take_note(&self, call: &Prepared<'_>, Attempted { result, warnings, .. }: &mut Attempted) {
        // An errand may read what an earlier run has stored, or be redirected to any origin.
        let has_secret = |origin: &String| !self.secrets.mask_for(origin).is_empty();
        let may_be_masked = matches!(call.way, Way::Errand(_)) || call.origin.as_ref().is_some_and(has_secret);
        match result.as_ref().map(|output| may_be_masked && self.guard.meet_output(output)) {
            Ok(true) if call.origin.is_some() => warnings.push(MASKED_REPLY.into()),
            Ok(_) => {}
            Err(failure) => self.guard.meet_text(&failure.message),
        }
    }
}

enum Way<'a> {
    Remote(Box<dyn Call + 'a>),
    Errand(ReadyErrand<'a>),
}

impl<'a> Way<'a> {
    fn remote(call: impl Call + 'a) -> (Self, Option<ShownRequest>) {
        let shown = call.shown();
        (Self::Remote(Box::new(call)), Some(shown))
    }

    async fn perform(&self, host: &dyn Host, supervisor: &dyn Supervisor, timeout_ms: u64) -> Performed {
        let attempt = async {
            match self {
                Self::Remote(call) => call.perform(host).await,
                Self::Errand(errand) => errand.perform(host, supervisor).await,
            }
        };
        // What a delegate's run does itself is only waited for while no worker is there, which is no fault of the step.
        if supervisor.delegate().is_some() {
            return attempt.await;
        }
        within(host, Duration::from_millis(timeout_ms), attempt).await.unwrap_or_else(|| {
            let is_unsent = self.stage() == Stage::Unsent;
            let kind = if is_unsent { CallErrorKind::Unavailable } else { CallErrorKind::Unanswered };
            (None, Err(kind.because(TimedOut(timeout_ms))))
        })
    }

    /// Whether the request itself got a 401, and not one for the result of a write that was accepted.
    fn is_rejected(&self, (_, result): &Performed) -> bool {
        let status = result.as_ref().map_or_else(|error| error.status, |output| output.status);
        status == Some(401) && matches!(self.stage(), Stage::Unsent | Stage::Out)
    }

    fn stage(&self) -> Stage {
        match self {
            Self::Remote(call) => call.stage(),
            Self::Errand(errand) => errand.stage(),
        }
    }
}

pub(crate) struct Prepared<'a> {
    /// Where its request goes, if it makes one.
    pub origin: Option<String>,
    pub shown: Option<ShownRequest>,
    secrets: Vec<SecretName>,
    way: Way<'a>,
    writes: bool,
}

impl Prepared<'_> {
    /// Whether it takes nothing but the clock and the supervisor.
    pub fn stays_inside(&self) -> bool {
        matches!(&self.way, Way::Errand(errand) if errand.stays_inside())
    }
}
