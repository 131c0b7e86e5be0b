//! Threads for work that would hold up the moves of others. A job waits its owner's turn, and is called off when
//! nobody waits for it any more.

use std::sync::Arc;

use angel_protocol::{Code, Refusal};
use tokio::runtime::{Builder, Runtime};
use tokio_util::sync::CancellationToken;

use crate::fair::{Owner, Semaphore};

/// A pool for each kind of work, so that no kind holds up another.
pub(crate) struct Pools {
    /// Where house bots think.
    pub(crate) bots: Pool,
    /// Where long requests and stored matches are decoded, and long answers encoded.
    pub(crate) readers: Pool,
    /// Where matches are analysed and drawn.
    pub(crate) analyses: Pool,
    /// Where passwords are hashed. Each takes 19 MiB meanwhile.
    pub(crate) passwords: Pool,
}

impl Pools {
    pub(crate) fn new() -> std::io::Result<Pools> {
        let cores = std::thread::available_parallelism().map_or(2, usize::from);
        Ok(Pools {
            // More threads than cores, so that a quick bot does not queue behind a few slow ones. With twice as many
            // again, the thread that plays waits too long for a core, whatever their priority.
            bots: Pool::new("bot", 4 * cores)?,
            readers: Pool::new("reader", 2 * cores)?,
            analyses: Pool::new("analysis", 2 * cores)?,
            passwords: Pool::new("password", 2)?,
        })
    }
}

/// A bounded set of threads that yield to those that play. A clone is a handle to the same ones.
///
/// A connection or a match waits for one job at a time, so the caps on those bound the queue.
#[derive(Clone)]
pub(crate) struct Pool {
    threads: Arc<Threads>,
    turns: Semaphore,
}

/// A runtime of which only the blocking threads are used. It is taken when it is dropped.
struct Threads(Option<Runtime>);

impl Pool {
    /// One owner's jobs take at most half of the threads.
    fn new(name: &str, threads: usize) -> std::io::Result<Pool> {
        let mut runtime = Builder::new_current_thread();
        runtime.thread_name(name).max_blocking_threads(threads).on_thread_start(lower_priority);
        Ok(Pool { threads: Arc::new(Threads(Some(runtime.build()?))), turns: Semaphore::new(threads, threads / 2) })
    }

    /// Runs a job. Dropping the wait cancels the job's token, which a long job should look at now and then.
    pub(crate) async fn run<T: Send + 'static>(
        &self,
        owner: Owner,
        job: impl FnOnce(&CancellationToken) -> T + Send + 'static,
    ) -> Result<T, Refusal> {
        let turn = self.turns.acquire(owner, 1).await;
        let cancel = CancellationToken::new();
        let _cancel_on_drop = cancel.clone().drop_guard();
        let runtime = self.threads.0.as_ref().expect("the pool is alive");
        let running = runtime.spawn_blocking(move || {
            let _permit = turn;
            job(&cancel)
        });
        running.await.map_err(|fault| {
            tracing::error!("a job failed: {fault}");
            Code::Unavailable.because("the server met a fault of its own, which is in its log")
        })
    }
}

impl Drop for Threads {
    fn drop(&mut self) {
        // A bot in mid-thought is not waited for: nothing that it does is stored.
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_background();
        }
    }
}

/// Only Linux keeps a priority for each thread.
fn lower_priority() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(10);
}

#[cfg(test)]
mod tests {
    use tokio::sync::oneshot;
    use uuid::Uuid;

    use super::*;

    #[tokio::test]
    async fn an_endless_job_blocks_only_its_owner_and_ends_when_it_is_given_up() {
        let pool = Pool::new("test", 2).unwrap();
        let greedy = Owner::Player(Uuid::nil());
        let (started, has_started) = oneshot::channel();
        let mut endless = Box::pin(pool.run(greedy, |cancel| {
            started.send(()).unwrap();
            while !cancel.is_cancelled() {
                std::thread::yield_now();
            }
        }));
        let mut next = Box::pin(pool.run(greedy, |_| "next"));
        let other = async {
            has_started.await.unwrap();
            pool.run(Owner::Server, |_| "other").await
        };
        let first = tokio::select! {
            biased;
            _ = &mut endless => Ok("endless"),
            done = &mut next => done,
            done = other => done,
        };
        assert_eq!(first, Ok("other"));
        drop(endless);
        assert_eq!(next.await, Ok("next"));
    }
}
