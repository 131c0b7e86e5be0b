//! One reading for a crowd. Everyone who asks during one reading shares the next, so the work does not grow with
//! the crowd, and nobody is given anything older than their request.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use tokio::sync::Mutex;

pub(crate) struct SharedRead<T> {
    /// How many readings have begun.
    begun: AtomicU64,
    /// The last reading, with its place among them.
    latest: Mutex<Option<(u64, Arc<T>)>>,
}

impl<T> Default for SharedRead<T> {
    fn default() -> SharedRead<T> {
        SharedRead { begun: AtomicU64::new(0), latest: Mutex::new(None) }
    }
}

impl<T> SharedRead<T> {
    /// The result of `read`, or of someone else's that began after this call.
    pub(crate) async fn get<E>(&self, read: impl Future<Output = Result<T, E>>) -> Result<Arc<T>, E> {
        let begun_before = self.begun.load(Ordering::SeqCst);
        let mut latest = self.latest.lock().await;
        if let Some((place, value)) = &*latest
            && *place >= begun_before
        {
            return Ok(value.clone());
        }
        let place = self.begun.fetch_add(1, Ordering::SeqCst);
        let value = Arc::new(read.await?);
        *latest = Some((place, value.clone()));
        Ok(value)
    }
}

#[cfg(test)]
mod tests {
    use futures_util::future::join_all;

    use super::*;

    #[tokio::test]
    async fn those_who_ask_during_a_reading_share_the_next() {
        let shared = SharedRead::default();
        let readings = AtomicU64::new(0);
        let read = async || {
            tokio::task::yield_now().await;
            Ok::<_, ()>(readings.fetch_add(1, Ordering::Relaxed))
        };
        let answers = join_all((0..4).map(async |_| *shared.get(read()).await.unwrap())).await;
        assert_eq!(answers, [0, 1, 1, 1]);
        assert_eq!(*shared.get(read()).await.unwrap(), 2);
    }
}
