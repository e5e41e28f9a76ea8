//! A linear support vector machine, one class against the rest.
//!
//! For each class it minimises ½‖w‖² + Σ weight · max(0, 1 − y w·x)², with a constant 1 added to x for the bias.
//! That is scikit-learn's `LinearSVC` with its defaults. The solver is dual coordinate descent with shrinking
//! (Hsieh et al., 2008).

use fastrand::Rng;
use rayon::prelude::*;
use session2vec_kernels::{add_scaled, dot};

pub use session2vec_search::margins;

/// Solving stops once no example's projected gradient is larger than this.
const TOLERANCE: f32 = 0.02;
/// It also stops, short of that, once all classes together have looked at this many examples. Only hundreds of
/// classes with tens of thousands of examples get there.
const MOST_VISITS: usize = 100_000_000;
const MOST_PASSES: usize = 1000;
/// One pass in this many looks at every example. The others look only at those inside the margin.
const FULL_PASS_EVERY: usize = 8;

/// A vector and its class.
#[derive(Clone, Copy, Debug)]
pub struct Example<'a> {
    /// Usually of unit length.
    pub vector: &'a [f32],
    /// Counted from 0.
    pub class: u32,
    /// The cost of getting it wrong: C.
    pub weight: f32,
}

/// For each class in turn, `dim` weights and a bias. They do not depend on the number of threads.
pub fn fit(examples: &[Example<'_>], classes: u32, dim: usize) -> Vec<f32> {
    let squares: Vec<f32> = examples.iter().map(|example| dot(example.vector, example.vector) + 1.0).collect();
    let visits = MOST_VISITS / classes.max(1) as usize;
    (0..classes).into_par_iter().flat_map_iter(|class| separate(examples, &squares, class, dim, visits)).collect()
}

fn separate(examples: &[Example<'_>], squares: &[f32], class: u32, dim: usize, mut visits: usize) -> Vec<f32> {
    let mut plane = vec![0.0; dim];
    let mut bias = 0.0;
    let mut alphas = vec![0.0_f32; examples.len()];
    let mut active: Vec<usize> = (0..examples.len()).collect();
    let mut rng = Rng::with_seed(class.into());
    for pass in 1..=MOST_PASSES {
        visits = visits.saturating_sub(active.len());
        let sees_all = active.len() == examples.len();
        let mut worst = 0.0_f32;
        rng.shuffle(&mut active);
        active.retain(|&at| {
            let Example { vector, class: own, weight } = examples[at];
            let alpha = &mut alphas[at];
            let side = if own == class { 1.0 } else { -1.0 };
            let ridge = 0.5 / weight;
            let gradient = side * (dot(&plane, vector) + bias) - 1.0 + ridge * *alpha;
            if *alpha == 0.0 && gradient >= 0.0 {
                return false;
            }
            let change = (-gradient / (squares[at] + ridge)).max(-*alpha);
            *alpha += change;
            add_scaled(&mut plane, vector, side * change);
            bias += side * change;
            worst = worst.max(gradient.abs());
            true
        });
        if worst < TOLERANCE || pass % FULL_PASS_EVERY == 0 {
            // Stopping only here lets the examples that the last full pass found settle first.
            if visits == 0 || (sees_all && worst < TOLERANCE) {
                break;
            }
            active = (0..examples.len()).collect();
        }
    }
    plane.push(bias);
    plane
}

#[cfg(test)]
mod tests {
    use super::*;

    /// With x = ±1 on either side, the loss is ½w² + 2(1 − w)², which is least at w = 0.8.
    #[test]
    fn the_plane_equals_a_case_worked_on_paper() {
        let examples = [(&[1.0], 0), (&[-1.0], 1)].map(|(vector, class)| Example { vector, class, weight: 1.0 });
        let found: Vec<f32> = margins(&fit(&examples, 2, 1), &[1.0]).collect();
        assert!((found[0] - 0.8).abs() < 0.02 && (found[1] + 0.8).abs() < 0.02, "{found:?}");
    }

    #[test]
    fn no_nearby_plane_has_a_lower_loss() {
        const DIM: usize = 6;
        let mut rng = Rng::with_seed(1);
        let vectors: Vec<f32> = (0..300 * DIM).map(|_| rng.f32() - 0.3).collect();
        let example = |vector: &'_ [f32]| u32::from(vector[0] + 0.3 * rng.f32() > 0.4) + u32::from(vector[1] > 0.5);
        let classes: Vec<u32> = vectors.chunks(DIM).map(example).collect();
        let example = |(vector, class)| Example { vector, class, weight: 0.2 + 2.0 * rng.f32() };
        let examples: Vec<_> = vectors.chunks(DIM).zip(classes).map(example).collect();
        for (class, plane) in (0..).zip(fit(&examples, 3, DIM).chunks(DIM + 1)) {
            let loss = |plane: &[f32]| {
                let cost = |example: &Example<'_>| {
                    let side = if example.class == class { 1.0 } else { -1.0 };
                    example.weight * (1.0 - side * margins(plane, example.vector).sum::<f32>()).max(0.0).powi(2)
                };
                0.5 * dot(plane, plane) + examples.iter().map(cost).sum::<f32>()
            };
            for _ in 0..200 {
                let moved: Vec<f32> = plane.iter().map(|value| value + 0.2 * (rng.f32() - 0.5)).collect();
                assert!(loss(&moved) > loss(plane) * 0.9999);
            }
        }
    }
}
