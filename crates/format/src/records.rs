//! The fixed-size records of the default model's sections.

use std::ops::AddAssign;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// A weighted count of searches or clicks.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct Strength {
    /// Over the whole log.
    pub total: f32,
    /// The same, decayed by age.
    pub recent: f32,
}

impl AddAssign for Strength {
    fn add_assign(&mut self, other: Strength) {
        self.total += other.total;
        self.recent += other.recent;
    }
}

/// The other end of a click or a rewrite.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Link {
    /// The number of a document or query.
    pub item: u32,
    /// How many distinct people made it.
    pub people: u32,
    /// How often it was made.
    pub strength: Strength,
}

/// An item that has a token, and BM25's term-frequency factor for it there.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Posting {
    /// The number of a document or query.
    pub item: u32,
    /// (k₁ + 1) tf / (tf + k₁ (1 − b + b · length / mean length)).
    pub impact: f32,
}

/// What a title says that its document is. A token that it lacks is 2³² − 1.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct TitleSubject {
    /// The token of the noun that the rest describes.
    pub head: u32,
    /// The token that names it as an accessory.
    pub accessory: u32,
    /// Where the tokens that say what it is for start and end.
    pub purpose: [u16; 2],
}

/// A document's id, or a part of it, without its punctuation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub struct PartNumber {
    /// The XXH3 of its letters and digits.
    pub hash: u64,
    /// The number of the document.
    pub doc: u32,
    /// 1 for a part, and 0 for the whole.
    pub is_part: u32,
}
