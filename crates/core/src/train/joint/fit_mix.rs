//! Chooses the mix: a softmax over each case's candidates, fitted by Newton's method.
//!
//! The weights are pulled towards the usual ones, so a signal that the cases say little about keeps its usual weight.

use rayon::prelude::*;
use session2vec_kernels::{View, add_scaled, multiply, softmax};
use strum::{EnumCount, VariantArray};

use crate::rank::{Mix, Signal, Signals};

const N: usize = Signal::COUNT;
/// The strength of that pull, in cases.
const PULL: f64 = 0.6;
const NEWTON_STEPS: usize = 12;
/// Cases to a piece of parallel work. Pieces are summed in order, so threads do not change the result.
const PIECE: usize = 64;

/// The candidates of one case.
#[derive(Clone, Debug)]
pub(crate) struct Choice<'a> {
    pub signals: &'a [Signals],
    /// Each candidate's share of the gain, adding up to 1.
    pub shares: Vec<f32>,
    pub weight: f32,
}

/// The loss at a mix, with its gradient and Hessian.
struct Local {
    loss: f64,
    gradient: [f64; N],
    hessian: Vec<f64>,
}

pub(crate) fn fit_mix(choices: &[&Choice<'_>], start: Mix) -> Mix {
    let (mut mix, mut here) = (start, Local::at(choices, start));
    let mut reach = 1.0;
    for _ in 0..NEWTON_STEPS {
        let step = here.newton_step(mix);
        let moved = Mix(std::array::from_fn(|at| mix.0[at] + (reach * step[at]) as f32));
        let there = Local::at(choices, moved);
        if there.loss < here.loss {
            let has_settled = there.loss > here.loss * 0.9995;
            (mix, here, reach) = (moved, there, 1.0);
            if has_settled {
                break;
            }
        } else {
            reach /= 3.0;
        }
    }
    mix
}

impl Local {
    fn at(choices: &[&Choice<'_>], mix: Mix) -> Self {
        let mut total = Local::of_piece(&[], mix);
        for piece in choices.par_chunks(PIECE).map(|piece| Local::of_piece(piece, mix)).collect::<Vec<_>>() {
            total.loss += piece.loss;
            total.gradient.iter_mut().zip(piece.gradient).for_each(|(sum, part)| *sum += part);
            total.hessian.iter_mut().zip(piece.hessian).for_each(|(sum, part)| *sum += part);
        }
        for (at, signal) in Signal::VARIANTS.iter().enumerate() {
            let distance = f64::from(mix.0[at] - signal.usual_weight());
            total.loss += PULL * distance * distance / 2.0;
            total.gradient[at] += PULL * distance;
            total.hessian[at * N + at] += PULL;
        }
        total
    }

    fn of_piece(choices: &[&Choice<'_>], mix: Mix) -> Self {
        let (mut loss, mut gradient, mut deviations) = (0.0, [0.0; N], Vec::new());
        for choice in choices {
            let mut chances: Vec<f32> = choice.signals.iter().map(|signals| mix.score(signals)).collect();
            softmax(&mut chances);
            let mut mean = [0.0; N];
            choice
                .signals
                .iter()
                .zip(&chances)
                .for_each(|(signals, &chance)| add_scaled(&mut mean, &signals.0, chance));
            for ((signals, chance), &share) in choice.signals.iter().zip(chances).zip(&choice.shares) {
                let deviation: [f32; N] = std::array::from_fn(|at| signals.0[at] - mean[at]);
                if share > 0.0 {
                    loss -= f64::from(choice.weight * share * chance.ln());
                    add_scaled(&mut gradient, &deviation, -choice.weight * share);
                }
                let spread = (choice.weight * chance).sqrt();
                deviations.extend(deviation.map(|value| value * spread));
            }
        }
        let mut hessian = vec![0.0; N * N];
        multiply(&mut hessian, View::new(&deviations, N).transposed(), View::new(&deviations, N), 1.0);
        Local { loss, gradient: gradient.map(f64::from), hessian: hessian.into_iter().map(f64::from).collect() }
    }

    /// The step to the bottom of the local quadratic that keeps each weight above its floor, by coordinate descent.
    fn newton_step(&self, mix: Mix) -> [f64; N] {
        let mut step = [0.0; N];
        for _ in 0..2000 {
            for (at, row) in self.hessian.chunks(N).enumerate() {
                let slope = self.gradient[at] + row.iter().zip(&step).map(|(curve, step)| curve * step).sum::<f64>();
                step[at] = (step[at] - slope / row[at]).max(f64::from(Signal::VARIANTS[at].least_weight() - mix.0[at]));
            }
        }
        step
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fit_finds_the_weights_behind_the_choices_and_keeps_the_rest() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut candidate = |_| {
            let mut signals = Signals::default();
            [signals[Signal::Cosine], signals[Signal::Length], signals[Signal::Profile]] =
                [rng.f32(), rng.f32(), rng.f32()];
            signals
        };
        let lists: Vec<[Signals; 6]> = (0..400).map(|_| std::array::from_fn(&mut candidate)).collect();
        let truth = |signals: &Signals| 3.0 * signals[Signal::Cosine] - 2.0 * signals[Signal::Length];
        let choice = |signals| {
            let mut shares: Vec<f32> = <[Signals]>::iter(signals).map(truth).collect();
            softmax(&mut shares);
            Choice { signals, shares, weight: 50.0 }
        };
        let choices: Vec<Choice<'_>> = lists.iter().map(|list| choice(&list[..])).collect();
        let mix = Signals(fit_mix(&choices.iter().collect::<Vec<_>>(), Mix::default()).0);
        assert!((mix[Signal::Cosine] - 3.0).abs() < 0.2 && (mix[Signal::Length] + 2.0).abs() < 0.2, "{mix:?}");
        assert_eq!(mix[Signal::Profile], Signal::Profile.least_weight());
        assert_eq!(mix[Signal::OwnShare], Signal::OwnShare.usual_weight());
    }

    #[test]
    fn no_choices_make_nearness_or_clicks_count_against_an_item() {
        use Signal::*;
        let nearness = [Cosine, CosineIfKnown, CosineGap, Feedback, SoftCoverage];
        for signal in nearness.into_iter().chain([OwnShare, OwnLogShare, OwnRecentIfSure, Popularity, PopularityIfSure])
        {
            let mut signals = [Signals::default(); 2];
            signals[0][signal] = 1.0;
            let passed_over = Choice { signals: &signals, shares: vec![0.0, 1.0], weight: 1000.0 };
            assert_eq!(fit_mix(&[&passed_over], Mix::default()).score(&signals[0]), 0.0, "{signal:?}");
        }
    }
}
