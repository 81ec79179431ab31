//! What a run has spent, held up against its [`Limits`].

use std::{cell::Cell, time::Duration};

use planwire_connect::host::Host;
use planwire_document::Limits;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::over_limit::OverLimit;

/// How often a clock that has stopped for a person is looked at.
const GLANCE_MS: u64 = 100;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spent {
    pub calls: u64,
    pub tokens: u64,
    /// On the run's clock.
    pub ms: u64,
}

pub(super) struct Meter<'a> {
    host: &'a dyn Host,
    pub limits: Limits,
    calls: Cell<u64>,
    tokens: Cell<u64>,
    /// On the run's clock, and as if the run had gone on without a break.
    began_ms: u64,
    open_questions: Cell<usize>,
    asked_at_ms: Cell<u64>,
    waited_ms: Cell<u64>,
}

/// The run's clock stands still while one of these lives.
pub(super) struct Stopped<'m, 'a>(&'m Meter<'a>);

impl<'a> Meter<'a> {
    pub fn new(host: &'a dyn Host, limits: Limits, earlier: Spent) -> Self {
        let (open_questions, asked_at_ms, waited_ms) = Default::default();
        let (calls, tokens) = (earlier.calls.into(), earlier.tokens.into());
        let began_ms = host.now_ms().saturating_sub(earlier.ms);
        Self { host, limits, calls, tokens, began_ms, open_questions, asked_at_ms, waited_ms }
    }

    pub fn spent(&self) -> Spent {
        Spent { calls: self.calls.get(), tokens: self.tokens.get(), ms: self.clock_ms().saturating_sub(self.began_ms) }
    }

    /// Counts a call that is about to be sent, or says which budget does not allow it.
    pub fn spend_call(&self) -> Result<(), OverLimit> {
        for (key, limit, spent) in
            [("calls", self.limits.calls, &self.calls), ("tokens", self.limits.tokens, &self.tokens)]
        {
            if let Some(limit) = limit.filter(|limit| spent.get() >= *limit) {
                return Err(OverLimit::Budget { key, limit });
            }
        }
        self.calls.set(self.calls.get() + 1);
        Ok(())
    }

    /// Counts the tokens that a reply reports, in OpenAI's, Anthropic's or Ollama's words.
    pub fn spend_reported(&self, reply: &Value) {
        let sum = |within: &Value, keys: [&str; 2]| {
            keys.into_iter().filter_map(|key| within[key].as_u64()).reduce(u64::saturating_add)
        };
        let tokens = (reply["usage"]["total_tokens"].as_u64())
            .or_else(|| sum(&reply["usage"], ["input_tokens", "output_tokens"]))
            .or_else(|| sum(reply, ["prompt_eval_count", "eval_count"]));
        self.spend_tokens(tokens.unwrap_or_default());
    }

    pub fn spend_tokens(&self, tokens: u64) {
        self.tokens.set(self.tokens.get().saturating_add(tokens));
    }

    pub fn stop_clock(&self) -> Stopped<'_, 'a> {
        if self.open_questions.replace(self.open_questions.get() + 1) == 0 {
            self.asked_at_ms.set(self.host.now_ms());
        }
        Stopped(self)
    }

    /// Completes when this much more has passed on the run's clock.
    pub async fn after(&self, ms: u64) {
        let end_ms = self.clock_ms().saturating_add(ms);
        while let Some(left) = end_ms.checked_sub(self.clock_ms()).filter(|left| *left > 0) {
            let least = if self.open_questions.get() > 0 { GLANCE_MS } else { 0 };
            self.host.sleep(Duration::from_millis(left.max(least))).await;
        }
    }

    fn clock_ms(&self) -> u64 {
        let now_ms = if self.open_questions.get() > 0 { self.asked_at_ms.get() } else { self.host.now_ms() };
        now_ms.saturating_sub(self.waited_ms.get())
    }
}

impl Drop for Stopped<'_, '_> {
    fn drop(&mut self) {
        let Self(meter) = self;
        if meter.open_questions.replace(meter.open_questions.get() - 1) == 1 {
            meter.waited_ms.set(meter.waited_ms.get() + meter.host.now_ms().saturating_sub(meter.asked_at_ms.get()));
        }
    }
}
