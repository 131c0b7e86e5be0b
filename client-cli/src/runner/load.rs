//! Whether a runner has room for another match.

use super::Runner;

/// What a runner has on its hands.
#[derive(Clone, Copy, Default)]
pub(super) struct Load {
    /// Its unfinished matches, with those that it has only asked for.
    pub(super) matches: usize,
    /// How many of them are seeks that nobody has taken.
    pub(super) seeks: usize,
    /// How many of them are asleep.
    pub(super) asleep: usize,
    /// How many of those have the clock that it asks for. Asking again would only add to them.
    pub(super) asleep_by_choice: usize,
    /// How many more may end with a winner.
    pub(super) left: usize,
}

impl Load {
    /// How many challenges it could take, if it withdrew its seeks for them.
    pub(super) fn room_for_challenges(self, runner: &Runner) -> usize {
        let taken = self.matches.saturating_sub(self.seeks);
        let awake = taken.saturating_sub(self.asleep);
        runner.capacity.saturating_sub(awake).min(self.left.saturating_sub(taken))
    }

    /// How many more matches it should ask for.
    pub(super) fn room_for_requests(self, runner: &Runner) -> usize {
        let counted = self.awake() + self.asleep_by_choice;
        runner.wanted.saturating_sub(counted).min(self.left.saturating_sub(self.matches))
    }

    /// Whether it would be past a limit with `more` matches, once all its seeks were taken.
    pub(super) fn is_over_with(self, more: usize, runner: &Runner) -> bool {
        self.awake() + more > runner.most_at_once() || self.matches + more > self.left
    }

    pub(super) fn awake(self) -> usize {
        self.matches.saturating_sub(self.asleep)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sleeping_matches_take_no_room_but_count_towards_the_games() {
        let runner = Runner::default();
        let full = Load { matches: 8, left: usize::MAX, ..Load::default() };
        let room = |load: Load| (load.room_for_challenges(&runner), load.room_for_requests(&runner));
        assert_eq!(room(full), (0, 0));
        assert_eq!(room(Load { asleep: 8, ..full }), (8, 1));
        assert_eq!(room(Load { asleep: 8, asleep_by_choice: 1, ..full }), (8, 0));
        assert_eq!(room(Load { asleep: 8, left: 8, ..full }), (0, 0));
    }

    #[test]
    fn a_seek_makes_way_for_a_challenge_only_at_a_limit() {
        let seeking = Load { matches: 1, seeks: 1, left: usize::MAX, ..Load::default() };
        let single = Runner { capacity: 1, ..Runner::default() };
        assert!(!seeking.is_over_with(1, &Runner::default()));
        assert!(seeking.is_over_with(1, &single) && seeking.room_for_challenges(&single) == 1);
        assert!(Load { left: 1, ..seeking }.is_over_with(1, &Runner::default()));
    }
}
