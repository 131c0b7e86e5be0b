//! The Bradley–Terry model: of two players, the odds that one wins are `e` to the difference of their strengths.
//!
//! The fit is the most probable set of strengths under a normal prior, which keeps an unbeaten player's finite.
//! The prior is a little wider than the field: a fixed one would stretch a close field, and squeeze a wide one.
//! Newton's method finds it, and the curvature there gives the intervals.

use std::f64::consts::LN_10;

use angel_protocol::api::Estimate;

use super::cholesky::Cholesky;

/// On the Elo scale, 400 points are odds of ten to one.
const POINTS_PER_STRENGTH: f64 = 400.0 / LN_10;
/// The mean rating of the reference players.
const CENTRE: f64 = 1500.0;
/// The prior's standard deviation is the hypotenuse of this, and of so many times the field's. Both were chosen by
/// simulation, for the intervals to hold in close fields and in wide ones.
const LEAST_PRIOR: f64 = 150.0 / POINTS_PER_STRENGTH;
const PRIOR_PER_SPREAD: f64 = 1.35;
/// The standard deviations to each side that make a 95% interval.
const REACH: f64 = 1.96;
/// For this likelihood, a step that moves no strength further is certain to improve the fit.
const MAX_STEP: f64 = 0.75;
const LAST_STEP: f64 = 0.02 / POINTS_PER_STRENGTH;
const MAX_STEPS: usize = 200;

/// All results between two players, who are given by their indices.
pub(super) struct Meeting {
    pub(super) one: usize,
    pub(super) other: usize,
    /// The first one's: 1 for a win, and ½ for a draw.
    pub(super) points: f64,
    pub(super) results: f64,
}

/// Each player's rating, relative to the mean of the `reference` players. There is one of `guesses` for each player,
/// and good ones only save time.
pub(super) fn fit(guesses: &[i32], meetings: &[Meeting], reference: &[usize]) -> Vec<Estimate> {
    let guesses: Vec<f64> = guesses.iter().map(|&guess| f64::from(guess) / POINTS_PER_STRENGTH).collect();
    let mean_guess = guesses.iter().sum::<f64>() / guesses.len() as f64;
    let mut strengths: Vec<f64> = guesses.iter().map(|guess| guess - mean_guess).collect();
    let curvature = climb(&mut strengths, meetings);

    let mut weights = vec![0.0; strengths.len()];
    for &player in reference {
        weights[player] = 1.0 / reference.len() as f64;
    }
    let mean: f64 = weights.iter().zip(&strengths).map(|(weight, strength)| weight * strength).sum();
    let variances = curvature.variances_from(weights);
    let estimate = |(strength, variance): (f64, f64)| {
        let rating = CENTRE + (strength - mean) * POINTS_PER_STRENGTH;
        let reach = REACH * variance.sqrt() * POINTS_PER_STRENGTH;
        Estimate::new(rating.round() as i32, (rating - reach).round() as i32, (rating + reach).round() as i32)
    };
    strengths.into_iter().zip(variances).map(estimate).collect()
}

/// Moves the strengths to the top of the log-probability, and returns the curvature there.
fn climb(strengths: &mut [f64], meetings: &[Meeting]) -> Cholesky {
    let mut steps = 0;
    loop {
        let (slope, curvature) = derivatives(strengths, meetings);
        let step = curvature.solve(slope);
        let longest = step.iter().fold(0.0, |longest, part| part.abs().max(longest));
        let damping = (MAX_STEP / longest).min(1.0);
        for (strength, part) in strengths.iter_mut().zip(step) {
            *strength += damping * part;
        }
        steps += 1;
        if longest < LAST_STEP || steps == MAX_STEPS {
            return curvature;
        }
    }
}

/// The gradient of the log-probability, and its Hessian with the sign reversed.
fn derivatives(strengths: &[f64], meetings: &[Meeting]) -> (Vec<f64>, Cholesky) {
    let spread = (strengths.iter().map(|strength| strength * strength).sum::<f64>() / strengths.len() as f64).sqrt();
    let prior_precision = LEAST_PRIOR.hypot(PRIOR_PER_SPREAD * spread).powi(-2);
    let mut slope: Vec<f64> = strengths.iter().map(|strength| -strength * prior_precision).collect();
    let mut curvature: Vec<Vec<f64>> = (1..=strengths.len()).map(|length| vec![0.0; length]).collect();
    for (player, row) in curvature.iter_mut().enumerate() {
        row[player] = prior_precision;
    }
    for &Meeting { one, other, points, results } in meetings {
        let chance = 1.0 / (1.0 + (strengths[other] - strengths[one]).exp());
        let surprise = points - results * chance;
        slope[one] += surprise;
        slope[other] -= surprise;
        let information = results * chance * (1.0 - chance);
        curvature[one][one] += information;
        curvature[other][other] += information;
        curvature[one.max(other)][one.min(other)] -= information;
    }
    (slope, Cholesky::of(curvature))
}
