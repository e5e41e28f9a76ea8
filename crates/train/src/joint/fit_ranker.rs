//! Fits the linear ranker by Newton's method, to ListNet's loss (Cao et al., 2007) with an L2 penalty.
//!
//! loss = −Σ weight · share · ln softmax(scores) + λ/2 · |weights − prior|². The penalty is centred on the prior, so a
//! feature that the validation split says little about keeps its prior weight.

use rayon::prelude::*;
use session2vec_data::Kind;
use session2vec_kernels::{View, add_scaled, multiply, softmax};
use session2vec_search::Part;
use session2vec_search::joint::{Feature, Features, LinearRanker};
use strum::{EnumCount, VariantArray};

const N: usize = Feature::COUNT;
/// λ, in cases, and the same for a feature whose prior is weak.
const L2_PENALTY: f64 = 1.0;
const WEAK_L2_PENALTY: f64 = 0.05;
const NEWTON_STEPS: usize = 12;
/// Cases to a piece of parallel work. Pieces are summed in order, so threads do not change the result.
const PIECE: usize = 64;

/// The candidates of one case.
#[derive(Clone, Debug)]
pub(crate) struct RankingExample<'a> {
    pub features: &'a [Features],
    /// Each candidate's share of the gain, adding up to 1.
    pub shares: Vec<f32>,
    pub weight: f32,
}

/// The loss at some weights, with its gradient and Hessian.
struct Quadratic {
    loss: f64,
    gradient: [f64; N],
    hessian: Vec<f64>,
}

pub(crate) fn fit_ranker(examples: &[&RankingExample<'_>], start: LinearRanker, kind: Kind) -> LinearRanker {
    let mut ranker = start;
    let mut here = Quadratic::at(examples, ranker);
    let mut reach = 1.0;
    for _ in 0..NEWTON_STEPS {
        let step = here.newton_step(ranker, kind);
        let moved = LinearRanker(std::array::from_fn(|at| ranker.0[at] + (reach * step[at]) as f32));
        let there = Quadratic::at(examples, moved);
        if there.loss < here.loss {
            let has_settled = there.loss > here.loss * 0.9995;
            ranker = moved;
            here = there;
            reach = 1.0;
            if has_settled {
                break;
            }
        } else {
            reach /= 3.0;
        }
    }
    ranker
}

fn floor(feature: Feature, kind: Kind) -> f32 {
    match feature {
        // It is what gets clicked that turns with taste, not how people rewrite.
        Feature::OwnRecentIfSure if kind == Kind::Query => 0.0,
        // Queries are trained less sharply than documents, so their cosines lie further apart.
        Feature::NeedIfPlausible if kind == Kind::Query => 6.0,
        _ => feature.lowest_weight(),
    }
}

/// Whether the cases say that a query's own clicks mislead, so that only the floors keep those from counting against
/// a document. The other weights and the trees would then learn to put what nobody chose first.
pub(crate) fn has_taste_turned(ranker: LinearRanker, kind: Kind) -> bool {
    let own = [Feature::OwnShare, Feature::OwnLogShare, Feature::OwnRecentIfSure];
    kind == Kind::Doc && own.into_iter().all(|feature| ranker.0[feature as usize] <= floor(feature, kind) + 1e-3)
}

/// The ranker for such a log. It keeps the prior, except that clicks count only as far as the `fitted` one found that
/// they still do, and never against a document. Where taste keeps turning, that favours what is rising.
pub(crate) fn after_turn(fitted: LinearRanker) -> LinearRanker {
    let mut ranker = LinearRanker::prior();
    for &feature in Feature::VARIANTS.iter().filter(|it| matches!(it.part(), Part::Clicks | Part::Popularity)) {
        ranker.0[feature as usize] = fitted.0[feature as usize].max(0.0);
    }
    ranker
}

impl Quadratic {
    fn at(examples: &[&RankingExample<'_>], ranker: LinearRanker) -> Self {
        let mut total = Quadratic::of_piece(&[], ranker);
        for piece in examples.par_chunks(PIECE).map(|piece| Quadratic::of_piece(piece, ranker)).collect::<Vec<_>>() {
            total.loss += piece.loss;
            total.gradient.iter_mut().zip(piece.gradient).for_each(|(sum, part)| *sum += part);
            total.hessian.iter_mut().zip(piece.hessian).for_each(|(sum, part)| *sum += part);
        }
        for (at, feature) in Feature::VARIANTS.iter().enumerate() {
            let distance = f64::from(ranker.0[at] - feature.prior_weight());
            let penalty = if feature.has_weak_prior() { WEAK_L2_PENALTY } else { L2_PENALTY };
            total.loss += penalty * distance * distance / 2.0;
            total.gradient[at] += penalty * distance;
            total.hessian[at * N + at] += penalty;
        }
        total
    }

    fn of_piece(examples: &[&RankingExample<'_>], ranker: LinearRanker) -> Self {
        let mut loss = 0.0;
        let mut gradient = [0.0; N];
        let mut deviations = Vec::new();
        for example in examples {
            let mut chances: Vec<f32> = example.features.iter().map(|features| ranker.score(features)).collect();
            softmax(&mut chances);
            let mut mean = [0.0; N];
            example
                .features
                .iter()
                .zip(&chances)
                .for_each(|(features, &chance)| add_scaled(&mut mean, &features.0, chance));
            for ((features, chance), &share) in example.features.iter().zip(chances).zip(&example.shares) {
                let deviation: [f32; N] = std::array::from_fn(|at| features.0[at] - mean[at]);
                if share > 0.0 {
                    loss -= f64::from(example.weight * share * chance.ln());
                    add_scaled(&mut gradient, &deviation, -example.weight * share);
                }
                let spread = (example.weight * chance).sqrt();
                deviations.extend(deviation.map(|value| value * spread));
            }
        }
        let mut hessian = vec![0.0; N * N];
        multiply(&mut hessian, View::new(&deviations, N).transposed(), View::new(&deviations, N), 1.0);
        Quadratic { loss, gradient: gradient.map(f64::from), hessian: hessian.into_iter().map(f64::from).collect() }
    }

    /// The step to the bottom of the local quadratic that keeps each weight above its floor, by coordinate descent.
    fn newton_step(&self, ranker: LinearRanker, kind: Kind) -> [f64; N] {
        let mut step = [0.0; N];
        for _ in 0..2000 {
            for (at, row) in self.hessian.chunks(N).enumerate() {
                let slope = self.gradient[at] + row.iter().zip(&step).map(|(curve, step)| curve * step).sum::<f64>();
                step[at] =
                    (step[at] - slope / row[at]).max(f64::from(floor(Feature::VARIANTS[at], kind) - ranker.0[at]));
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
            let mut features = Features::default();
            [features[Feature::Cosine], features[Feature::Length], features[Feature::Profile]] =
                [rng.f32(), rng.f32(), rng.f32()];
            features
        };
        let lists: Vec<[Features; 6]> = (0..400).map(|_| std::array::from_fn(&mut candidate)).collect();
        let truth = |features: &Features| 3.0 * features[Feature::Cosine] - 2.0 * features[Feature::Length];
        let example = |features| {
            let mut shares: Vec<f32> = <[Features]>::iter(features).map(truth).collect();
            softmax(&mut shares);
            RankingExample { features, shares, weight: 50.0 }
        };
        let examples: Vec<RankingExample<'_>> = lists.iter().map(|list| example(&list[..])).collect();
        let ranker = Features(fit_ranker(&examples.iter().collect::<Vec<_>>(), LinearRanker::prior(), Kind::Doc).0);
        assert!(
            (ranker[Feature::Cosine] - 3.0).abs() < 0.2 && (ranker[Feature::Length] + 2.0).abs() < 0.2,
            "{ranker:?}"
        );
        assert_eq!(ranker[Feature::Profile], Feature::Profile.lowest_weight());
        assert_eq!(ranker[Feature::OwnShare], Feature::OwnShare.prior_weight());
    }

    #[test]
    fn no_choices_make_nearness_or_clicks_count_against_an_item() {
        use Feature::*;
        let nearness = [Cosine, CosineIfKnown, CosineGap, Feedback, SoftCoverage];
        for feature in
            nearness.into_iter().chain([OwnShare, OwnLogShare, OwnRecentIfSure, Popularity, PopularityIfSure])
        {
            let mut features = [Features::default(); 2];
            features[0][feature] = 1.0;
            let passed_over = RankingExample { features: &features, shares: vec![0.0, 1.0], weight: 1000.0 };
            let floor = if feature == OwnRecentIfSure { 2.0 } else { 0.0 };
            assert_eq!(
                fit_ranker(&[&passed_over], LinearRanker::prior(), Kind::Doc).score(&features[0]),
                floor,
                "{feature:?}"
            );
        }
    }
}
