//! The loss of a run so far.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};
use session2vec_data::{Error, Result};

/// Loss, summed in `f64` so that it does not stall on a long run.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Loss {
    /// The sum over the examples.
    pub loss: f64,
    /// How many there were.
    pub examples: u64,
}

impl Loss {
    /// That of one example.
    #[inline]
    pub fn of(loss: f64) -> Self {
        Loss { loss, examples: 1 }
    }

    /// Rounded to a multiple of 2⁻¹⁰. Sums of those are exact, so they do not depend on where a run paused.
    pub fn rounded(self) -> Self {
        Loss { loss: (self.loss * 1024.0).round() / 1024.0, ..self }
    }

    /// The mean loss of an example, unless training has diverged.
    pub fn mean(self) -> Result<f64> {
        Some(self.loss / self.examples.max(1) as f64).filter(|mean| mean.is_finite()).ok_or(Error::Diverged)
    }
}

impl AddAssign for Loss {
    #[inline]
    fn add_assign(&mut self, other: Loss) {
        self.loss += other.loss;
        self.examples += other.examples;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_sum_still_moves() {
        let mut total = Loss::of(2_f64.powi(27));
        total += Loss::of(0.5);
        assert_eq!(total.mean().unwrap(), 2_f64.powi(26) + 0.25);
    }
}
