use angel_protocol::{BySide, Clock, Rules, Side};

use super::*;
use crate::bus::{Bus, Outbox};

fn player() -> Player {
    Player::new(Uuid::new_v4(), "someone", false)
}

fn device() -> DeviceId {
    DeviceId::of(&[0; 32])
}

fn online(registry: &Registry, bus: &Bus) -> Uuid {
    let player = player();
    assert!(registry.sign_in(bus.connect(Outbox::default()), device(), &player, registry.revision(), drop).is_some());
    player.id
}

fn offer_of(creator: Uuid, number: Option<i64>, expects_creator: bool) -> Listing {
    let offer = Offer { creator, side: Side::Devil, rules: Rules::default(), clock: Clock::default(), expects_creator };
    Listing {
        id: Uuid::new_v4(),
        node: 0,
        number,
        seated: BySide { angel: Some(creator), devil: None },
        creator: Some(creator),
        invited: None,
        rematch_of: None,
        house: false,
        contest: None,
        slow: false,
        paused: false,
        offer: Some(Box::new(offer)),
    }
}

fn seek(registry: &Registry, seeker: Uuid) -> Pairing<()> {
    let wish = Wish { seeker, key: None, side: None, rules: Rules::default(), clock: Clock::default() };
    registry.claim_or_offer(&wish, offer_of(seeker, None, false), |_| Ok(())).unwrap()
}

#[test]
fn seeks_on_many_threads_all_pair_up() {
    let (registry, bus) = (Registry::new(Arc::default()), Bus::default());
    let seek_often = || (0..200).filter(|_| seek(&registry, online(&registry, &bus)) == Pairing::Offered(())).count();
    let offered: usize = std::thread::scope(|scope| {
        let threads = [(); 4].map(|()| scope.spawn(seek_often));
        threads.into_iter().map(|thread| thread.join().unwrap()).sum()
    });
    assert_eq!(offered, 400);
}

#[test]
fn a_seek_prefers_a_maker_who_is_here_to_one_who_is_expected_and_passes_one_who_left() {
    let (registry, bus) = (Registry::new(Arc::default()), Bus::default());
    let left = offer_of(player().id, Some(1), false);
    let expected = offer_of(player().id, Some(2), true);
    let here = offer_of(online(&registry, &bus), Some(3), false);
    for listing in [&left, &expected, &here] {
        registry.list(listing.clone());
    }
    assert_eq!(seek(&registry, player().id), Pairing::Claimed(here.id));
    assert_eq!(seek(&registry, player().id), Pairing::Claimed(expected.id));
    assert_eq!(seek(&registry, player().id), Pairing::Offered(()));
}

#[test]
fn a_player_who_was_banned_while_being_read_does_not_get_in() {
    let (registry, bus, ada) = (Registry::new(Arc::default()), Bus::default(), player());
    let before_reading = registry.revision();
    registry.revoke(ada.id, Closing::Banned);
    assert!(
        registry
            .sign_in(bus.connect(Outbox::default()), device(), &ada, before_reading, |_| panic!("she is welcomed"))
            .is_none()
    );
    assert!(!registry.is_online(ada.id));
}

#[test]
fn a_join_that_is_under_way_counts_as_a_match() {
    let (registry, ada) = (Registry::new(Arc::default()), player().id);
    let only_one = |present| if present == 0 { Ok(()) } else { Err(angel_protocol::Code::LimitReached.because("")) };
    let first = registry.reserve_seat(ada, only_one).unwrap();
    assert!(registry.reserve_seat(ada, only_one).is_err());
    drop(first);
    assert!(registry.reserve_seat(ada, only_one).is_ok());
}

#[test]
fn a_player_who_is_locked_out_is_waited_for_once_from_when_it_is_first_needed() {
    let (registry, bus) = (Registry::new(Arc::default()), Bus::default());
    let (ada, bob) = (online(&registry, &bus), online(&registry, &bus));
    registry.lock_out_all();
    let newcomer = online(&registry, &bus);
    let start = Instant::now();
    let waits = |player, seconds| registry.wait_if_locked_out(player, start + std::time::Duration::from_secs(seconds));
    assert!(!waits(newcomer, 0));
    assert_eq!([1000, 1299, 1300, 2000].map(|seconds| waits(ada, seconds)), [true, true, false, false]);
    assert!(waits(bob, 2000));
    registry.end_lockout();
    assert!(!waits(bob, 2000));
}
