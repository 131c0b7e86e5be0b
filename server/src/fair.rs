//! A semaphore whose waiters take turns by owner, and not by arrival. Whoever asks for a thousand things at once
//! waits a thousand turns, and delays anyone else by one.

use std::collections::{HashMap, VecDeque};
use std::net::IpAddr;
use std::sync::Arc;

use axum::body::Bytes;
use parking_lot::Mutex;
use tokio::sync::oneshot;
use uuid::Uuid;

/// Whose share some work or memory comes out of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Owner {
    Address(IpAddr),
    Player(Uuid),
    Contest(Uuid),
    /// This node's lease, which is lost if it waits behind a crowd.
    Lease,
    Server,
}

/// Some units, such as threads or bytes, to be shared out. A clone is a handle to the same ones.
#[derive(Clone)]
pub(crate) struct Semaphore(Arc<Mutex<State>>);

/// Holds some units until it is dropped.
pub(crate) struct Permit {
    semaphore: Semaphore,
    owner: Owner,
    units: usize,
}

struct State {
    capacity: usize,
    per_owner: usize,
    free: usize,
    held: HashMap<Owner, usize>,
    waiters: HashMap<Owner, VecDeque<Waiter>>,
    /// The owners who have waiters, the next to be served first.
    rotation: VecDeque<Owner>,
}

struct Waiter {
    units: usize,
    wake: oneshot::Sender<Permit>,
}

impl Semaphore {
    /// An owner who holds some units gets more only up to `per_owner`.
    pub(crate) fn new(capacity: usize, per_owner: usize) -> Semaphore {
        let state = State {
            capacity,
            per_owner,
            free: capacity,
            held: HashMap::new(),
            waiters: HashMap::new(),
            rotation: VecDeque::new(),
        };
        Semaphore(Arc::new(Mutex::new(state)))
    }

    /// Waits for the owner's turn. Asking for more than there is takes all of it, and asking for nothing never waits.
    pub(crate) async fn acquire(&self, owner: Owner, units: usize) -> Permit {
        if units == 0 {
            return Permit { semaphore: self.clone(), owner, units };
        }
        // It is dropped after `granted`, so that a wait which is given up lets those behind it through.
        let _on_exit = ServeOnDrop(self);
        let (wake, granted) = oneshot::channel();
        self.0.lock().enqueue(owner, units, wake);
        self.serve();
        granted.await.expect("a waiter is dropped only once nobody waits")
    }

    /// Hands out whatever can be. A permit that nobody waits for any more comes straight back, so the lock is let go first.
    fn serve(&self) {
        loop {
            let Some((owner, waiter)) = self.0.lock().grant_next() else { return };
            let _ = waiter.wake.send(Permit { semaphore: self.clone(), owner, units: waiter.units });
        }
    }
}

struct ServeOnDrop<'a>(&'a Semaphore);

impl Drop for ServeOnDrop<'_> {
    fn drop(&mut self) {
        self.0.serve();
    }
}

impl State {
    fn enqueue(&mut self, owner: Owner, units: usize, wake: oneshot::Sender<Permit>) {
        if !self.waiters.contains_key(&owner) {
            self.rotation.push_back(owner);
        }
        let queue = self.waiters.entry(owner).or_default();
        if queue.len() == queue.capacity() {
            queue.retain(|waiter| !waiter.wake.is_closed());
        }
        queue.push_back(Waiter { units: units.min(self.capacity), wake });
    }

    /// Takes the next waiter off its queue, if its units are free. A large wish is not passed by smaller ones.
    fn grant_next(&mut self) -> Option<(Owner, Waiter)> {
        let mut index = 0;
        loop {
            let owner = *self.rotation.get(index)?;
            let queue = self.waiters.get_mut(&owner).expect("each owner in the rotation has a queue");
            while queue.pop_front_if(|waiter| waiter.wake.is_closed()).is_some() {}
            let Some(&Waiter { units, .. }) = queue.front() else {
                self.waiters.remove(&owner);
                self.rotation.remove(index);
                continue;
            };
            let held = self.held.get(&owner).copied().unwrap_or(0);
            if held > 0 && held + units > self.per_owner {
                index += 1;
                continue;
            }
            if units > self.free {
                return None;
            }
            let waiter = queue.pop_front()?;
            self.free -= units;
            self.held.insert(owner, held + units);
            self.rotation.remove(index);
            self.rotation.push_back(owner);
            return Some((owner, waiter));
        }
    }

    fn release(&mut self, owner: Owner, units: usize) {
        self.free += units;
        let held = self.held.get_mut(&owner).expect("a permit's owner holds its units");
        *held -= units;
        if *held == 0 {
            self.held.remove(&owner);
        }
    }
}

/// Some bytes, and the permit that they were counted by.
struct Covered<T> {
    bytes: T,
    _permit: Permit,
}

impl<T: AsRef<[u8]>> AsRef<[u8]> for Covered<T> {
    fn as_ref(&self) -> &[u8] {
        self.bytes.as_ref()
    }
}

impl Permit {
    /// Keeps the permit for as long as any part of these bytes is yet to be sent.
    pub(crate) fn cover(self, bytes: impl AsRef<[u8]> + Send + 'static) -> Bytes {
        Bytes::from_owner(Covered { bytes, _permit: self })
    }

    /// Gives back all but `units`.
    pub(crate) fn shrink_to(&mut self, units: usize) {
        if units < self.units {
            self.semaphore.0.lock().release(self.owner, self.units - units);
            self.units = units;
            self.semaphore.serve();
        }
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        self.shrink_to(0);
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    const ADA: Owner = Owner::Player(Uuid::from_u128(1));
    const BOB: Owner = Owner::Player(Uuid::from_u128(2));

    /// A wait that has begun, and has not been granted.
    fn waiting(semaphore: &Semaphore, owner: Owner, units: usize) -> impl Future<Output = Permit> + Unpin {
        let mut wait = Box::pin(semaphore.acquire(owner, units));
        assert!(wait.as_mut().now_or_never().is_none());
        wait
    }

    #[test]
    fn a_latecomer_waits_behind_one_of_a_crowd_and_not_all() {
        let semaphore = Semaphore::new(1, 1);
        let first = semaphore.acquire(ADA, 1).now_or_never().unwrap();
        let mut crowd: Vec<_> = (0..100).map(|_| waiting(&semaphore, ADA, 1)).collect();
        let latecomer = waiting(&semaphore, BOB, 1);
        drop(first);
        drop(crowd.remove(0).now_or_never().unwrap());
        assert!(latecomer.now_or_never().is_some());
    }

    #[test]
    fn one_owner_cannot_hold_everything() {
        let semaphore = Semaphore::new(10, 5);
        let mut held = semaphore.acquire(ADA, 5).now_or_never().unwrap();
        let more = waiting(&semaphore, ADA, 2);
        assert!(semaphore.acquire(BOB, 5).now_or_never().is_some());
        held.shrink_to(3);
        assert!(more.now_or_never().is_some());
    }

    #[test]
    fn a_wait_that_is_given_up_holds_up_nobody() {
        let semaphore = Semaphore::new(10, 10);
        let _held = semaphore.acquire(Owner::Server, 5).now_or_never().unwrap();
        let large = waiting(&semaphore, ADA, 1000);
        let small = waiting(&semaphore, BOB, 1);
        drop(large);
        assert!(small.now_or_never().is_some());
    }
}
