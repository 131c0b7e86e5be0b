//! Who meets whom in a Swiss round. No two entrants meet twice, and nobody has a second bye while another has none.
//!
//! A round is a perfect matching among those who have not met. In a small field one round's matching can leave none for
//! a later round, so the draw looks ahead. That is hard to do exactly, and is done by playing the rounds out at random.

use std::collections::{HashMap, HashSet};

use angel_bots::draw::{self, Pair};
use angel_protocol::api::{Contest, Pairing};
use petgraph::algo::maximum_matching;
use petgraph::graph::UnGraph;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;

/// How often the rounds are played out before they are taken to be impossible.
const TRIES: u32 = 40;

/// How many rounds a contest plans for, if it starts now. Too many are not cut, since latecomers may make them playable.
pub(super) fn rounds(contest: &Contest) -> u32 {
    let enough_for_one_winner = contest.entrants.len().next_power_of_two().ilog2();
    contest.info.rounds.unwrap_or(enough_for_one_winner)
}

/// The next round. There is none once the rounds are played, or if it would need a rematch.
///
/// The `absent` sit it out, which they would only hold up, unless it cannot be paired without them.
pub(super) fn next_round(contest: &Contest, absent: &HashSet<u32>) -> Vec<Pairing> {
    let pairs = Search::new(contest, absent).pair().or_else(|| Search::new(contest, &HashSet::new()).pair());
    draw::numbered(rounds_drawn(contest) + 1, pairs.unwrap_or_default())
}

/// How many rounds in all its present entrants can play, up to the planned number.
pub(super) fn playable_rounds(contest: &Contest) -> u32 {
    let mut search = Search::new(contest, &HashSet::new());
    rounds_drawn(contest) + search.plan(&[]).map_or(0, |plan| plan.rounds)
}

fn rounds_drawn(contest: &Contest) -> u32 {
    contest.pairings.last().map_or(0, |pairing| pairing.round)
}

/// The search for one round.
struct Search {
    /// Best first.
    field: Vec<u32>,
    past: Past,
    /// How many rounds it tries to make room for, this one included.
    wanted: u32,
    dice: Pcg64Mcg,
}

/// A way to pair a round.
struct Plan {
    pairs: Vec<Pair>,
    /// How many rounds it is known to leave room for, itself included.
    rounds: u32,
}

impl Search {
    fn new(contest: &Contest, absent: &HashSet<u32>) -> Search {
        let drawn = rounds_drawn(contest);
        let mut field = draw::field(contest, drawn + 1);
        field.retain(|entrant| !absent.contains(entrant));
        let mut past = Past { rounds: drawn, ..Past::default() };
        past.add(contest.pairings.iter().map(|pairing| (pairing.first, pairing.second)));
        let wanted = rounds(contest).saturating_sub(drawn).min(past.most_rounds(&field));
        Search { field, past, wanted, dice: Pcg64Mcg::seed_from_u64(draw::seed(&contest.info, drawn + 1, 0)) }
    }

    /// The lowest entrant rests, and from the top down each meets the next, as far as that costs no round.
    fn pair(mut self) -> Option<Vec<Pair>> {
        let mut plan = self.plan(&[])?;
        self.wanted = plan.rounds;
        let mut chosen = Vec::new();
        while chosen.len() < self.field.len().div_ceil(2) {
            // The plan holds one of the choices, so one is taken.
            for pair in self.choices(&chosen) {
                chosen.push(pair);
                if plan.pairs.contains(&pair) {
                    break;
                }
                if let Some(other) = self.plan(&chosen).filter(|other| other.rounds == self.wanted) {
                    plan = other;
                    break;
                }
                chosen.pop();
            }
        }
        Some(chosen)
    }

    /// What could be chosen next, best first.
    fn choices(&self, chosen: &[Pair]) -> Vec<Pair> {
        let unpaired = self.unpaired(chosen);
        if !unpaired.len().is_multiple_of(2) {
            return self.past.next_to_rest(&unpaired).into_iter().rev().map(|entrant| (entrant, None)).collect();
        }
        let (top, others) = (unpaired[0], &unpaired[1..]);
        others.iter().filter(|&&other| !self.past.have_met(top, other)).map(|&other| (top, Some(other))).collect()
    }

    fn unpaired(&self, chosen: &[Pair]) -> Vec<u32> {
        let paired: HashSet<u32> = chosen.iter().flat_map(|&(one, other)| [Some(one), other]).flatten().collect();
        self.field.iter().copied().filter(|entrant| !paired.contains(entrant)).collect()
    }

    /// The best way that it finds to complete the round.
    fn plan(&mut self, chosen: &[Pair]) -> Option<Plan> {
        if self.wanted == 0 {
            return None;
        }
        let unpaired = self.unpaired(chosen);
        let has_room = can_always_pair(self.field.len(), self.past.rounds + self.wanted - 1);
        if has_room && can_always_pair(unpaired.len(), self.past.rounds + 1) {
            // Whatever is chosen next leaves a way, so none has to be kept.
            return Some(Plan { pairs: Vec::new(), rounds: self.wanted });
        }
        let mut best: Option<Plan> = None;
        for _ in 0..TRIES {
            let pairs = [chosen, &self.past.any_pairs(&unpaired, &mut self.dice)?].concat();
            let rounds = if has_room { self.wanted } else { self.play_out(&pairs) };
            if rounds == self.wanted {
                return Some(Plan { pairs, rounds });
            }
            if best.as_ref().is_none_or(|best| rounds > best.rounds) {
                best = Some(Plan { pairs, rounds });
            }
        }
        best
    }

    /// How many of the wanted rounds it comes to, from this one on.
    fn play_out(&mut self, pairs: &[Pair]) -> u32 {
        let mut past = self.past.clone();
        past.add(pairs.iter().copied());
        let mut rounds = 1;
        while rounds < self.wanted
            && let Some(pairs) = past.any_pairs(&self.field, &mut self.dice)
        {
            past.add(pairs);
            rounds += 1;
        }
        rounds
    }
}

/// Whether any group of this size can be paired after so many rounds, whoever of it rests. By Dirac's theorem it can
/// while each has yet to meet half of it.
fn can_always_pair(size: usize, rounds: u32) -> bool {
    size / 2 > rounds as usize
}

#[derive(Clone, Default)]
struct Past {
    /// How many rounds have really been drawn.
    rounds: u32,
    met: HashSet<(u32, u32)>,
    byes: HashMap<u32, u32>,
}

impl Past {
    fn add(&mut self, pairs: impl IntoIterator<Item = Pair>) {
        for (one, other) in pairs {
            match other {
                Some(other) => self.met.extend([(one, other), (other, one)]),
                None => *self.byes.entry(one).or_default() += 1,
            }
        }
    }

    fn have_met(&self, one: u32, other: u32) -> bool {
        self.met.contains(&(one, other))
    }

    /// No more rounds than this can be made of the meetings that a group has yet to have.
    fn most_rounds(&self, group: &[u32]) -> u32 {
        let unmet = |(place, &one)| group[..place].iter().filter(|&&other| !self.have_met(one, other)).count();
        let meetings: usize = group.iter().enumerate().map(unmet).sum();
        meetings.checked_div(group.len() / 2).unwrap_or(0) as u32
    }

    /// Those of a group who have had the fewest byes.
    fn next_to_rest(&self, group: &[u32]) -> Vec<u32> {
        let byes = |entrant| self.byes.get(entrant).copied().unwrap_or(0);
        let fewest = group.iter().map(byes).min();
        group.iter().filter(|&entrant| Some(byes(entrant)) == fewest).copied().collect()
    }

    /// A random way to pair a whole group, if there is any. In each pair, the one who is earlier in the group is first.
    fn any_pairs(&self, group: &[u32], dice: &mut Pcg64Mcg) -> Option<Vec<Pair>> {
        // A node is a place in the group, and the one after them is the bye.
        let mut edges = Vec::new();
        for (place, &one) in group.iter().enumerate() {
            let unmet = (place + 1..group.len()).filter(|&later| !self.have_met(one, group[later]));
            edges.extend(unmet.map(|later| (place, later)));
        }
        if !group.len().is_multiple_of(2) {
            let may_rest = self.next_to_rest(group);
            edges.extend((0..group.len()).filter(|&it| may_rest.contains(&group[it])).map(|it| (it, group.len())));
        }
        edges.shuffle(dice);
        let graph = UnGraph::<(), (), usize>::from_edges(edges);
        let matching = maximum_matching(&graph);
        let pairs = matching.edges().map(|(a, b)| (group[a.min(b).index()], group.get(a.max(b).index()).copied()));
        (matching.len() == group.len().div_ceil(2)).then(|| pairs.collect())
    }
}
