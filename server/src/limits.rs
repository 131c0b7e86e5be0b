//! Every cap and rate, with the refusal that names it.

use std::collections::HashMap;
use std::hash::Hash;
use std::net::{IpAddr, Ipv6Addr};
use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use angel_protocol::{Code, Refusal, Rules};
use governor::{DefaultKeyedRateLimiter, Quota};
use parking_lot::Mutex;
use uuid::Uuid;

use crate::config::Config;

const FORGET_INTERVAL: Duration = Duration::from_secs(30);

pub(crate) struct Limits {
    pub(crate) connections: CountedCap<()>,
    pub(crate) connections_per_address: CountedCap<IpAddr>,
    pub(crate) exports: CountedCap<()>,
    pub(crate) exports_per_address: CountedCap<IpAddr>,
    pub(crate) matches: Cap,
    pub(crate) matches_per_player: Cap,
    pub(crate) matches_per_address: CountedCap<IpAddr>,
    pub(crate) house_games: Cap,
    pub(crate) house_games_per_address: CountedCap<IpAddr>,
    pub(crate) analyses_per_address: CountedCap<IpAddr>,
    pub(crate) house_games_per_player: Cap,
    pub(crate) watches: Cap,
    /// HTTP requests, and socket messages other than moves.
    pub(crate) requests: Rate<IpAddr>,
    /// Analyses and animations.
    pub(crate) analyses: Rate<IpAddr>,
    /// The plies of openings, each of which is stored anew.
    pub(crate) given_plies: Rate<IpAddr>,
    pub(crate) saved_studies: Rate<IpAddr>,
    pub(crate) new_players: Rate<IpAddr>,
    /// Signing in with a password, setting one, and adding a device.
    pub(crate) sign_ins: Rate<IpAddr>,
    pub(crate) new_matches: Rate<Uuid>,
    pub(crate) renames: Rate<Uuid>,
    /// Entering a contest, withdrawing, and declaring a version.
    pub(crate) entries: Rate<Uuid>,
    max_power: u32,
    max_plies: u32,
}

impl Limits {
    pub(crate) fn new(config: &Config) -> Limits {
        let limited = !config.no_rate_limits;
        let per_client = |most, what| Cap { most: if limited { most } else { usize::MAX }, what };
        Limits {
            connections: CountedCap::new(Cap { most: config.max_connections, what: "connections to this server" }),
            connections_per_address: CountedCap::new(per_client(1000, "connections from one address")),
            exports: CountedCap::new(Cap { most: 64, what: "exports at once" }),
            exports_per_address: CountedCap::new(per_client(16, "exports at once to one address")),
            matches: Cap { most: config.max_matches, what: "unfinished matches on this server" },
            matches_per_player: per_client(100, "unfinished matches for one player"),
            matches_per_address: CountedCap::new(per_client(2000, "unfinished matches made from one address")),
            house_games_per_address: CountedCap::new(per_client(300, "matches of house bots made from one address")),
            analyses_per_address: CountedCap::new(per_client(128, "analyses and pictures at once for one address")),
            house_games: Cap { most: config.max_house_games, what: "matches of house bots on this server" },
            house_games_per_player: per_client(16, "matches of house bots for one player"),
            watches: per_client(100, "watched matches on one connection"),
            requests: Rate::new(limited, 10_000, 30_000, "requests from this address"),
            analyses: Rate::new(limited, 200, 120, "analyses and animations from this address"),
            given_plies: Rate::new(limited, 300_000, 100_000, "plies in openings from this address"),
            saved_studies: Rate::new(limited, 100, 30, "saved studies from this address"),
            new_players: Rate::new(limited, 300, 20, "new players from this address"),
            sign_ins: Rate::new(limited, 300, 60, "sign-ins from this address"),
            new_matches: Rate::new(limited, 200, 1200, "new matches from this player"),
            renames: Rate::new(limited, 10, 1, "changes of name"),
            entries: Rate::new(limited, 30, 10, "contest entries from this player"),
            max_power: config.max_power,
            max_plies: config.max_plies,
        }
    }

    /// Holds rules against the maxima that the host has lowered.
    pub(crate) fn check_rules(&self, rules: &Rules) -> Result<(), Refusal> {
        if rules.max_power() > self.max_power {
            return Err(Code::BadRules.because(format!("on this server, power is at most {}", self.max_power)));
        }
        if rules.max_plies() > self.max_plies {
            let most = self.max_plies;
            return Err(Code::BadRules.because(format!("on this server, rounds × (blocks + 1) is at most {most}")));
        }
        Ok(())
    }

    /// Drops the rates of those who have been quiet, so that memory follows the present.
    pub(crate) async fn forget_idle(self: Arc<Limits>) {
        loop {
            tokio::time::sleep(FORGET_INTERVAL).await;
            for rate in [
                &self.requests,
                &self.analyses,
                &self.given_plies,
                &self.saved_studies,
                &self.new_players,
                &self.sign_ins,
            ] {
                rate.forget_idle();
            }
            for rate in [&self.new_matches, &self.renames, &self.entries] {
                rate.forget_idle();
            }
        }
    }
}

/// What counts as one address: an IPv6 customer has a whole /64.
pub(crate) fn address_key(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

/// The most that there may be of something that is counted elsewhere.
pub(crate) struct Cap {
    most: usize,
    what: &'static str,
}

impl Cap {
    /// Whether there is space for one more.
    pub(crate) fn check(&self, present: usize) -> Result<(), Refusal> {
        if present < self.most {
            return Ok(());
        }
        Err(Code::LimitReached.because(format!("the limit of {} {} is reached", self.most, self.what)))
    }
}

/// A cap that does its own counting, for each key.
pub(crate) struct CountedCap<K> {
    cap: Cap,
    counts: Arc<Mutex<HashMap<K, usize>>>,
}

/// Counts until it is dropped.
pub(crate) struct Place<K: Eq + Hash> {
    key: K,
    counts: Arc<Mutex<HashMap<K, usize>>>,
}

impl<K: Copy + Eq + Hash> CountedCap<K> {
    fn new(cap: Cap) -> CountedCap<K> {
        CountedCap { cap, counts: Arc::default() }
    }

    pub(crate) fn enter(&self, key: K) -> Result<Place<K>, Refusal> {
        let mut counts = self.counts.lock();
        self.cap.check(counts.get(&key).copied().unwrap_or(0))?;
        *counts.entry(key).or_default() += 1;
        Ok(Place { key, counts: self.counts.clone() })
    }
}

impl<K: Eq + Hash> Drop for Place<K> {
    fn drop(&mut self) {
        let mut counts = self.counts.lock();
        let count = counts.get_mut(&self.key).expect("a place is counted");
        *count -= 1;
        if *count == 0 {
            counts.remove(&self.key);
        }
    }
}

/// A burst, and then so many a minute, for each key.
pub(crate) struct Rate<K: Clone + Eq + Hash> {
    limiter: Option<DefaultKeyedRateLimiter<K>>,
    what: &'static str,
}

impl<K: Clone + Eq + Hash> Rate<K> {
    fn new(limited: bool, burst: u32, per_minute: u32, what: &'static str) -> Rate<K> {
        let positive = |count| NonZeroU32::new(count).expect("a rate is not 0");
        let quota = Quota::per_minute(positive(per_minute)).allow_burst(positive(burst));
        Rate { limiter: limited.then(|| DefaultKeyedRateLimiter::keyed(quota)), what }
    }

    pub(crate) fn take(&self, key: K) -> Result<(), Refusal> {
        self.take_many(key, 1)
    }

    pub(crate) fn take_many(&self, key: K, count: u32) -> Result<(), Refusal> {
        let (Some(limiter), Some(count)) = (&self.limiter, NonZeroU32::new(count)) else { return Ok(()) };
        match limiter.check_key_n(&key, count) {
            Ok(Ok(())) => Ok(()),
            _ => Err(Code::RateLimited.because(format!("too many {}; try again shortly", self.what))),
        }
    }

    fn forget_idle(&self) {
        if let Some(limiter) = &self.limiter {
            limiter.retain_recent();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ipv6_customer_is_one_address() {
        let key = |text: &str| address_key(text.parse().unwrap());
        assert_eq!(key("2001:db8::1"), key("2001:db8::ffff:2"));
        assert_ne!(key("2001:db8::1"), key("2001:db8:0:1::1"));
        assert_eq!(key("::ffff:192.0.2.1"), key("192.0.2.1"));
    }
}
