//! The kinds of item in a space, and the ways to get an item's vector.

use serde::{Deserialize, Serialize};

use strum::{Display, EnumString, VariantArray, VariantNames};

/// What an item is.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    VariantArray,
    VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    /// What someone typed.
    #[default]
    Query,
    /// A URL or any id.
    Doc,
    /// A URL's host, or a value of the `site` column.
    Site,
    /// A word or a phrase.
    Term,
    /// A person, under a keyed hash of their id.
    User,
}

/// Which vector stands for an element, as in section 7.1 of the session2vec paper.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Variant {
    /// The element's own vector.
    A,
    /// The sum of the other two.
    B,
    /// The sum of its terms' vectors.
    C,
}
