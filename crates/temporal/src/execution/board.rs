//! Where a run posts all that it waits for. The driver turns that into activities and timers.

use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
    future::{pending, ready},
    time::Duration,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use futures::channel::oneshot::{Sender, channel};
use futures::{FutureExt, future::LocalBoxFuture};
use planwire_api::Answer;
use planwire_run::{CallId, Delegate, Done, Lost, Task};
use planwire_server::elsewhere::{Change, Desk, Order, Reply, Request, RunId, Taken, Told};
use serde_json::Value;

use super::backlog::Backlog;

pub struct Board {
    run: RunId,
    holder: String,
    workflow: String,
    version: u32,
    base: Option<String>,
    folder: String,
    /// How many signals had come before the run was taken up.
    wakes_before: u64,
    pub now_ms: Cell<u64>,
    pub backlog: RefCell<Backlog>,
    pub posted: RefCell<Posted>,
}

/// What has been given up is known by its sender's being cancelled.
#[derive(Default)]
pub struct Posted {
    pub errands: VecDeque<Errand>,
    pub sleeps: Vec<(Duration, Sender<()>)>,
    pub lulls: Vec<Sender<()>>,
    /// Each waits for so many changes to be stored.
    pub savings: Vec<(usize, Sender<()>)>,
    /// Each waits for more than so many signals, and is told how many have come.
    pub wakings: Vec<(u64, Sender<u64>)>,
    pub windings_down: Vec<Sender<()>>,
}

pub struct Errand {
    pub request: Request,
    /// For a task, the path of its call.
    pub name: String,
    pub tell: Sender<Result<Reply, Lost>>,
}

impl Board {
    pub fn new(Taken { claimed, holder, base, folder, .. }: &Taken, wakes_before: u64) -> Self {
        let (now_ms, backlog, posted) = Default::default();
        let (run, workflow, version) = (claimed.id, claimed.workflow.clone(), claimed.version);
        Self {
            run,
            holder: holder.clone(),
            workflow,
            version,
            base: base.clone(),
            folder: folder.clone(),
            wakes_before,
            now_ms,
            backlog,
            posted,
        }
    }

    pub fn order<T>(&self, request: T) -> Order<T> {
        let (Self { run, holder, workflow, version, base, .. }, backlog) = (self, self.backlog.borrow());
        let (earlier_changes, changes) = (backlog.stored, backlog.changes());
        Order {
            run: *run,
            holder: holder.clone(),
            workflow: workflow.clone(),
            version: *version,
            base: base.clone(),
            earlier_changes,
            changes,
            request,
        }
    }

    pub fn sleep(&self, duration: Duration) -> LocalBoxFuture<'static, ()> {
        if duration.is_zero() {
            ready(()).boxed_local()
        } else {
            self.post(|posted, tell| posted.sleeps.push((duration, tell)))
        }
    }

    fn post<T: 'static>(&self, add: impl FnOnce(&mut Posted, Sender<T>)) -> LocalBoxFuture<'static, T> {
        let (tell, told) = channel();
        add(&mut self.posted.borrow_mut(), tell);
        Box::pin(async { if let Ok(value) = told.await { value } else { pending().await } })
    }

    fn ask(&self, request: Request, name: String) -> LocalBoxFuture<'static, Result<Reply, Lost>> {
        self.post(|posted, tell| posted.errands.push_back(Errand { request, name, tell }))
    }

    fn ask_the_store(&self, request: Request) -> Told<'_, Reply> {
        Box::pin(self.ask(request, "(store)".to_owned()).map(|reply| match reply {
            Ok(Reply::Failed(cause)) | Err(Lost { cause, .. }) => Err(cause),
            Ok(reply) => Ok(reply),
        }))
    }
}

impl Desk for Board {
    fn keep(&self, change: Change) -> Told<'_, ()> {
        let (is_lines, mut backlog) = (matches!(change, Change::Lines { .. }), self.backlog.borrow_mut());
        backlog.push(change);
        if is_lines && !backlog.is_heavy() {
            return ready(Ok(())).boxed_local();
        }
        self.post(|posted, tell| posted.savings.push((backlog.count(), tell))).map(Ok).boxed_local()
    }

    fn answer(&self, call: String) -> LocalBoxFuture<'_, Answer> {
        Box::pin(async move {
            let mut wakes = self.wakes_before;
            loop {
                wakes = self.post(|posted, tell| posted.wakings.push((wakes, tell))).await;
                if let Ok(Reply::Answers(mut answers)) = self.ask_the_store(Request::Answers).await
                    && let Some(answer) = answers.remove(&call)
                {
                    return answer;
                }
            }
        })
    }

    fn save_file(&self, name: String, bytes: Vec<u8>) -> Told<'_, ()> {
        let saving = self.ask_the_store(Request::SaveFile { name, contents: BASE64_STANDARD.encode(bytes) });
        Box::pin(async { saving.await.map(drop) })
    }

    fn folder(&self) -> &str {
        &self.folder
    }

    fn stored(&self, key: String) -> Told<'_, Option<Value>> {
        let asking = self.ask_the_store(Request::State { key });
        Box::pin(async { Ok(if let Reply::State(value) = asking.await? { Some(value) } else { None }) })
    }

    fn wind_down(&self) -> LocalBoxFuture<'_, ()> {
        self.post(|posted, tell| posted.windings_down.push(tell))
    }

    fn delegate(&self) -> Option<&dyn Delegate> {
        Some(self)
    }
}

impl Delegate for Board {
    fn hand_over(&self, call: &CallId, task: Task) -> LocalBoxFuture<'_, Result<Done, Lost>> {
        Box::pin(self.ask(Request::Task(Box::new(task)), call.to_string()).map(|reply| match reply? {
            Reply::Done(done) => Ok(*done),
            _ => Err(Lost { cause: "The worker gave no result.".to_owned(), may_have_begun: true }),
        }))
    }

    fn lull(&self) -> LocalBoxFuture<'_, ()> {
        self.post(|posted, tell| posted.lulls.push(tell))
    }
}
