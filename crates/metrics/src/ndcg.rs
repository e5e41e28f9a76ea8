//! Normalised discounted cumulative gain (Järvelin and Kekäläinen, 2002): Σ gain / log₂(1 + rank), over its best value.

use serde::Serialize;

/// The depths at which the session2vec paper reports it.
pub const DEPTHS: [usize; 3] = [1, 3, 5];

/// The discounted cumulative gain of the first `depth` results.
fn dcg(gains: impl Iterator<Item = f64>, depth: usize) -> f64 {
    gains.take(depth).zip(2..).fold(0.0, |sum, (gain, place)| sum + gain / f64::from(place).log2())
}

/// The NDCG at `depth` of results with the gains `ranked`, when `all` could have been found.
pub fn ndcg(ranked: impl Iterator<Item = f64>, all: impl Iterator<Item = f64>, depth: usize) -> f64 {
    let mut ideal: Vec<f64> = all.collect();
    ideal.sort_by(|a, b| b.total_cmp(a));
    // The sum of no results is -0, which adding zero turns into 0.
    dcg(ranked, depth) / dcg(ideal.into_iter(), depth) + 0.0
}

/// The mean NDCG of some lists. The figures are `None` where there are no lists.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Ndcg {
    /// At depth 1.
    #[serde(rename = "ndcg@1")]
    pub at_1: Option<f64>,
    /// At depth 3.
    #[serde(rename = "ndcg@3")]
    pub at_3: Option<f64>,
    /// At depth 5.
    #[serde(rename = "ndcg@5")]
    pub at_5: Option<f64>,
    /// How many lists there were.
    pub cases: usize,
}

impl Ndcg {
    /// From each list's figure at each of [`DEPTHS`].
    pub fn mean<'a>(lists: impl Iterator<Item = &'a [f64; 3]> + Clone) -> Self {
        let cases = lists.clone().count();
        let mean = |at: usize| (cases > 0).then(|| lists.clone().map(|list| list[at]).sum::<f64>() / cases as f64);
        Ndcg { at_1: mean(0), at_3: mean(1), at_5: mean(2), cases }
    }

    /// The three figures, in the order of [`DEPTHS`].
    pub fn figures(self) -> [Option<f64>; 3] {
        [self.at_1, self.at_3, self.at_5]
    }
}
