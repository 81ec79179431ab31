//! Receiving a stranger's body within limits of size, time and memory.

use std::time::Duration;

use axum::body::{Body, BodyDataStream, Bytes, HttpBody};
use futures::StreamExt;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::{Instant, timeout, timeout_at};

use super::refusal::{Cause, Refusal};

const MB: usize = 1024 * 1024;
const MOST_MB: usize = 16;
/// What all large bodies may hold together.
const ROOM_MB: usize = 64;
/// A body up to this size needs no room, so uploads never hold up ordinary events.
const SMALL: usize = 64 * 1024;
/// The time that a body has to begin with, and the longest that it waits for room.
const PATIENCE: Duration = Duration::from_secs(20);
/// So many bytes earn a body one more second.
const BYTES_A_SECOND: usize = 32 * 1024;

pub struct Room(Semaphore);

/// A body that is still on its way.
pub struct Incoming {
    chunks: Option<BodyDataStream>,
    declared: Option<u64>,
}

/// It holds its room until it is dropped.
pub struct Received<'a> {
    pub bytes: Bytes,
    _room: Option<SemaphorePermit<'a>>,
}

impl Default for Room {
    fn default() -> Self {
        Self(Semaphore::new(ROOM_MB))
    }
}

impl Room {
    pub async fn receive(&self, mut body: Incoming) -> Result<Received<'_>, Refusal> {
        let too_large = || Cause::TooLarge.saying(format!("This is over the limit of {MOST_MB} MB."));
        let declared = body.declared.map(|length| usize::try_from(length).unwrap_or(usize::MAX));
        if declared.is_some_and(|length| length > MOST_MB * MB) {
            return Err(too_large());
        }
        let (mut bytes, mut room, mut began) = (Vec::new(), None, Instant::now());
        while let Some(chunks) = &mut body.chunks {
            let deadline = began + PATIENCE + Duration::from_secs((bytes.len() / BYTES_A_SECOND) as u64);
            let chunk = match timeout_at(deadline, chunks.next()).await {
                Ok(Some(Ok(chunk))) => chunk,
                Ok(None) => break,
                Ok(Some(Err(_))) => return Err(Cause::Unreadable.saying("The body broke off before its end.")),
                Err(_) => {
                    body.chunks = None;
                    return Err(Cause::TooSlow.saying("The body took too long to arrive."));
                }
            };
            let length = bytes.len() + chunk.len();
            if length > MOST_MB * MB {
                return Err(too_large());
            }
            if length > SMALL && room.is_none() {
                // All at once, since bodies that each held a part could wait for one another.
                room = Some(self.reserve(declared.map_or(MOST_MB, |length| length.div_ceil(MB))).await?);
                bytes.reserve_exact(declared.unwrap_or_default().saturating_sub(bytes.len()));
                began = Instant::now();
            }
            bytes.extend_from_slice(&chunk);
        }
        body.chunks = None;
        Ok(Received { bytes: bytes.into(), _room: room })
    }

    async fn reserve(&self, megabytes: usize) -> Result<SemaphorePermit<'_>, Refusal> {
        let reserved = timeout(PATIENCE, self.0.acquire_many(megabytes as u32)).await.ok().and_then(Result::ok);
        reserved.ok_or_else(|| Cause::Full.saying("Too many large bodies are arriving at once. Send it again shortly."))
    }
}

impl From<Body> for Incoming {
    fn from(body: Body) -> Self {
        Self { declared: body.size_hint().exact(), chunks: (!body.is_end_stream()).then(|| body.into_data_stream()) }
    }
}

/// Many clients read no answer until they have sent everything. If the connection closed on them, they would report
/// that and not the refusal. So the rest is read for a while, and thrown away.
impl Drop for Incoming {
    fn drop(&mut self) {
        if let (Some(mut chunks), Ok(runtime)) = (self.chunks.take(), tokio::runtime::Handle::try_current()) {
            runtime.spawn(async move {
                _ = timeout(PATIENCE, async { while let Some(Ok(_)) = chunks.next().await {} }).await;
            });
        }
    }
}
