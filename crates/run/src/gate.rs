//! The way out to each host, which all levels of a run share: so many calls at once, and so many a second.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    rc::Rc,
    time::Duration,
};

use futures::{
    StreamExt,
    channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded},
    lock::Mutex,
};
use planwire_connect::host::Host;
use planwire_document::Limits;

/// What a browser allows. More would wait in the browser's own queue with their clocks running.
pub(super) const CALLS_PER_HOST: usize = 6;

#[derive(Default)]
pub(super) struct Gates(RefCell<HashMap<String, Rc<Gate>>>);

struct Gate {
    /// Holds one message for each call that may still go.
    free: Mutex<UnboundedReceiver<()>>,
    give_back: UnboundedSender<()>,
    gap_ms: f64,
    next_ms: Cell<f64>,
}

/// A place among a host's calls, which is free again once this is dropped.
pub(super) struct Pass(UnboundedSender<()>);

impl Gates {
    pub async fn enter(&self, host: &dyn Host, limits: &Limits, origin: String) -> Pass {
        let open = |origin: &String| {
            let (give_back, free) = unbounded();
            (0..CALLS_PER_HOST).for_each(|_| drop(Pass(give_back.clone())));
            Rc::new(Gate { free: Mutex::new(free), give_back, gap_ms: limits.gap_ms(origin), next_ms: Cell::new(0.0) })
        };
        let gate = self.0.borrow_mut().entry(origin).or_insert_with_key(open).clone();
        gate.free.lock().await.next().await;
        let pass = Pass(gate.give_back.clone());
        if gate.gap_ms > 0.0 {
            let now_ms = host.now_ms() as f64;
            let turn_ms = gate.next_ms.get().max(now_ms);
            gate.next_ms.set(turn_ms + gate.gap_ms);
            if turn_ms > now_ms {
                host.sleep(Duration::from_millis((turn_ms - now_ms).ceil() as u64)).await;
            }
        }
        pass
    }
}

impl Drop for Pass {
    fn drop(&mut self) {
        // Only a gate that is gone refuses.
        _ = self.0.unbounded_send(());
    }
}
