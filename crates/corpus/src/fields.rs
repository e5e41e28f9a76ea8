//! The typed fields of a catalogue's products.

use serde::{Deserialize, Serialize};
use session2vec_data::{FieldType, VALUE_SEPARATOR, fold_name};
use session2vec_format::MOST_FIELDS;
use session2vec_store::{Dictionary, Ragged};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// A table with a row for each product. Rows are found by the document's key, so every part of a corpus can share it.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Fields {
    docs: Dictionary,
    /// In the catalogue's order.
    pub columns: Vec<FieldColumn>,
}

/// One field of every product.
#[derive(Debug, Serialize, Deserialize)]
pub struct FieldColumn {
    /// As the catalogue has it.
    pub name: String,
    /// How it was taken.
    pub field_type: FieldType,
    cells: Ragged<u8>,
}

impl FieldColumn {
    /// A column with no rows yet.
    pub fn new(name: &str, field_type: FieldType) -> Self {
        FieldColumn { name: name.into(), field_type, cells: Ragged::default() }
    }

    /// Adds the next row's values, with [`VALUE_SEPARATOR`] between them.
    pub fn push(&mut self, cell: &str) {
        self.cells.push(cell.as_bytes());
    }

    /// Whether each value starts with a year that people search by, as that of a film or a wine.
    pub fn has_years(&self) -> bool {
        let is_year = |value: &str| value.parse().is_ok_and(|year: u16| (1800..=2100).contains(&year));
        match self.field_type {
            FieldType::Number => (0..self.cells.len() as u32).flat_map(|row| self.values(row)).all(is_year),
            // Nobody searches by the day on which a row was added.
            FieldType::Date => ["releas", "publi"].iter().any(|word| self.name.to_lowercase().contains(word)),
            _ => false,
        }
    }

    /// A row's values, with [`VALUE_SEPARATOR`] between them.
    pub fn cell(&self, row: u32) -> &str {
        str::from_utf8(&self.cells[row]).expect("a cell holds the text that was pushed")
    }

    pub(crate) fn bytes(&self) -> usize {
        self.cells.bytes()
    }

    /// A row's values.
    pub fn values(&self, row: u32) -> impl Iterator<Item = &str> + Clone {
        self.cell(row).split_terminator(VALUE_SEPARATOR)
    }
}

impl Fields {
    /// `columns` have a row for each of `docs`.
    pub fn new(docs: Dictionary, columns: Vec<FieldColumn>) -> Self {
        Fields { docs, columns }
    }

    /// How many rows it has.
    pub fn rows(&self) -> usize {
        self.docs.len()
    }

    /// The row of the document with this key.
    pub fn row(&self, doc: &str) -> Option<u32> {
        if self.columns.is_empty() { None } else { self.docs.find(doc) }
    }

    /// These rows, and those of `earlier` for other documents. Where a column's type has changed, its earlier values go.
    pub fn after(&self, earlier: &Fields) -> Fields {
        let mut docs = self.docs.clone();
        earlier.docs.ids().for_each(|row| _ = docs.intern(&earlier.docs[row]));
        let same = |columns: &'_ [FieldColumn], name: &str| {
            columns.iter().position(|it| fold_name(&it.name) == fold_name(name))
        };
        let kept = earlier.columns.iter().map(|old| same(&self.columns, &old.name).map_or(old, |at| &self.columns[at]));
        let added = self.columns.iter().filter(|new| same(&earlier.columns, &new.name).is_none());
        let joined = |like: &FieldColumn| {
            let sources = [self, earlier].map(|fields| {
                let column = same(&fields.columns, &like.name).map(|at| &fields.columns[at]);
                let fits = |it: &&FieldColumn| {
                    it.field_type == like.field_type || it.field_type.is_searched() && like.field_type.is_searched()
                };
                column.filter(fits).map(|column| (fields, column))
            });
            let mut column = FieldColumn::new(&like.name, like.field_type);
            for doc in docs.ids() {
                let cell = sources.iter().flatten().find_map(|(fields, it)| Some(it.cell(fields.row(&docs[doc])?)));
                column.push(cell.unwrap_or_default());
            }
            column
        };
        let columns = kept.chain(added).take(MOST_FIELDS).map(joined).collect();
        Fields { docs, columns }
    }

    /// Whether it has the columns of `other`, and the same values for each of that one's documents.
    pub fn has_values_of(&self, other: &Fields) -> bool {
        let is_same = |(own, others): (&FieldColumn, &FieldColumn)| {
            let cell = |doc: u32| self.row(&other.docs[doc]).map_or("", |row| own.cell(row));
            own.field_type == others.field_type && other.docs.ids().all(|doc| cell(doc) == others.cell(doc))
        };
        self.columns.len() == other.columns.len() && self.columns.iter().zip(&other.columns).all(is_same)
    }

    /// A hash of it all.
    pub(crate) fn digest(&self) -> u64 {
        self.columns.iter().fold(self.docs.digest(), |digest, column| {
            let heading = xxh3_64(format!("{} {}", column.name, column.field_type).as_bytes());
            xxh3_64_with_seed(column.cells.lists().values, digest ^ heading)
        })
    }

    /// The bytes of the fields whose words are searched.
    pub fn searched_bytes(&self) -> usize {
        self.columns.iter().filter(|column| column.field_type.is_searched()).map(FieldColumn::bytes).sum()
    }

    pub(crate) fn bytes(&self) -> usize {
        self.docs.bytes() + self.columns.iter().map(FieldColumn::bytes).sum::<usize>()
    }
}
