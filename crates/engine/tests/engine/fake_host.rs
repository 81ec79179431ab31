//! A scripted [`Host`] with a virtual clock: waiting takes no real time, and every run is repeatable.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    future::poll_fn,
    pin::pin,
    rc::Rc,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    task::{Context, Poll, Wake, Waker},
    time::Duration,
};

use futures::{FutureExt, StreamExt, future::LocalBoxFuture, stream};
use planwire_engine::{
    host::{Headers, Host, HostError, HostErrorKind, Request, Response},
    model::ModelSettings,
};
use serde_json::Value;

/// What the host does with one request.
#[derive(Clone)]
pub struct Reply {
    delay_ms: u64,
    head: Result<(u16, Headers), HostError>,
    chunk_delay_ms: u64,
    chunks: Vec<Result<Vec<u8>, HostError>>,
}

impl Reply {
    /// A 200 whose body arrives in these pieces.
    pub fn chunks<C: Into<Vec<u8>>>(chunks: impl IntoIterator<Item = C>) -> Self {
        let chunks = chunks.into_iter().map(|chunk| Ok(chunk.into())).collect();
        Self { delay_ms: 0, head: Ok((200, Vec::new())), chunk_delay_ms: 0, chunks }
    }

    pub fn text(content_type: &str, body: &str) -> Self {
        Self::chunks([body]).header("content-type", content_type)
    }

    pub fn json(body: Value) -> Self {
        Self::text("application/json", &body.to_string())
    }

    /// No response at all.
    pub fn error(kind: HostErrorKind, message: &str) -> Self {
        Self { head: Err(HostError::new(kind, message)), ..Self::chunks([""]) }
    }

    pub fn status(mut self, status: u16) -> Self {
        self.head = self.head.map(|(_, headers)| (status, headers));
        self
    }

    pub fn header(mut self, lower_case_name: &str, value: &str) -> Self {
        if let Ok((_, headers)) = &mut self.head {
            headers.push((lower_case_name.into(), value.into()));
        }
        self
    }

    /// Waits this long before the status and headers.
    pub fn after_ms(self, delay_ms: u64) -> Self {
        Self { delay_ms, ..self }
    }

    /// Waits this long before each piece of the body.
    pub fn each_chunk_after_ms(self, chunk_delay_ms: u64) -> Self {
        Self { chunk_delay_ms, ..self }
    }

    /// The connection breaks after the last piece.
    pub fn then_break(mut self) -> Self {
        self.chunks.push(Err(HostError::new(HostErrorKind::Interrupted, "The connection broke.")));
        self
    }
}

#[derive(Default)]
struct World {
    now_ms: Cell<u64>,
    /// Keyed by the time due, then by the order of asking.
    timers: RefCell<BTreeMap<(u64, u64), Waker>>,
    timers_made: Cell<u64>,
    requests: RefCell<Vec<Request>>,
    aborted: RefCell<Vec<String>>,
}

struct Timer(Rc<World>, (u64, u64));

impl Drop for Timer {
    fn drop(&mut self) {
        self.0.timers.borrow_mut().remove(&self.1);
    }
}

fn wait(world: &Rc<World>, ms: u64) -> impl Future<Output = ()> + use<> {
    let key = (world.now_ms.get().saturating_add(ms), world.timers_made.replace(world.timers_made.get() + 1));
    let timer = Timer(world.clone(), key);
    poll_fn(move |context| {
        let Timer(world, key) = &timer;
        if world.now_ms.get() >= key.0 {
            return Poll::Ready(());
        }
        world.timers.borrow_mut().insert(*key, context.waker().clone());
        Poll::Pending
    })
}

/// Logs its request as aborted if it is dropped before the reply has been delivered in full.
struct Connection {
    world: Rc<World>,
    open_url: Option<String>,
}

impl Connection {
    fn close(&mut self) {
        self.open_url = None;
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.world.aborted.borrow_mut().extend(self.open_url.take());
    }
}

struct Woken(AtomicBool);

impl Wake for Woken {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Ordering::Relaxed);
    }
}

type Script = Box<dyn FnMut(&Request) -> Reply>;

/// The time zone of the user.
pub const ZONE: &str = "Europe/Lisbon";

pub struct FakeHost {
    script: RefCell<Script>,
    model: Option<ModelSettings>,
    world: Rc<World>,
}

impl FakeHost {
    pub fn new(script: impl FnMut(&Request) -> Reply + 'static) -> Self {
        Self { script: RefCell::new(Box::new(script)), model: None, world: Rc::default() }
    }

    pub fn with_model(self, model: ModelSettings) -> Self {
        Self { model: Some(model), ..self }
    }

    /// Drives `future` to its end. Whenever it can only wait, the clock jumps to the next timer.
    pub fn block_on<T>(&self, future: impl Future<Output = T>) -> T {
        let woken = Arc::new(Woken(AtomicBool::new(false)));
        let waker = Waker::from(woken.clone());
        let mut future = pin!(future);
        loop {
            if let Poll::Ready(output) = future.as_mut().poll(&mut Context::from_waker(&waker)) {
                return output;
            }
            while !woken.0.swap(false, Ordering::Relaxed) {
                let ((due, _), timer) = self.world.timers.borrow_mut().pop_first().expect("it would wait for ever");
                self.world.now_ms.set(due);
                timer.wake();
            }
        }
    }

    /// Every request so far, in the order sent.
    pub fn requests(&self) -> Vec<Request> {
        self.world.requests.borrow().clone()
    }

    /// The URLs of the requests that were dropped before their reply had been delivered in full.
    pub fn aborted(&self) -> Vec<String> {
        self.world.aborted.borrow().clone()
    }
}

impl Host for FakeHost {
    fn send(&self, request: Request) -> LocalBoxFuture<'_, Result<Response, HostError>> {
        async move {
            let Reply { delay_ms, head, chunk_delay_ms, chunks } = self.script.borrow_mut()(&request);
            let mut connection = Connection { world: self.world.clone(), open_url: Some(request.url.clone()) };
            self.world.requests.borrow_mut().push(request);
            wait(&self.world, delay_ms).await;
            if head.is_err() || chunks.is_empty() {
                connection.close();
            }
            let (status, headers) = head?;
            let body = stream::unfold((connection, chunks.into_iter()), move |(mut connection, mut rest)| async move {
                let chunk = rest.next()?;
                wait(&connection.world, chunk_delay_ms).await;
                if rest.len() == 0 {
                    connection.close();
                }
                Some((chunk, (connection, rest)))
            });
            Ok(Response { status, headers, body: body.boxed_local() })
        }
        .boxed_local()
    }

    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'_, ()> {
        wait(&self.world, duration.as_millis().try_into().unwrap_or(u64::MAX)).boxed_local()
    }

    fn time_zone(&self) -> Option<String> {
        Some(ZONE.to_owned())
    }

    fn model(&self) -> Option<ModelSettings> {
        self.model.clone()
    }

    /// Starts at zero.
    fn now_ms(&self) -> u64 {
        self.world.now_ms.get()
    }
}

/// A request's body, read as JSON.
pub fn json_body(request: &Request) -> Value {
    serde_json::from_slice(request.body.as_deref().expect("a body")).expect("a JSON body")
}
