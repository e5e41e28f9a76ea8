//! Whether a count is more than chance would give, among many such counts.

use statrs::function::beta::checked_beta_reg;

/// The chance of at least `successes` in `trials`, where each has this `chance`.
pub fn binomial_tail(successes: u64, trials: u64, chance: f64) -> f64 {
    let failures = trials.saturating_sub(successes);
    // It refuses 0 successes, which are certain.
    checked_beta_reg(successes as f64, failures as f64 + 1.0, chance).unwrap_or(1.0)
}

/// The largest p-value that is a discovery, if at most the share `false_rate` of discoveries may be false (Benjamini
/// and Hochberg, 1995). `p_values` are the smallest of `tests` in all. It is negative if there is no discovery.
pub fn discovery_threshold(mut p_values: Vec<f64>, tests: usize, false_rate: f64) -> f64 {
    p_values.sort_unstable_by(f64::total_cmp);
    let passes = |&(rank, p): &(usize, f64)| p <= false_rate * (rank + 1) as f64 / tests as f64;
    p_values.into_iter().enumerate().rfind(passes).map_or(-1.0, |(_, p)| p)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tails_equal_cases_worked_on_paper() {
        // Eight heads or more in ten throws are 45 + 10 + 1 of the 1,024 ways.
        for (successes, trials, chance, tail) in
            [(8, 10, 0.5, 56.0 / 1024.0), (2, 2, 0.1, 0.01), (0, 5, 0.3, 1.0), (1, 5, 0.0, 0.0), (5, 5, 1.0, 1.0)]
        {
            assert!((binomial_tail(successes, trials, chance) - tail).abs() < 1e-9, "{successes} of {trials}");
        }
        assert!(binomial_tail(3_010_000, 10_000_000, 0.3) < 1e-10);
    }

    #[test]
    fn a_discovery_carries_those_before_it_and_more_tests_need_more_evidence() {
        let p_values = vec![0.5, 0.029, 0.025, 0.001];
        assert_eq!([5, 10, 100].map(|tests| discovery_threshold(p_values.clone(), tests, 0.05)), [0.029, 0.001, -1.0]);
    }
}
