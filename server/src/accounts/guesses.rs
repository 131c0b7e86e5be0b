//! Slows the guessing of passwords. Wrong tries make only their own address wait, and only for that player, so a
//! stranger elsewhere cannot lock the owner out.

use std::collections::HashMap;
use std::net::IpAddr;
use std::time::{Duration, Instant};

use angel_protocol::{Code, Refusal};
use uuid::Uuid;

/// After this many wrong tries, an address waits. The wait doubles with each further one.
const FREE_TRIES: u32 = 5;
const FIRST_WAIT: Duration = Duration::from_secs(2);
const LONGEST_WAIT: Duration = Duration::from_secs(15 * 60);
/// Once this many addresses have been wrong about one player, each gets one try for each longest wait.
const MANY_ADDRESSES: usize = 10;
/// How long after its last wrong try an address is forgotten.
const MEMORY: Duration = Duration::from_secs(12 * 60 * 60);
const SWEEP_INTERVAL: Duration = Duration::from_secs(60);

/// The wrong tries for each player, by address. Each entry cost a hash, so the pool's speed bounds their number.
#[derive(Default)]
pub(super) struct Guesses {
    wrong: HashMap<Uuid, HashMap<IpAddr, Tries>>,
    swept: Option<Instant>,
}

#[derive(Clone, Copy)]
struct Tries {
    count: u32,
    last: Instant,
}

impl Guesses {
    /// Counts a try as wrong, or refuses it because the address must still wait. A refusal counts for nothing.
    pub(super) fn begin(&mut self, player: Uuid, address: IpAddr, now: Instant) -> Result<(), Refusal> {
        self.sweep(now);
        let addresses = self.wrong.entry(player).or_default();
        let mut count = 1;
        if let Some(earlier) = addresses.get(&address) {
            let wait = if addresses.len() >= MANY_ADDRESSES { LONGEST_WAIT } else { wait_after(earlier.count) };
            let left = wait.saturating_sub(now - earlier.last);
            if !left.is_zero() {
                return Err(must_wait(left));
            }
            count += earlier.count;
        }
        addresses.insert(address, Tries { count, last: now });
        Ok(())
    }

    /// The address has given the right password.
    pub(super) fn forgive(&mut self, player: Uuid, address: IpAddr) {
        if let Some(addresses) = self.wrong.get_mut(&player) {
            addresses.remove(&address);
        }
    }

    fn sweep(&mut self, now: Instant) {
        if self.swept.is_some_and(|swept| now - swept < SWEEP_INTERVAL) {
            return;
        }
        self.swept = Some(now);
        self.wrong.retain(|_, addresses| {
            addresses.retain(|_, tries| now - tries.last < MEMORY);
            !addresses.is_empty()
        });
    }
}

fn wait_after(wrong_tries: u32) -> Duration {
    let Some(doublings) = wrong_tries.checked_sub(FREE_TRIES) else { return Duration::ZERO };
    FIRST_WAIT.saturating_mul(2u32.saturating_pow(doublings)).min(LONGEST_WAIT)
}

fn must_wait(left: Duration) -> Refusal {
    let seconds = left.as_millis().div_ceil(1000);
    let time = if seconds < 120 { format!("{seconds} s") } else { format!("{} minutes", seconds.div_ceil(60)) };
    Code::RateLimited.because(format!("too many wrong passwords from this address; try again in {time}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const ADA: Uuid = Uuid::from_u128(1);

    fn address(number: u8) -> IpAddr {
        IpAddr::from([192, 0, 2, number])
    }

    /// How many tries get through in a day, if each of some addresses tries once a second.
    fn tries_in_a_day(guesses: &mut Guesses, addresses: u8, start: Instant) -> usize {
        let seconds = (0..86_400).map(|second| start + Duration::from_secs(second));
        let tries = seconds.flat_map(|now| (1..=addresses).map(move |number| (address(number), now)));
        tries.filter(|&(from, now)| guesses.begin(ADA, from, now).is_ok()).count()
    }

    #[test]
    fn a_guesser_is_slowed_and_holds_up_no_other_address_or_player() {
        let (mut guesses, start) = (Guesses::default(), Instant::now());
        assert_eq!(tries_in_a_day(&mut guesses, 1, start), 108);
        let end = start + Duration::from_secs(86_400);
        assert!(guesses.begin(ADA, address(1), end).is_err());
        assert!(guesses.begin(ADA, address(2), end).is_ok());
        assert!(guesses.begin(Uuid::from_u128(2), address(1), end).is_ok());
    }

    #[test]
    fn many_guessers_lose_their_free_tries_and_the_owner_still_gets_in() {
        let (mut guesses, now) = (Guesses::default(), Instant::now());
        for number in 1..=MANY_ADDRESSES as u8 {
            assert!(guesses.begin(ADA, address(number), now).is_ok());
        }
        assert!(guesses.begin(ADA, address(1), now + LONGEST_WAIT / 2).is_err());
        for _ in 0..2 {
            assert!(guesses.begin(ADA, address(200), now + LONGEST_WAIT / 2).is_ok());
            guesses.forgive(ADA, address(200));
        }
    }

    #[test]
    fn old_tries_are_forgotten() {
        let (mut guesses, start) = (Guesses::default(), Instant::now());
        for now in [start, start + MEMORY] {
            let allowed = (0..10).filter(|_| guesses.begin(ADA, address(1), now).is_ok()).count();
            assert_eq!(allowed, FREE_TRIES as usize);
        }
    }
}
