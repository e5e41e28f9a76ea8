//! The ranking features: what is measured of each candidate.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};
use strum::{Display, EnumCount, EnumString, VariantArray};

use super::confidence::Evidence;
use crate::Part;

/// One measurement, mostly from 0 to 1. A share of a text's tokens weights each by its IDF.
///
/// Models save weights under these names, so a released feature keeps its name and its meaning.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Display,
    EnumString,
    EnumCount,
    VariantArray,
    Serialize,
    Deserialize,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Feature {
    /// Between the query and the item.
    Cosine,
    /// The cosine times the best candidate's, which says how well the vectors know this query.
    CosineIfKnown,
    /// Falls steeply with the distance from the best cosine.
    CosineGap,
    /// Falls with the place by the cosine.
    CosineRank,
    /// The cosine with the centroid of the leading candidates: pseudo-relevance feedback.
    Feedback,
    /// The share of the query's tokens that the item has, a token with a near vector counting in part.
    SoftCoverage,
    /// The same for the query's worst-matched token.
    WorstCoverage,
    /// The same for its last token, which often names the thing wanted.
    LastToken,

    /// BM25 with near spellings, over the sum of the query's IDFs.
    Bm25,
    /// Falls steeply with the distance from the best BM25.
    Bm25Gap,
    /// BM25 with no near spellings, over the best candidate's.
    ExactBm25,
    /// Falls with the place by that.
    ExactBm25Rank,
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
    /// Between two queries: whether the item only drops words.
    Broader,
    /// Those two again, for a query that the model does not hold. It is more often misspelt, or too narrow.
    LikenessIfNew,
    /// See `LikenessIfNew`.
    BroaderIfNew,
    /// The coverage, if the query has the noun that the title is about.
    Head,
    /// The coverage, if the title is of an accessory, such as a case, and the query asks for none.
    Accessory,
    /// The coverage, if the title has the query's words only in saying what it is for.
    Purpose,
    /// The coverage, if the query only describes the title's noun, and names that of another candidate.
    Modifier,
    /// The share of the query's tokens that the item has anywhere, each counting alike.
    TokenShare,
    /// The log of the chance that a chosen item lacks those of the query's tokens that this one lacks.
    Missing,
    /// The log of the chance that a query for this item lacks those of its tokens that this one lacks.
    Unasked,
    /// The soft coverage, with each token also weighted by how often chosen items have it.
    NecessaryCoverage,
    /// The share of the query's words that the title has just as they were typed, endings and all.
    Verbatim,
    /// The share of the title's words that the query has so.
    VerbatimPrecision,
    /// The log of the query's length. Only trees can use it.
    QueryLength,

    /// BM25F over the title and the fields, over the sum of the query's IDFs.
    FieldBm25,
    /// Falls steeply with the distance from the best of that.
    FieldBm25Gap,
    /// Falls with the place by it.
    FieldBm25Rank,
    /// The share of the query's tokens that the title or any field has.
    FieldCoverage,
    /// As `Missing`, of those that they all lack.
    FieldMissing,
    /// Falls by a factor for each one that they all lack.
    FieldFullCoverage,
    /// The share of the query's neighbouring tokens that are neighbours in a field.
    FieldAdjacency,
    /// The share of the query's tokens that make up whole keywords, such as a brand or a person's name.
    ValueCoverage,
    /// Whether the query is one keyword of several words.
    NamesValue,
    /// Whether no variant is in stock.
    OutOfStock,
    /// The share of the query's tokens that the searched field in slot 0 has.
    Searched0,
    /// The share of the query's tokens that the searched field in slot 1 has.
    Searched1,
    /// The share of the query's tokens that the searched field in slot 2 has.
    Searched2,
    /// The share of the query's tokens that the searched field in slot 3 has.
    Searched3,
    /// The share of the query's tokens that the searched field in slot 4 has.
    Searched4,
    /// The share of the query's tokens that the searched field in slot 5 has.
    Searched5,
    /// How high the ordered field in slot 0 is.
    Ordered0,
    /// How high the ordered field in slot 1 is.
    Ordered1,
    /// How high the ordered field in slot 2 is.
    Ordered2,
    /// How high the ordered field in slot 3 is.
    Ordered3,
    /// How high the ordered field in slot 4 is.
    Ordered4,
    /// How high the ordered field in slot 5 is.
    Ordered5,

    /// The square root of the item's share of this very query's clicks.
    OwnShare,
    /// The log of that share.
    OwnLogShare,
    /// The log of its recent share, as far as the query has enough evidence to be sure.
    OwnRecentIfSure,
    /// The best cosine with a query that led to the item.
    SourceCosine,
    /// How often other queries with the same words led to the item.
    Expansion,
    /// Whether any query led to it.
    HasSource,
    /// Between two queries: whether people rewrote the item into this one.
    Reverse,

    /// The log of how often the item was chosen.
    Popularity,
    /// How much higher that is lately.
    Trend,
    /// Whether it ever was chosen.
    IsChosen,
    /// Recent popularity, as far as the item matches the query's words.
    PopularityIfMatch,
    /// Recent popularity, as far as the query surely leads to the item.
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

impl Feature {
    /// What `--explain` counts it under.
    pub fn part(self) -> Part {
        use Feature::*;
        match self {
            Cosine | CosineIfKnown | CosineGap | Feedback | SoftCoverage | WorstCoverage | LastToken => Part::Vector,
            Bm25 | Bm25Gap | Coverage | FullCoverage | Precision | Adjacency | NumbersMissed => Part::Words,
            Verbatim | VerbatimPrecision => Part::Words,
            Grams | Earliness | Length | Likeness | Head | Accessory | Purpose | Modifier => Part::Words,
            Expansion => Part::Clicks,
            Broader | LikenessIfNew | BroaderIfNew => Part::Words,
            CosineRank => Part::Vector,
            ExactBm25 | ExactBm25Rank | TokenShare | Missing | Unasked | NecessaryCoverage | QueryLength => Part::Words,
            FieldBm25 | FieldBm25Gap | FieldCoverage | FieldFullCoverage | FieldAdjacency => Part::Fields,
            FieldBm25Rank | FieldMissing | ValueCoverage | NamesValue | OutOfStock => Part::Fields,
            Searched0 | Searched1 | Searched2 | Searched3 | Searched4 | Searched5 => Part::Fields,
            Ordered0 | Ordered1 | Ordered2 | Ordered3 | Ordered4 | Ordered5 => Part::Fields,
            OwnShare | OwnLogShare | OwnRecentIfSure | SourceCosine | HasSource | Reverse => Part::Clicks,
            Popularity | Trend | IsChosen | PopularityIfMatch | PopularityIfSure => Part::Popularity,
            Need | NeedIfPlausible | Repeat => Part::Session,
            Profile => Part::User,
        }
    }

    /// Whether it only guesses at what the query's own clicks measure. All guesses fade together, so that the items
    /// that a frequent query never led to stay in the order that a rare one would give them.
    pub(crate) fn is_guess(self) -> bool {
        match self.part() {
            Part::Vector | Part::Words => true,
            Part::Fields => self != Feature::OutOfStock,
            Part::Clicks => {
                matches!(self, Feature::SourceCosine | Feature::HasSource | Feature::Expansion)
            }
            Part::Popularity => self != Feature::PopularityIfSure,
            Part::Session | Part::User | Part::Page | Part::Rule => false,
        }
    }

    /// Its weight before a log says otherwise.
    pub fn prior_weight(self) -> f32 {
        use Feature::*;
        match self {
            Cosine => 6.0,
            SoftCoverage | OwnShare => 4.0,
            Need => 2.0,
            NeedIfPlausible => 6.0,
            OwnLogShare | Profile => 3.0,
            Coverage | Grams | Bm25Gap | Likeness => 1.0,
            Popularity => 0.3,
            NumbersMissed => -1.0,
            Head => 1.0,
            FieldCoverage => 5.0,
            Expansion => 6.0,
            // Expansions count old clicks as much as new ones, which this must outweigh.
            OwnRecentIfSure => 4.0,
            FieldBm25Gap => 1.0,
            ValueCoverage => 1.0,
            NamesValue => 10.0,
            OutOfStock => -2.0,
            Modifier => -4.5,
            Accessory | Purpose => -6.5,
            _ => 0.0,
        }
    }

    /// Whether its prior weight is a guess at a title's grammar, which little evidence should overrule.
    pub fn has_weak_prior(self) -> bool {
        matches!(self, Feature::Accessory | Feature::Purpose | Feature::Modifier)
    }

    /// The weight that no log can push it under, so that evidence for an item never counts against it.
    pub fn lowest_weight(self) -> f32 {
        use Feature::*;
        match self {
            // Few held-back searches are ambiguous, and those are what a caller gives the session for.
            NeedIfPlausible => 9.0,
            Profile => 1.0,
            // A log has few searches for a name alone, and there is no doubt what they mean.
            NamesValue => 8.0,
            FieldCoverage | ValueCoverage => 0.0,
            Cosine | CosineIfKnown | CosineGap | CosineRank | Feedback | SoftCoverage | Popularity | Need => 0.0,
            OwnShare | OwnLogShare | PopularityIfSure => 0.0,
            // If taste turned just where the log was split, the held-back searches alone say that clicks mislead.
            OwnRecentIfSure => 2.0,
            PopularityIfMatch | Trend => -2.0,
            _ => f32::MIN,
        }
    }
}

/// Every measurement of one candidate.
#[derive(Clone, Copy, Debug)]
pub struct Features(pub [f32; Feature::COUNT]);

impl Default for Features {
    fn default() -> Self {
        Features([0.0; Feature::COUNT])
    }
}

impl Index<Feature> for Features {
    type Output = f32;

    #[inline]
    fn index(&self, feature: Feature) -> &f32 {
        &self.0[feature as usize]
    }
}

impl IndexMut<Feature> for Features {
    #[inline]
    fn index_mut(&mut self, feature: Feature) -> &mut f32 {
        &mut self.0[feature as usize]
    }
}

/// The items worth scoring for a query.
#[derive(Clone, Debug, Default)]
pub struct Candidates {
    /// Their numbers, in order.
    pub items: Vec<u32>,
    /// For each item, and then for each of the query's new titles.
    pub features: Vec<Features>,
    /// How well any of them matches.
    pub evidence: Evidence,
}
