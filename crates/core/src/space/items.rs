//! The items of one kind, and their vectors.

use session2vec_kernels::add_scaled;

use super::{Rows, Space, Strings};
use crate::profile_key::ProfileKey;
use crate::{Error, Kind, Result, Variant};

/// The names of the sections that every model has.
pub(crate) mod section {
    use super::{Kind, Table};

    pub const INFO: &str = "info";
    pub const TITLES: &str = "doc.titles";
    pub const PROFILE_KEY: &str = "user.key";
    /// This and the next are there only if the input had collections.
    pub const COLLECTIONS: &str = "collections";
    pub const PLANES: &str = "collections.planes";

    pub fn keys(kind: Kind) -> String {
        format!("{kind}.keys")
    }

    pub fn counts(kind: Kind) -> String {
        format!("{kind}.counts")
    }

    pub fn vectors(kind: Kind, table: Table) -> String {
        format!("{kind}.{table}")
    }
}

/// The two vectors that an item may have.
#[derive(Clone, Copy, Debug, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Table {
    /// Its own: variant A.
    Own,
    /// The sum of its terms': variant C.
    Summed,
}

/// The items of one kind, in the order of their keys.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Items<'a> {
    pub keys: Strings<'a>,
    /// Searches of a query, clicks of a document or site, occurrences of a term.
    pub counts: &'a [u32],
}

/// The vectors of one kind under one variant.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Vectors<'a> {
    rows: Rows<'a>,
    added: Option<Rows<'a>>,
    pub dim: usize,
}

impl Vectors<'_> {
    pub fn len(self) -> usize {
        self.rows.len()
    }

    /// Fills `out` with as many vectors as it holds, from `first` on.
    pub fn read(self, first: u32, out: &mut [f32]) {
        self.rows.read(first, out);
        if let Some(added) = self.added {
            let mut more = vec![0.0; out.len()];
            added.read(first, &mut more);
            add_scaled(out, &more, 1.0);
        }
    }

    /// Brings scattered vectors into the cache.
    pub fn fetch(self, ids: &[u32]) {
        self.rows.fetch(ids);
    }

    pub fn get(self, id: u32) -> Vec<f32> {
        let mut vector = vec![0.0; self.dim];
        self.read(id, &mut vector);
        vector
    }
}

impl Space {
    pub(crate) fn items(&self, kind: Kind) -> Result<Items<'_>> {
        self.count(kind)?;
        Ok(Items { keys: self.file.strings(&section::keys(kind))?, counts: self.file.array(&section::counts(kind))? })
    }

    /// About what its items would take as a corpus.
    pub(crate) fn corpus_bytes(&self) -> usize {
        const ITEM_BYTES: usize = 64;
        let text = |name: &str| self.file.array::<u8>(name).map_or(0, <[u8]>::len);
        let items = self.info.items.iter().map(|(&kind, count)| text(&section::keys(kind)) + ITEM_BYTES * count);
        items.sum::<usize>() + text(section::TITLES) * 2
    }

    pub(crate) fn titles(&self) -> Result<Strings<'_>> {
        self.file.strings(section::TITLES)
    }

    pub(crate) fn profile_key(&self) -> Result<Option<ProfileKey>> {
        let key = self.file.has(section::PROFILE_KEY).then(|| self.file.array(section::PROFILE_KEY)).transpose()?;
        Ok(key.and_then(<[ProfileKey]>::first).copied())
    }

    pub(crate) fn has_table(&self, kind: Kind, table: Table) -> bool {
        self.file.has(&section::vectors(kind, table))
    }

    pub(crate) fn vectors(&self, kind: Kind, variant: Variant) -> Result<Vectors<'_>> {
        let (count, dim) = (self.count(kind)?, self.info.dim);
        let table = |table: Table| {
            if self.has_table(kind, table) {
                return self.file.rows(&section::vectors(kind, table), count, dim);
            }
            let model = self.info.model;
            if !self.has_table(kind, Table::Own) && !self.has_table(kind, Table::Summed) {
                let cause = "its documents had no titles and no URLs; train it with --catalog";
                return Err(Error::Insufficient(format!("this {model} model has no {kind} vectors: {cause}")));
            }
            Err(Error::WrongCall(format!(
                "this {model} model has no variant {variant} of a {kind}; leave out --variant"
            )))
        };
        Ok(match (kind, variant) {
            (Kind::Term, _) | (_, Variant::A) => Vectors { rows: table(Table::Own)?, added: None, dim },
            (_, Variant::B) => Vectors { rows: table(Table::Own)?, added: Some(table(Table::Summed)?), dim },
            (_, Variant::C) => Vectors { rows: table(Table::Summed)?, added: None, dim },
        })
    }

    /// How many items of `kind` there are, or why the model has no such kind.
    fn count(&self, kind: Kind) -> Result<usize> {
        self.info.items.get(&kind).copied().ok_or_else(|| {
            let cause = match kind {
                Kind::Query => "it was trained without a log",
                Kind::Doc => "its log had no clicks and it had no --catalog",
                Kind::Site => "its documents had no URLs and no site column",
                Kind::Term => "s2v learns none; s2v+ does",
                Kind::User => "train the default model with --user-profiles",
            };
            Error::Insufficient(format!("this model has no {kind} vectors: {cause}"))
        })
    }
}
