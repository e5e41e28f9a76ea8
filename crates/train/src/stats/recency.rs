//! How much less an older search counts.

use serde::{Deserialize, Serialize};
use session2vec_corpus::Corpus;
use session2vec_data::{Result, usual_span};

/// Recent counts halve in weight this many times over the span of the log.
const HALVINGS: f32 = 20.0;

/// The times of a log's first and latest sessions.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Recency {
    /// In seconds since 1970.
    pub first: u32,
    /// In seconds since 1970.
    pub latest: u32,
}

impl Recency {
    /// `None` if most sessions have no time.
    pub fn of(corpus: &Corpus) -> Result<Option<Self>> {
        let times = corpus.sessions.start_times()?;
        let span = usual_span(times.len() as u64, |at| times[at as usize].into());
        Ok(span.map(|span| Recency { first: *span.start() as u32, latest: *span.end() as u32 }))
    }

    /// The span of two logs together.
    pub fn joined(self, other: Recency) -> Self {
        Recency { first: self.first.min(other.first), latest: self.latest.max(other.latest) }
    }

    /// The span once a `later` log is added, which has `share` as many searches. As in [`usual_span`], a few searches
    /// long afterwards move its end by three times their share of it, and no more.
    pub fn followed_by(self, later: Recency, share: f64) -> Self {
        let most = (3.0 * share * f64::from((self.latest - self.first).max(86_400))) as u32;
        self.joined(Recency { latest: later.latest.min(self.latest.saturating_add(most)), ..later })
    }

    /// 2^(−age / half-life), where the half-life is a fixed share of the span.
    pub fn weight(self, time: u32) -> f32 {
        let half_life = (self.latest - self.first) as f32 / HALVINGS;
        if half_life > 0.0 { (-(self.latest.saturating_sub(time) as f32 / half_life).min(30.0)).exp2() } else { 1.0 }
    }
}
