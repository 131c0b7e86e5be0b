//! Games on this machine, with no server: who plays, one game, many at once, and the file that keeps them.

mod contender;
mod game;
mod log;

use std::num::NonZero;
use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;

pub(crate) use contender::{Contender, player};
pub(crate) use game::{Finished, Game, Thinking};
pub(crate) use log::GameLog;

/// Works on the numbers with `jobs` threads, or one for each core. After an error or a break, none is begun.
pub(crate) fn in_parallel(
    numbers: impl Iterator<Item = u64> + Send,
    jobs: Option<u16>,
    work: impl Fn(u64) -> Result<ControlFlow<()>> + Sync,
) -> Result<()> {
    let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
    let numbers = Mutex::new(Some(numbers));
    let remaining = || numbers.lock().unwrap_or_else(PoisonError::into_inner);
    let next = || remaining().as_mut()?.next();
    let worker = || {
        while let Some(number) = next() {
            let result = work(number);
            if !matches!(result, Ok(ControlFlow::Continue(()))) {
                *remaining() = None;
                return result.map(drop);
            }
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let workers: Vec<_> = (0..jobs.map_or_else(cores, usize::from)).map(|_| scope.spawn(worker)).collect();
        workers
            .into_iter()
            .try_for_each(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
