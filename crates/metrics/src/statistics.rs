//! Means with their uncertainty, and the paired t-test.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

/// A mean over cases.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Estimate {
    /// The mean, each case by its weight.
    pub mean: f64,
    /// Half the width of its 95% confidence interval. `None` if there are too few cases to tell.
    pub margin: Option<f64>,
    /// How many cases there were.
    pub cases: usize,
    #[serde(skip)]
    standard_error: f64,
}

impl Estimate {
    /// From `(value, weight)`, or `None` if there are none. The cases, not their weights, are taken as independent.
    pub fn of(values: impl Iterator<Item = (f64, f64)> + Clone) -> Option<Self> {
        let cases = values.clone().count();
        let total = values.clone().map(|(_, weight)| weight).sum::<f64>();
        let mean = values.clone().map(|(value, weight)| value * weight).sum::<f64>() / total;
        let squares: f64 = values.map(|(value, weight)| (weight * (value - mean) / total).powi(2)).sum();
        let standard_error = (squares * cases as f64 / (cases as f64 - 1.0)).sqrt();
        let margin = student(cases).map(|student| student.inverse_cdf(0.975) * standard_error);
        (cases > 0).then_some(Estimate { mean, margin, cases, standard_error })
    }

    /// Whether the interval leaves out zero.
    pub fn is_clear(self) -> bool {
        self.margin.is_some_and(|margin| self.mean.abs() > margin)
    }
}

/// A two-sided paired t-test.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct TTest {
    /// The mean of the first score less the second.
    pub difference: f64,
    /// The statistic. It and `p` are `None` where the differences do not vary.
    pub t: Option<f64>,
    /// The chance of so large a difference between equal rankers.
    pub p: Option<f64>,
}

impl TTest {
    /// From each case's difference between two scores.
    pub fn of(differences: impl Iterator<Item = f64> + Clone) -> Self {
        let estimate = Estimate::of(differences.map(|difference| (difference, 1.0)));
        let t = estimate.map(|estimate| estimate.mean / estimate.standard_error).filter(|t| t.is_finite());
        let p = t.zip(estimate).and_then(|(t, estimate)| Some(2.0 * student(estimate.cases)?.sf(t.abs())));
        TTest { difference: estimate.map_or(0.0, |estimate| estimate.mean), t, p }
    }
}

fn student(cases: usize) -> Option<StudentsT> {
    StudentsT::new(0.0, 1.0, cases as f64 - 1.0).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The mean is 2 and the standard error 1/√3. Student's t for two degrees of freedom is 4.3027 at 97.5%.
    #[test]
    fn an_interval_equals_a_case_worked_on_paper() {
        let estimate = Estimate::of([(1.0, 5.0), (2.0, 5.0), (3.0, 5.0)].into_iter()).unwrap();
        assert!((estimate.mean - 2.0).abs() < 1e-12 && (estimate.margin.unwrap() - 4.3027 / 3_f64.sqrt()).abs() < 1e-3);
        assert!(!estimate.is_clear());
        assert_eq!(Estimate::of([(1.0, 1.0)].into_iter()).unwrap().margin, None);
        assert_eq!(TTest::of([0.0, 0.0].into_iter()).p, None);
    }
}
