//! The measurements of a candidate that the mix weighs.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};
use strum::{Display, EnumCount, VariantArray};

/// A source of a result's score.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Display, VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Part {
    /// Nearness in the vector space.
    Vector,
    /// Matching words, give or take their spelling.
    Words,
    /// Where this query, and queries near it, led.
    Clicks,
    /// How often the item is chosen at all.
    Popularity,
    /// What came earlier in the session.
    Session,
    /// The user's profile.
    User,
}

/// What a score is made of. The parts add up to it.
pub type Parts = BTreeMap<Part, f32>;

/// One measurement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, EnumCount, VariantArray)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Signal {
    Cosine,
    CosineGap,
    Feedback,
    SoftCoverage,
    WorstCoverage,
    SoftPrecision,
    Bm25,
    Bm25Gap,
    ExactCoverage,
    Coverage,
    FullCoverage,
    Precision,
    Adjacency,
    NumbersMissed,
    NumbersExtra,
    Grams,
    LastToken,
    Earliness,
    Length,
    OwnShare,
    OwnRecentShare,
    OwnAny,
    Neighbours,
    NeighboursRecent,
    SourceCosine,
    HasSource,
    Reverse,
    Popularity,
    RecentPopularity,
    IsChosen,
    Need,
    Repeat,
    Profile,
    Likeness,
    RarestExtra,
    Misspelt,
    PopularityIfVague,
    PopularityIfMatch,
    OwnSure,
    CosineIfKnown,
}

impl Signal {
    pub fn part(self) -> Part {
        use Signal::*;
        match self {
            Cosine | CosineGap | Feedback | SoftCoverage | WorstCoverage | SoftPrecision => Part::Vector,
            OwnShare | OwnRecentShare | OwnAny | Neighbours | NeighboursRecent | SourceCosine | HasSource | Reverse => {
                Part::Clicks
            }
            Popularity | RecentPopularity | IsChosen => Part::Popularity,
            Need | Repeat => Part::Session,
            Profile => Part::User,
            _ => Part::Words,
        }
    }

    /// The weight that no log can push it under, so that evidence for an item never counts against it.
    pub fn least_weight(self) -> f32 {
        use Signal::*;
        match self {
            Need | Profile => 1.0,
            Cosine | OwnShare | OwnRecentShare | OwnAny => 0.0,
            _ => f32::MIN,
        }
    }

    /// Its weight before a log says otherwise.
    pub fn usual_weight(self) -> f32 {
        use Signal::*;
        match self {
            Cosine => 7.0,
            SoftCoverage => 4.0,
            Coverage | Grams | Bm25Gap => 1.0,
            OwnShare => 5.0,
            OwnAny => 2.0,
            Neighbours => 1.0,
            Popularity => 0.2,
            Need => 4.0,
            Profile => 2.0,
            _ => 0.0,
        }
    }
}

/// Every measurement of one candidate.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Signals(pub [f32; Signal::COUNT]);

impl Default for Signals {
    fn default() -> Self {
        Signals([0.0; Signal::COUNT])
    }
}

impl Index<Signal> for Signals {
    type Output = f32;

    fn index(&self, signal: Signal) -> &f32 {
        &self.0[signal as usize]
    }
}

impl IndexMut<Signal> for Signals {
    fn index_mut(&mut self, signal: Signal) -> &mut f32 {
        &mut self.0[signal as usize]
    }
}

/// The items worth scoring for a query.
#[derive(Clone, Debug, Default)]
pub(crate) struct Candidates {
    pub items: Vec<u32>,
    pub signals: Vec<Signals>,
}
