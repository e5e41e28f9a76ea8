//! Writes what the ranker reads in each document's title and id: what it is, and its part number.

use rayon::prelude::*;
use session2vec_data::Result;
use session2vec_format::{FileWriter, section};
use session2vec_search::joint::{part_numbers, subject_of};

use super::training_set::TrainingSet;

/// `docs` are the corpus's ids in the model's order.
pub(super) fn write_titles(file: &mut FileWriter<'_>, set: &TrainingSet<'_>, docs: &[u32]) -> Result<()> {
    let corpus = set.corpus;
    let number = |stem: &str| set.encoder.lexicon.tokens.find(stem);
    let subject = |&doc: &u32| subject_of(corpus.title(doc).unwrap_or_default(), corpus.analyser, number);
    file.array(section::SUBJECTS, &docs.par_iter().map(subject).collect::<Vec<_>>())?;

    let filed = |(place, &doc): (usize, &u32)| part_numbers(&corpus.docs.keys[doc], place as u32);
    let mut numbers: Vec<_> = docs.par_iter().enumerate().flat_map_iter(filed).collect();
    numbers.par_sort_unstable();
    numbers.dedup();
    file.array(section::PART_NUMBERS, &numbers)
}
