//! The phrases that a model may offer, as they are saved.

use session2vec_data::{Kind, Result, Variant};
use session2vec_format::{Phrase, Strings, section};
use session2vec_store::{NONE, some};

use super::prefixes::Prefixes;
use crate::Space;
use crate::space::scan::cosines;

#[derive(Clone, Copy)]
pub(super) struct PhraseTable<'a> {
    space: &'a Space,
    pub texts: Strings<'a>,
    pub phrases: &'a [Phrase],
    of_query: &'a [u32],
    /// The phrases by their starts, and those of the other ways to write them.
    pub starts: Prefixes<'a>,
    pub later_words: Prefixes<'a>,
}

impl<'a> PhraseTable<'a> {
    /// `None` for the papers' models, and for those of format 1.
    pub fn open(space: &'a Space) -> Result<Option<Self>> {
        let file = &space.file;
        if !file.has(section::PHRASES) {
            return Ok(None);
        }
        Ok(Some(PhraseTable {
            space,
            texts: file.strings(section::PHRASES)?,
            phrases: file.array(section::PHRASE_ITEMS)?,
            of_query: file.array(section::PHRASE_OF_QUERY)?,
            starts: Prefixes::open(file, section::PHRASE_STARTS)?,
            later_words: Prefixes::open(file, section::PHRASE_LATER_WORDS)?,
        }))
    }

    /// The phrase that stands for a held query, unless that is unfit to offer.
    pub fn of_query(&self, query: u32) -> Option<u32> {
        some(self.of_query[query as usize])
    }

    /// The cosine of a unit vector with each of `phrases`. A title's phrase has the vector of its document.
    pub fn cosines(&self, unit: &[f32], phrases: &[u32]) -> Result<Vec<f32>> {
        let mut found = vec![0.0; phrases.len()];
        for kind in [Kind::Query, Kind::Doc].into_iter().filter(|&kind| self.space.holds(kind)) {
            let item = |&phrase: &u32| self.phrases[phrase as usize];
            let rows = phrases.iter().map(item).map(|item| if kind == Kind::Query { item.query } else { item.doc });
            let (places, rows): (Vec<usize>, Vec<u32>) = rows.enumerate().filter(|&(_, row)| row != NONE).unzip();
            let cosines = cosines(self.space.vectors(kind, Variant::A)?, unit, &rows);
            places.into_iter().zip(cosines).for_each(|(place, cosine)| found[place] = cosine.unwrap_or_default());
        }
        Ok(found)
    }
}
