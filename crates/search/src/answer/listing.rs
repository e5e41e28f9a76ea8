//! Every item of a kind with its vector, for other programs.

use session2vec_data::{Kind, Result, Variant};
use session2vec_format::Strings;

use crate::Space;
use crate::space::Vectors;

/// The items of one kind, numbered from 0 in the order of their keys. It reads the mapped file and copies nothing.
#[derive(Clone, Copy, Debug)]
pub struct Listing<'a> {
    /// What the items are.
    pub kind: Kind,
    /// Which of their vectors it gives.
    pub variant: Variant,
    /// How often each item occurred.
    pub counts: &'a [u32],
    keys: Strings<'a>,
    titles: Option<Strings<'a>>,
    vectors: Vectors<'a>,
}

impl<'a> Listing<'a> {
    /// An item's text or id.
    pub fn key(&self, id: u32) -> &'a str {
        self.keys.get(id)
    }

    /// A document's title.
    pub fn title(&self, id: u32) -> Option<&'a str> {
        self.titles.map(|titles| titles.get(id)).filter(|title| !title.is_empty())
    }

    /// Writes an item's vector over `vector`, which has the model's dimensions. An item with none has zeros.
    pub fn read(&self, id: u32, vector: &mut [f32]) {
        self.vectors.read(id, vector);
    }
}

impl Space {
    /// The items of `kind`. Unless a `variant` is given, their vectors are those that a query is compared with.
    pub fn listing(&self, kind: Kind, variant: Option<Variant>) -> Result<Listing<'_>> {
        let variant = variant.unwrap_or_else(|| self.default_variant(Kind::Query, kind));
        let vectors = self.vectors(kind, variant)?;
        let items = self.items(kind)?;
        let titles = (kind == Kind::Doc).then(|| self.titles()).transpose()?;
        Ok(Listing { kind, variant, counts: items.counts, keys: items.keys, titles, vectors })
    }

    /// Sixteen hexadecimal digits that tell this model from any other: its [checksum](Space::checksum).
    pub fn model_id(&self) -> String {
        format!("{:016x}", self.checksum())
    }
}
