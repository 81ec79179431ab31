//! Requests with the owner's token. A route is what follows `/api/`, such as `runs?status=failed`.

use leptos::prelude::GetUntracked;
use planwire_api::Problem;
use serde::{Serialize, de::DeserializeOwned};
use url::form_urlencoded::byte_serialize;

use super::Server;
use crate::browser::ask_own_server;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum ServerError {
    #[error("The server does not answer. Check that `planwire serve --data` is still running.")]
    Away,
    #[error("{}", problem.error)]
    Refused { status: u16, problem: Problem },
    #[error("The server's answer, with status {0}, cannot be read. If it was updated, reload this page.")]
    Unreadable(u16),
}

/// An id or a name as one part of a route, or as a value in its query.
pub fn segment(text: &str) -> String {
    String::from_iter(byte_serialize(text.as_bytes())).replace('+', "%20")
}

impl Server {
    pub async fn get<T: DeserializeOwned>(self, route: &str) -> Result<T, ServerError> {
        read(self.ask("GET", route, None).await?)
    }

    /// An empty answer reads as `()`. Dropping the future drops the request.
    pub async fn post<T: DeserializeOwned>(self, route: &str, body: &impl Serialize) -> Result<T, ServerError> {
        read(self.ask("POST", route, serde_json::to_vec(body).ok()).await?)
    }

    pub async fn put<T: DeserializeOwned>(self, route: &str, body: &impl Serialize) -> Result<T, ServerError> {
        read(self.ask("PUT", route, serde_json::to_vec(body).ok()).await?)
    }

    /// The status and the body of a success.
    pub async fn ask(self, method: &str, route: &str, body: Option<Vec<u8>>) -> Result<(u16, Vec<u8>), ServerError> {
        let token = self.token.get_untracked();
        let error = match ask_own_server(method, route, token.as_deref(), body).await {
            Some((status @ 200..300, body)) => return Ok((status, body)),
            Some((status, body)) => match serde_json::from_slice(&body) {
                Ok(problem) if status != 401 => return Err(ServerError::Refused { status, problem }),
                Ok(problem) => ServerError::Refused { status, problem },
                Err(_) if status >= 500 => ServerError::Away,
                Err(_) => ServerError::Unreadable(status),
            },
            None => ServerError::Away,
        };
        // It has stopped, or has been started with another token or without its data.
        self.look();
        Err(error)
    }
}

fn read<T: DeserializeOwned>((status, body): (u16, Vec<u8>)) -> Result<T, ServerError> {
    serde_json::from_slice(if body.is_empty() { b"null" } else { &body }).map_err(|_| ServerError::Unreadable(status))
}
