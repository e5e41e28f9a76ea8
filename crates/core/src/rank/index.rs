//! What the default model stores for ranking, besides vectors.

use std::ops::AddAssign;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use crate::space::Vectors;
use crate::store::Lists;
use crate::{Kind, Result, Space, Variant};

/// The names of the default model's own sections.
pub(crate) mod section {
    use crate::Kind;

    pub const MIXES: &str = "mixes";
    pub const TOKENS: &str = "token.keys";
    pub const TOKEN_VECTORS: &str = "token.vectors";
    pub const TOKEN_RARITIES: &str = "token.rarities";
    pub const TOKEN_GRAMS: &str = "token.grams";
    pub const SIGNATURES: &str = "token.signatures";
    pub const GRAMS: &str = "gram.keys";
    pub const GRAM_VECTORS: &str = "gram.vectors";
    pub const GRAM_RARITIES: &str = "gram.rarities";

    pub fn tokens(kind: Kind) -> String {
        format!("{kind}.tokens")
    }

    pub fn postings(kind: Kind) -> String {
        format!("{kind}.postings")
    }

    pub fn links(kind: Kind) -> String {
        format!("{kind}.links")
    }

    pub fn sources(kind: Kind) -> String {
        format!("{kind}.sources")
    }

    pub fn popularity(kind: Kind) -> String {
        format!("{kind}.popularity")
    }
}

/// An amount of evidence.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct Strength {
    pub total: f32,
    /// The same, with older evidence counting for less.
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
pub(crate) struct Link {
    pub item: u32,
    /// How many distinct people made it.
    pub people: u32,
    pub strength: Strength,
}

/// An item that has a token, and BM25's term-frequency factor for it there.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Posting {
    pub item: u32,
    pub impact: f32,
}

/// The documents, or the queries, as things to rank.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Index<'a> {
    pub kind: Kind,
    pub vectors: Vectors<'a>,
    /// Each item's tokens, in order.
    pub tokens: Lists<'a, u32>,
    /// For each token.
    pub postings: Lists<'a, Posting>,
    /// For each query, the items that it led to, strongest first.
    pub links: Lists<'a, Link>,
    /// For each item, the queries that led to it, strongest first.
    pub sources: Lists<'a, Link>,
    /// For each item, relative to the average.
    pub popularity: &'a [Strength],
}

impl<'a> Index<'a> {
    pub fn open(space: &'a Space, kind: Kind) -> Result<Self> {
        Ok(Index {
            kind,
            vectors: space.vectors(kind, Variant::A)?,
            tokens: space.file.lists(&section::tokens(kind))?,
            postings: space.file.lists(&section::postings(kind))?,
            links: space.file.lists(&section::links(kind))?,
            sources: space.file.lists(&section::sources(kind))?,
            popularity: space.file.array(&section::popularity(kind))?,
        })
    }
}
