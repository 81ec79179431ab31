//! Computing a built-in that reads or writes a file's format, where neither its time nor a panic can hold up the run.

use planwire_builtin::Converting;
use planwire_connect::host::Host;
use serde_json::Value;

/// Dropping the future ends the worker.
#[cfg(target_arch = "wasm32")]
pub(crate) fn convert_apart(convert: fn(Value) -> Converting, args: Value, _: &dyn Host) -> Converting {
    convert(args)
}

/// A thread cannot be ended, so one that is given up on goes on until it is done, or the process is.
#[cfg(not(target_arch = "wasm32"))]
pub(crate) fn convert_apart(convert: fn(Value) -> Converting, args: Value, host: &dyn Host) -> Converting {
    use std::sync::mpsc::{RecvTimeoutError::Timeout, channel};
    use std::{thread::Builder, time::Duration};

    use futures::{channel::oneshot, executor::block_on};
    use planwire_on_demand::{PATIENCE, Unavailable};

    /// So long the run itself waits, as a host with a clock of its own would take a wait for a thread for a standstill.
    const ON_THE_SPOT: Duration = Duration::from_secs(3);

    let on_the_spot = if host.keeps_real_time() { Duration::ZERO } else { ON_THE_SPOT };
    let crashed = |cause: &dyn ToString| Unavailable::Crashed { function: "convert", cause: cause.to_string() };
    Box::pin(async move {
        let (done, converted) = channel();
        let work = move || _ = done.send(block_on(convert(args)));
        Builder::new().stack_size(8 << 20).spawn(work).map_err(|error| crashed(&error))?;
        let mut received = converted.recv_timeout(on_the_spot);
        if let Err(Timeout) = received {
            let (tell, told) = oneshot::channel();
            let watch = move || _ = tell.send(converted.recv_timeout(PATIENCE - on_the_spot));
            Builder::new().spawn(watch).map_err(|error| crashed(&error))?;
            received = told.await.map_err(|lost| crashed(&lost))?;
        }
        received.map_err(|fault| if fault == Timeout { Unavailable::TooSlow } else { crashed(&"its thread ended") })?
    })
}
