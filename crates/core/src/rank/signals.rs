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
    /// Nearness in the vector space, of the whole texts and of their words.
    Vector,
    /// Matching words, give or take their spelling.
    Words,
    /// Where this query led, and which queries led here.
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

/// One measurement, mostly from 0 to 1. A share of a text's tokens counts each by its rarity.
///
/// Models save weights under these names, so a released signal keeps its name and its meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, EnumCount, VariantArray)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Signal {
    /// Between the query and the item.
    Cosine,
    /// The cosine times the best candidate's, which says how well the vectors know this query.
    CosineIfKnown,
    /// Falls steeply with the distance from the best cosine.
    CosineGap,
    /// The cosine with the centre of the leading candidates.
    Feedback,
    /// The share of the query's tokens that the item has, a token with a near vector counting in part.
    SoftCoverage,
    /// The same for the query's worst-matched token, and for its last, which often names the thing wanted.
    WorstCoverage,
    LastToken,

    /// BM25 with near spellings, over the sum of the query's rarities.
    Bm25,
    /// Falls steeply with the distance from the best BM25.
    Bm25Gap,
    /// The share of the query's tokens that the item has, a near spelling counting in part.
    Coverage,
    /// Falls by a factor for each one that it lacks.
    FullCoverage,
    /// The share of the item's tokens that the query has.
    Precision,
    /// The share of the query's neighbouring tokens that are neighbours in the item too.
    Adjacency,
    /// The share of the query's numbers that the item lacks.
    NumbersMissed,
    /// The cosine of the two texts' character n-grams.
    Grams,
    /// Falls with the place of the item's first matching token.
    Earliness,
    /// The log of the item's length over the query's.
    Length,
    /// Between two queries: how few edits turn one into the other.
    Likeness,

    /// The item's share of where this very query led: its root, and its log.
    OwnShare,
    OwnLogShare,
    /// The log of its recent share, as far as the query has enough evidence to be sure.
    OwnRecentIfSure,
    /// The best cosine with a query that led to the item, and whether there is one.
    SourceCosine,
    HasSource,
    /// Between two queries: whether people rewrote the item into this one.
    Reverse,

    /// The log of how often the item was chosen, how much higher that is lately, and whether it ever was.
    Popularity,
    Trend,
    IsChosen,
    /// Recent popularity where the item matches the query's words, and where the query surely leads to it.
    PopularityIfMatch,
    PopularityIfSure,

    /// The cosine with the session so far.
    Need,
    /// The same, as far as the item is one of the things that the query itself could mean.
    NeedIfPlausible,
    /// Whether the session has had the item already.
    Repeat,
    /// The cosine with the user's profile.
    Profile,
}

impl Signal {
    pub fn part(self) -> Part {
        use Signal::*;
        match self {
            Cosine | CosineIfKnown | CosineGap | Feedback | SoftCoverage | WorstCoverage | LastToken => Part::Vector,
            Bm25 | Bm25Gap | Coverage | FullCoverage | Precision | Adjacency | NumbersMissed => Part::Words,
            Grams | Earliness | Length | Likeness => Part::Words,
            OwnShare | OwnLogShare | OwnRecentIfSure | SourceCosine | HasSource | Reverse => Part::Clicks,
            Popularity | Trend | IsChosen | PopularityIfMatch | PopularityIfSure => Part::Popularity,
            Need | NeedIfPlausible | Repeat => Part::Session,
            Profile => Part::User,
        }
    }

    /// Whether it only guesses at what the query's own clicks measure. All guesses fade together, so that the items
    /// that a frequent query never led to stay in the order that a rare one would give them.
    pub fn is_guess(self) -> bool {
        match self.part() {
            Part::Vector | Part::Words => true,
            Part::Clicks => matches!(self, Signal::SourceCosine | Signal::HasSource),
            Part::Popularity => self != Signal::PopularityIfSure,
            Part::Session | Part::User => false,
        }
    }

    /// Its weight before a log says otherwise.
    pub fn usual_weight(self) -> f32 {
        use Signal::*;
        match self {
            Cosine => 6.0,
            SoftCoverage | OwnShare => 4.0,
            Need => 2.0,
            NeedIfPlausible => 6.0,
            OwnLogShare | Profile => 3.0,
            Coverage | Grams | Bm25Gap | Likeness => 1.0,
            Popularity => 0.3,
            NumbersMissed => -1.0,
            _ => 0.0,
        }
    }

    /// The weight that no log can push it under, so that evidence for an item never counts against it.
    pub fn least_weight(self) -> f32 {
        use Signal::*;
        match self {
            // Few held-back searches are ambiguous, and those are what a caller gives the session for.
            NeedIfPlausible => 4.0,
            Profile => 1.0,
            Cosine | CosineIfKnown | CosineGap | Feedback | SoftCoverage | Popularity | Need => 0.0,
            OwnShare | OwnLogShare | OwnRecentIfSure | PopularityIfSure => 0.0,
            _ => f32::MIN,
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
    /// For each item, and then for each of the query's new titles.
    pub signals: Vec<Signals>,
}
