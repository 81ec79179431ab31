//! Drives a run within an execution. The run is woken only from here, by one thing at a time and in a fixed order, and then
//! polled until it rests. So a replay takes the same course.

use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake, Waker};
use std::{cell::Cell, future::poll_fn, pin::Pin, pin::pin, sync::Arc, time::SystemTime};

use futures::{FutureExt, channel::oneshot::Sender, future::LocalBoxFuture};
use planwire_run::Lost;
use planwire_server::elsewhere::{Halt, Reply, Request};
use temporalio_sdk::{ActivityExecutionError, ActivityOptions, CancellableFuture, TimerOptions, TimerResult};
use temporalio_sdk::{TimeoutType, WaitConditionOptions, WorkflowCancellationToken, WorkflowContext};

use super::board::{Board, Errand};
use crate::activities::{Activities, for_call, in_session, until_done};
use crate::{causes::root_cause, payload::Json};

/// With [`crate::codec::LARGEST_IN_HISTORY`], this bounds one batch of commands.
const MOST_ACTIVITIES: usize = 48;
/// From this many events on, the run winds down and goes on in a new execution. Temporal allows 51,200.
const LONG_HISTORY: u32 = 4000;
/// Until then it first lets a pause between two attempts end, which would otherwise be cut short.
const LONGEST_HISTORY: u32 = 4500;
/// A run also winds down once it has saved so many lines, since a replay has to compute them all within one step.
const MANY_LINES: usize = 20_000;
/// Of a call's path, in an activity's id.
const LONGEST_NAME: usize = 150;

#[derive(Default, Clone, Copy, PartialEq, Eq)]
pub struct Signals {
    pub wakes: u64,
    pub is_stopping: bool,
}

type Begun<'a, T> = Pin<Box<dyn CancellableFuture<Output = T> + 'a>>;

struct Activity<'a> {
    begun: Begun<'a, Result<Json<Reply>, ActivityExecutionError>>,
    /// How many changes are stored once it has ended well.
    changes: usize,
    /// `None` for one that only stores those.
    tell: Option<Sender<Result<Reply, Lost>>>,
}

struct Driver<'a, W> {
    context: &'a WorkflowContext<W>,
    board: &'a Board,
    /// That of the worker which keeps the run's MCP sessions.
    own_queue: &'a str,
    activities: Vec<Activity<'a>>,
    timers: Vec<(Begun<'a, TimerResult>, Sender<()>)>,
    begun: Cell<usize>,
}

struct Flag(AtomicBool);

impl Wake for Flag {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Ordering::SeqCst);
    }
}

pub fn now_ms<W>(context: &WorkflowContext<W>) -> u64 {
    let since = context.workflow_time().and_then(|now| now.duration_since(SystemTime::UNIX_EPOCH).ok());
    since.unwrap_or_default().as_millis() as u64
}

pub async fn drive<W: AsRef<Signals>, T>(
    context: &WorkflowContext<W>,
    board: &Board,
    own_queue: &str,
    mut run: LocalBoxFuture<'_, T>,
) -> Result<T, Halt> {
    let mut driver =
        Driver { context, board, own_queue, activities: Vec::new(), timers: Vec::new(), begun: Cell::new(0) };
    let (flag, mut cancelled) = (Arc::new(Flag(true.into())), pin!(context.cancelled()));
    let waker = Waker::from(flag.clone());
    let mut is_cancelled = false;
    let ended = poll_fn(|outer| {
        board.now_ms.set(now_ms(context));
        is_cancelled = is_cancelled || cancelled.poll_unpin(outer).is_ready();
        loop {
            while flag.0.swap(false, Ordering::SeqCst) {
                if let Poll::Ready(parting) = run.poll_unpin(&mut Context::from_waker(&waker)) {
                    return Poll::Ready(Ok(parting));
                }
            }
            // Nothing is begun for a run that is about to be put aside, so a lull comes before that.
            let has_news =
                driver.heed_signals(is_cancelled, outer) || driver.take_one_result(outer)? || driver.end_lulls();
            if !has_news && !driver.begin_what_is_posted() {
                return Poll::Pending;
            }
        }
    })
    .await;
    driver.activities.iter().for_each(|activity| activity.begun.cancel());
    driver.timers.iter().for_each(|(timer, _)| timer.cancel());
    ended
}

/// Gives whether there was any.
fn tell_all<T: Clone>(waiting: impl Iterator<Item = Sender<T>>, news: T) -> bool {
    let mut was_any = false;
    for tell in waiting {
        _ = tell.send(news.clone());
        was_any = true;
    }
    was_any
}

impl<W: AsRef<Signals>> Driver<'_, W> {
    fn heed_signals(&self, is_cancelled: bool, outer: &mut Context<'_>) -> bool {
        let signals = self.context.state(|state| *state.as_ref());
        let detached = WaitConditionOptions::builder().cancellation_token(WorkflowCancellationToken::new()).build();
        // This only has the next signal wake the execution.
        _ = pin!(self.context.wait_condition_with_options(|state| *state.as_ref() != signals, detached)).poll(outer);

        let is_long =
            self.context.history_length() > if self.timers.is_empty() { LONG_HISTORY } else { LONGEST_HISTORY };
        let posted = &mut *self.board.posted.borrow_mut();
        let woken = posted.wakings.extract_if(.., |(seen, _)| *seen < signals.wakes).map(|(_, tell)| tell);
        let winds_down =
            is_cancelled || signals.is_stopping || is_long || self.board.backlog.borrow().lines > MANY_LINES;
        tell_all(woken, signals.wakes) | (winds_down && tell_all(posted.windings_down.drain(..), ()))
    }

    fn take_one_result(&mut self, outer: &mut Context<'_>) -> Result<bool, Halt> {
        let mut ended = self.activities.iter_mut().enumerate().filter_map(|(index, activity)| {
            if let Poll::Ready(result) = activity.begun.as_mut().poll(outer) { Some((index, result)) } else { None }
        });
        if let Some((index, result)) = ended.next() {
            let Activity { changes, tell, .. } = self.activities.remove(index);
            let reply = match (result, &tell) {
                (Ok(Json(Reply::Halt(halt))), _) => return Err(halt),
                (Ok(Json(reply)), _) => Ok(reply),
                (Err(error), None) => return Err(Halt::Unstored(format!("{}.", root_cause(&error)))),
                (Err(error), Some(_)) => Err(Lost {
                    cause: format!("No worker has finished this: {}.", root_cause(&error)),
                    may_have_begun: error
                        .as_timeout()
                        .is_none_or(|it| it.timeout_type() != TimeoutType::ScheduleToStart),
                }),
            };
            if reply.is_ok() {
                self.board.backlog.borrow_mut().note_stored(changes);
                let savings = &mut self.board.posted.borrow_mut().savings;
                tell_all(savings.extract_if(.., |(count, _)| *count <= changes).map(|(_, tell)| tell), ());
            }
            _ = tell.map(|tell| tell.send(reply));
            return Ok(true);
        }
        let rung = self.timers.iter_mut().position(|(timer, _)| timer.as_mut().poll(outer).is_ready());
        Ok(rung.map(|index| self.timers.remove(index).1.send(())).is_some())
    }

    fn end_lulls(&self) -> bool {
        tell_all(self.board.posted.borrow_mut().lulls.drain(..), ())
    }

    /// And cancels what has been given up. Gives whether it has begun anything.
    fn begin_what_is_posted(&mut self) -> bool {
        let (context, board) = (self.context, self.board);
        let given_up = |activity: &mut Activity<'_>| activity.tell.as_ref().is_some_and(Sender::is_canceled);
        self.activities.extract_if(.., given_up).for_each(|activity| activity.begun.cancel());
        self.timers.extract_if(.., |(_, tell)| tell.is_canceled()).for_each(|(timer, _)| timer.cancel());
        let (before, posted) = (self.activities.len() + self.timers.len(), &mut *board.posted.borrow_mut());

        for (duration, tell) in posted.sleeps.drain(..).filter(|(_, tell)| !tell.is_canceled()) {
            let options = TimerOptions::builder(duration).cancellation_token(WorkflowCancellationToken::new()).build();
            self.timers.push((Box::pin(context.timer(options)), tell));
        }
        let (changes, is_heavy) = (board.backlog.borrow().count(), board.backlog.borrow().is_heavy());
        let begin = |request, name: &str, mut options: ActivityOptions, tell| {
            // A replay compares ids, but no inputs. Were a later release to take another course, it would otherwise give
            // one call the result of another.
            let number = self.begun.replace(self.begun.get() + 1);
            options.activity_id =
                Some(format!("{number}.{changes} {}", &name[..name.floor_char_boundary(LONGEST_NAME)]));
            let begun = Box::pin(context.execute_activity(Activities::carry_out, Json(board.order(request)), options));
            Activity { begun, changes, tell }
        };
        posted.savings.retain(|(_, tell)| !tell.is_canceled());
        if (is_heavy || !posted.savings.is_empty()) && self.activities.iter().all(|activity| activity.tell.is_some()) {
            self.activities.push(begin(Request::Nothing, "(save)", until_done(), None));
        }
        while !is_heavy
            && self.activities.len() < MOST_ACTIVITIES
            && let Some(Errand { request, name, tell }) = posted.errands.pop_front()
        {
            let options = match &request {
                _ if tell.is_canceled() => continue,
                Request::Task(task) if task.is_in_session() => in_session(self.own_queue),
                Request::Task(task) => for_call(context.task_queue(), task.writes()),
                _ => until_done(),
            };
            self.activities.push(begin(request, &name, options, Some(tell)));
        }
        self.activities.len() + self.timers.len() > before
    }
}
