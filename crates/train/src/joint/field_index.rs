//! Writes what the ranker reads of documents' fields: their words, and how their numbers compare.

use rayon::prelude::*;
use session2vec_corpus::{Corpus, FieldColumn};
use session2vec_data::{FieldType, Kind, Result};
use session2vec_format::{FieldLevels, FileWriter, Posting, section};
use session2vec_store::Ragged;

use super::index::{LENGTH_PENALTY, SATURATION};
use super::training_set::TrainingSet;
use crate::elements::Elements;
use crate::fields::described;

/// Beside a keyword, the weights of a word of the title and of one of prose.
const TITLE_WEIGHT: f32 = 2.0;
const TEXT_WEIGHT: f32 = 0.5;

/// `docs` are the corpus's ids in the model's order.
pub(super) fn write_field_index(file: &mut FileWriter<'_>, set: &TrainingSet<'_>, docs: &[u32]) -> Result<()> {
    let lexicon = &set.encoder.lexicon;
    if !lexicon.fields.is_empty() {
        file.lists(section::FIELD_TOKENS, docs.iter().map(|&doc| lexicon.fields[doc].iter().copied()))?;
        file.ragged(section::FIELD_POSTINGS, &postings(set, docs))?;
    }
    if set.corpus.fields.columns.iter().any(|column| column.field_type.is_ordered()) {
        file.array(section::FIELD_LEVELS, &levels(set.corpus, docs))?;
    }
    Ok(())
}

/// BM25F (Robertson and Zaragoza, 2009): a token's frequency is summed over the title and the fields, each weighted
/// and divided by its own length's penalty, before it saturates.
fn postings(set: &TrainingSet<'_>, docs: &[u32]) -> Ragged<Posting> {
    let lexicon = &set.encoder.lexicon;
    let columns = &set.corpus.fields.columns;
    // The title stands after the fields.
    let parts = |doc: u32| {
        let title =
            lexicon.texts[Elements::of(set.corpus).number(Kind::Doc, doc)].iter().map(|&token| (token, columns.len()));
        title.chain(lexicon.fields[doc].iter().map(|token| (token.token(), token.field())))
    };
    let lengths = |doc: u32| {
        let mut lengths = vec![0.0_f32; columns.len() + 1];
        parts(doc).for_each(|(_, field)| lengths[field] += 1.0);
        lengths
    };
    let mut sums = vec![[0.0_f64; 2]; columns.len() + 1];
    for &doc in docs {
        for ([sum, filled], length) in sums.iter_mut().zip(lengths(doc)) {
            *sum += f64::from(length);
            *filled += f64::from(length.min(1.0));
        }
    }
    let weight = |field: usize| match columns.get(field).map(|column| column.field_type) {
        None => TITLE_WEIGHT,
        Some(FieldType::Text) => TEXT_WEIGHT,
        Some(_) => 1.0,
    };
    let impacts = |&doc: &u32| {
        let frequency = |(field, (length, [sum, filled])): (usize, (f32, &[f64; 2]))| {
            weight(field) / (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * length * (filled / sum) as f32)
        };
        let frequencies: Vec<f32> = lengths(doc).into_iter().zip(&sums).enumerate().map(frequency).collect();
        let mut tokens: Vec<_> = parts(doc).collect();
        tokens.sort_unstable();
        let impact = |same: &[(u32, usize)]| {
            let frequency: f32 = same.iter().map(|&(_, field)| frequencies[field]).sum();
            (same[0].0, frequency * (SATURATION + 1.0) / (frequency + SATURATION))
        };
        tokens.chunk_by(|a, b| a.0 == b.0).map(impact).collect::<Box<[_]>>()
    };
    let of_docs: Vec<_> = docs.par_iter().map(impacts).collect();
    let entries = (0..)
        .zip(&of_docs)
        .flat_map(|(item, own)| own.iter().map(move |&(token, impact)| (token, Posting { item, impact })));
    Ragged::grouped(lexicon.tokens.len(), entries)
}

fn levels(corpus: &Corpus, docs: &[u32]) -> Vec<FieldLevels> {
    let rows: Vec<Option<u32>> = docs.par_iter().map(|&doc| corpus.row(doc)).collect();
    let highest = |column: &FieldColumn| -> Vec<Option<f64>> {
        let of_row = |row| column.values(row).filter_map(|value| column.field_type.number(value)).reduce(f64::max);
        rows.par_iter().map(|row| row.and_then(of_row)).collect()
    };
    let mut levels = vec![FieldLevels::default(); docs.len()];
    let mut is_in_stock = vec![None; docs.len()];
    for (column, info) in corpus.fields.columns.iter().zip(described(&corpus.fields)) {
        if column.field_type == FieldType::Stock {
            // A shop that does not count its stock has none of anything.
            let counts = highest(column);
            if counts.iter().flatten().any(|&count| count > 0.0) {
                is_in_stock
                    .iter_mut()
                    .zip(counts)
                    .for_each(|(is, count)| *is = (*is).max(count.map(|count| count > 0.0)));
            }
        }
        let Some(slot) = info.slot.filter(|_| column.field_type.is_ordered()) else { continue };
        let values = highest(column);
        let mut sorted: Vec<f64> = values.iter().copied().flatten().collect();
        sorted.par_sort_unstable_by(f64::total_cmp);
        let level = |value: f64| {
            let rank = (sorted.partition_point(|&other| other < value)
                + sorted.partition_point(|&other| other <= value)) as f32
                / 2.0;
            (rank / (sorted.len() as f32 - rank)).ln() / 4.0
        };
        levels.par_iter_mut().zip(values).for_each(|(levels, value)| levels.levels[slot] = value.map_or(0.0, level));
    }
    levels.iter_mut().zip(is_in_stock).for_each(|(levels, is)| levels.out_of_stock = f32::from(is == Some(false)));
    levels
}
