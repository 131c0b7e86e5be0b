//! Long work happens on another thread, while the calling one lets other Python threads run and listens for Ctrl-C.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use angel_bots::Meter;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use tokio::sync::oneshot;

/// How often a wait looks for a signal.
const PULSE: Duration = Duration::from_millis(50);

/// The next message, or the exception that a signal's handler raised first.
pub(crate) fn receive<T: Send>(py: Python<'_>, receiver: &mut Receiver<T>) -> PyResult<T> {
    loop {
        let receiver = &mut *receiver;
        match py.detach(move || receiver.recv_timeout(PULSE)) {
            Ok(message) => return Ok(message),
            Err(RecvTimeoutError::Timeout) => py.check_signals()?,
            Err(RecvTimeoutError::Disconnected) => {
                return Err(PyRuntimeError::new_err("a thread of angel_problem panicked; this is a bug"));
            }
        }
    }
}

/// Does work that stops soon after `meter` is called off, which an interruption does.
pub(crate) fn think<T: Send + 'static>(
    py: Python<'_>,
    meter: &Meter,
    work: impl FnOnce() -> T + Send + 'static,
) -> PyResult<T> {
    let (sender, mut receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || {
        // Nobody listens after an interruption.
        let _ = sender.send(work());
    })?;
    receive(py, &mut receiver).inspect_err(|_| meter.call_off())
}

/// Waits for a future, which an interruption drops.
pub(crate) fn block_on<T: Send + 'static>(
    py: Python<'_>,
    future: impl Future<Output = T> + Send + 'static,
) -> PyResult<T> {
    let (sender, mut receiver) = mpsc::channel();
    let task = Task::spawn(async move {
        let _ = sender.send(future.await);
    })?;
    let result = receive(py, &mut receiver);
    task.stop(py);
    result
}

/// A future on a thread and a runtime of its own. Neither outlives the call that needs it, so `fork` stays safe.
pub(crate) struct Task {
    stop: oneshot::Sender<()>,
    thread: JoinHandle<()>,
}

impl Task {
    pub(crate) fn spawn(future: impl Future<Output = ()> + Send + 'static) -> PyResult<Task> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let (stop, stopped) = oneshot::channel();
        let thread = thread::Builder::new().spawn(move || {
            runtime.block_on(async {
                tokio::select! {
                    () = future => {}
                    _ = stopped => {}
                }
            });
            // Its blocking tasks may be waiting for the very thread that waits for this one.
            runtime.shutdown_background();
        })?;
        Ok(Task { stop, thread })
    }

    /// Returns once the future has been dropped.
    pub(crate) fn stop(self, py: Python<'_>) {
        drop(self.stop);
        // A panic there has already been reported by `receive`.
        let _ = py.detach(|| self.thread.join());
    }
}
