//! The tasks that a clean stop waits for, and the signal that stops them.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

/// So that a task which panics at once does not fill the log.
const RESTART_DELAY: Duration = Duration::from_millis(500);

/// A clone is a handle to the same tasks.
#[derive(Clone, Default)]
pub(crate) struct Tasks {
    pub(crate) stop: CancellationToken,
    pub(crate) tracker: TaskTracker,
}

impl Tasks {
    /// Runs a service's background work until the stop, and starts it again if it panics.
    pub(crate) fn supervise<S, F>(
        &self,
        name: &'static str,
        service: &Arc<S>,
        work: impl Fn(Arc<S>) -> F + Send + 'static,
    ) where
        S: Send + Sync + 'static,
        F: Future<Output = ()> + Send + 'static,
    {
        let service = service.clone();
        let supervised = async move {
            while AssertUnwindSafe(work(service.clone())).catch_unwind().await.is_err() {
                tracing::error!("the task that {name} panicked, and is started again");
                tokio::time::sleep(RESTART_DELAY).await;
            }
        };
        self.tracker.spawn(self.stop.clone().run_until_cancelled_owned(supervised));
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering};

    use super::*;

    #[tokio::test]
    async fn a_task_that_panics_is_started_again() {
        let tasks = Tasks::default();
        let starts = Arc::new(AtomicU32::new(0));
        tasks.supervise("counts", &starts, async |starts| assert!(starts.fetch_add(1, Ordering::Relaxed) > 0));
        tasks.tracker.close();
        tasks.tracker.wait().await;
        assert_eq!(starts.load(Ordering::Relaxed), 2);
    }
}
