//! A call of a tool with an `http` binding.

use futures::{FutureExt, future::LocalBoxFuture};
use planwire_document::http::Endpoint;
use planwire_value::schema::Schema;
use serde_json::Value;

use super::{Mask, RequestError, Secrets, next_link::follow_link, read_any, read_response, request_for};
use crate::call::{Call, CallError, Output, Performed};
use crate::exchange::{HostError, Request, Response, ShownRequest};
use crate::host::{Host, transfer};

pub struct HttpCall<'a> {
    request: Request,
    shown: ShownRequest,
    mask: Mask,
    /// `None` where any status will do, and the output is the status and the body.
    promised: Option<Schema<'a>>,
}

impl<'a> HttpCall<'a> {
    /// `link` is the address of a later page.
    pub fn new(
        endpoint: &Endpoint,
        args: &Value,
        link: Option<&str>,
        promised: Schema<'a>,
        secrets: &Secrets,
    ) -> Result<Self, RequestError> {
        let (mut request, mut shown) = request_for(endpoint, args, secrets)?;
        if let Some(link) = link {
            follow_link(&endpoint.origin, link, &mut request, &mut shown, secrets)?;
        }
        let promised = Some(promised).filter(|_| !endpoint.takes_any_status);
        Ok(Self { request, shown, mask: secrets.mask_for(&endpoint.origin), promised })
    }
}

impl Call for HttpCall<'_> {
    fn shown(&self) -> ShownRequest {
        self.shown.clone()
    }

    fn perform<'a>(&'a self, host: &'a dyn Host) -> LocalBoxFuture<'a, Performed> {
        let read = |transferred: Result<(Response, Vec<u8>), HostError>| {
            let (response, problem) = match transferred {
                Ok((response, bytes)) => match self.promised {
                    Some(promised) => read_response(&response, &bytes, promised, &self.mask),
                    None => (read_any(&response, &bytes, &self.mask), None),
                },
                Err(error) => {
                    return (None, Err(HostError { message: self.mask.text(&error.message), ..error }.into()));
                }
            };
            let result = match problem {
                _ if self.promised.is_none() => Ok(Output::of(&response, response.status_and_body())),
                None => Ok(Output::of(&response, response.body.clone())),
                Some(problem) => Err(CallError::answered(response.status, response.status >= 400, problem)),
            };
            (Some(response), result)
        };
        transfer(host, self.request.clone()).map(read).boxed_local()
    }
}
