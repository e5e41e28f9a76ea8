//! The items of one kind, and their vectors.

use session2vec_data::{Error, Kind, Result, Variant};
use session2vec_format::{ProfileKey, Rows, Strings, Table, section};
use session2vec_kernels::add_scaled;

use super::Space;

/// The items of one kind, in the order of their keys.
#[derive(Clone, Copy, Debug)]
pub struct Items<'a> {
    /// Their texts or ids.
    pub keys: Strings<'a>,
    /// Searches of a query, clicks of a document or site, occurrences of a term.
    pub counts: &'a [u32],
}

/// The vectors of one kind under one variant.
#[derive(Clone, Copy, Debug)]
pub struct Vectors<'a> {
    rows: Rows<'a>,
    added: Option<Rows<'a>>,
    /// The length of each.
    pub dim: usize,
}

impl<'a> From<Rows<'a>> for Vectors<'a> {
    fn from(rows: Rows<'a>) -> Self {
        Vectors { rows, added: None, dim: rows.dim }
    }
}

impl Vectors<'_> {
    /// How many there are.
    pub fn len(self) -> usize {
        self.rows.len()
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// Fills `out` with as many vectors as it holds, from `first` on.
    #[inline]
    pub fn read(self, first: u32, out: &mut [f32]) {
        self.rows.read(first, out);
        if let Some(added) = self.added {
            let mut more = vec![0.0; out.len()];
            added.read(first, &mut more);
            add_scaled(out, &more, 1.0);
        }
    }

    /// Brings scattered vectors into the cache.
    #[inline]
    pub fn fetch(self, ids: &[u32]) {
        self.rows.fetch(ids);
    }

    /// One item's vector, or zeros if it has none.
    pub fn get(self, id: u32) -> Vec<f32> {
        let mut vector = vec![0.0; self.dim];
        self.read(id, &mut vector);
        vector
    }
}

impl Space {
    /// The items of `kind`, or why the model has none.
    pub fn items(&self, kind: Kind) -> Result<Items<'_>> {
        self.count(kind)?;
        Ok(Items { keys: self.file.strings(&section::keys(kind))?, counts: self.file.array(&section::counts(kind))? })
    }

    /// Each document's title, or nothing.
    pub fn titles(&self) -> Result<Strings<'_>> {
        self.file.strings(section::TITLES)
    }

    /// The key of its profiles, unless they are under plain hashes.
    pub fn profile_key(&self) -> Result<Option<ProfileKey>> {
        let key = self.file.has(section::PROFILE_KEY).then(|| self.file.array(section::PROFILE_KEY)).transpose()?;
        Ok(key.and_then(<[ProfileKey]>::first).copied())
    }

    pub(crate) fn has_table(&self, kind: Kind, table: Table) -> bool {
        self.file.has(&section::vectors(kind, table))
    }

    /// The vectors of `kind` under `variant`, or why the model has none.
    pub fn vectors(&self, kind: Kind, variant: Variant) -> Result<Vectors<'_>> {
        let count = self.count(kind)?;
        let dim = self.info.dim;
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
            (Kind::Term, _) | (_, Variant::A) => table(Table::Own)?.into(),
            (_, Variant::B) => Vectors { rows: table(Table::Own)?, added: Some(table(Table::Summed)?), dim },
            (_, Variant::C) => table(Table::Summed)?.into(),
        })
    }

    /// How many items of `kind` there are, or why the model has no such kind.
    fn count(&self, kind: Kind) -> Result<usize> {
        self.info.items.get(&kind).copied().ok_or_else(|| {
            let cause = match kind {
                Kind::Query => "it was trained without a log",
                Kind::Doc => "its log had no clicks and it had no --catalog",
                Kind::Site => "its documents had no URLs and no brand or site column",
                Kind::Term => "s2v learns none; s2v+ does",
                Kind::User => "train the default model with --user-profiles",
            };
            Error::Insufficient(format!("this model has no {kind} vectors: {cause}"))
        })
    }
}
