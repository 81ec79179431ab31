//! Whether a run has anything to do, or only waits for people and alarms.

use std::{cell::Cell, future::poll_fn, task::Poll, time::Duration};

use planwire_connect::host::Host;

use crate::Delegate;

/// Levels hand orders to one another between two polls, so one look could fall into such a gap.
const LOOKS: usize = 2;
const BETWEEN_LOOKS: Duration = Duration::from_millis(5);

#[derive(Default)]
pub(crate) struct Activity {
    under_way: Cell<usize>,
    begun: Cell<u64>,
}

/// The run is not at a standstill while one of these lives.
pub(crate) struct Busy<'a>(&'a Activity);

impl Activity {
    pub fn busy(&self) -> Busy<'_> {
        self.under_way.set(self.under_way.get() + 1);
        self.begun.set(self.begun.get() + 1);
        Busy(self)
    }

    /// It has no waker of its own, and is to be polled after the run, in the same task.
    pub async fn standstill(&self, host: &dyn Host, delegate: Option<&dyn Delegate>) {
        loop {
            poll_fn(|_| if self.under_way.get() == 0 { Poll::Ready(()) } else { Poll::Pending }).await;
            let begun = self.begun.get();
            for _ in 0..LOOKS {
                delegate.map_or_else(|| host.sleep(BETWEEN_LOOKS), Delegate::lull).await;
            }
            if self.begun.get() == begun {
                return;
            }
        }
    }
}

impl Drop for Busy<'_> {
    fn drop(&mut self) {
        self.0.under_way.set(self.0.under_way.get() - 1);
    }
}
