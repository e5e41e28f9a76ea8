//! Trains the classifier of collections on a finished space's query vectors.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use crate::corpus::{Corpus, Vote};
use crate::space::{FileWriter, section};
use crate::svm::{self, Example};
use crate::{Collections, Error, Event, Kind, Observer, Result, Space};

/// The time taken follows the product of these two.
const MOST_EXAMPLES: usize = 30_000;
const MOST_COLLECTIONS: usize = 1000;
/// Each collection keeps this many examples, however rarely they were searched.
const OWN_EXAMPLES: usize = 20;

pub(super) struct Classifier {
    collections: Collections,
    planes: Vec<f32>,
}

impl Classifier {
    /// `None` if the input does not put texts that the model knows into at least two collections.
    ///
    /// Texts are seen only through the saved space, so the planes hold nothing that `--min-users` withheld.
    pub fn train(space: &Space, corpus: &Corpus, observer: Observer<'_>) -> Result<Option<Self>> {
        let (votes, withheld) = corpus.votes()?;
        let mut weighted = weigh(votes);
        let (examples_given, collections_given) = (weighted.len(), sizes(&weighted).len() + withheld);
        observer(Event::Stage { name: "Learning collections", steps: None });
        choose(&mut weighted);
        let embed = |(vote, _): &(Vote<'_>, f32)| space.direction(vote.text, Kind::Query);
        let vectors = weighted.par_iter().map(embed).collect::<Result<Vec<_>>>()?;
        let known = weighted.into_iter().zip(vectors).filter_map(|(vote, vector)| Some((vote, vector?)));
        let (weighted, vectors): (Vec<_>, Vec<_>) = known.unzip();

        let names: Vec<&str> = sizes(&weighted).into_keys().collect();
        if names.len() < 2 {
            let problem = "--labels needs queries that the model knows in at least two collections";
            let refusal = Error::Insufficient(format!("{problem}, and has them in {}", names.len()));
            return if corpus.labels.are_given() { Err(refusal) } else { Ok(None) };
        }
        let class = |vote: &Vote<'_>| names.partition_point(|&name| name < vote.collection) as u32;
        let examples: Vec<Example<'_>> = (weighted.iter().zip(&vectors))
            .map(|(&(vote, weight), vector)| Example { vector, class: class(&vote), weight })
            .collect();
        let collections = Collections {
            names: names.iter().map(|&name| name.into()).collect(),
            examples: examples.len(),
            examples_left_out: examples_given - examples.len(),
            left_out: collections_given - names.len(),
        };
        Ok(Some(Classifier { collections, planes: svm::fit(&examples, names.len() as u32, space.info().dim) }))
    }

    pub fn save(&self, mut file: FileWriter<'_>) -> Result<()> {
        file.json(section::COLLECTIONS, &self.collections)?;
        file.array(section::PLANES, &self.planes)?;
        file.finish()
    }
}

/// Sorts the votes by text and gives each its cost. A text's weight grows with the logarithm of its count, and its
/// collections share it, so that a stray click counts for little and an ambiguous query belongs to each of its senses.
fn weigh(mut votes: Vec<Vote<'_>>) -> Vec<(Vote<'_>, f32)> {
    votes.par_sort_unstable_by_key(|vote| (vote.text, vote.collection, vote.count));
    let mut weighted = Vec::with_capacity(votes.len());
    for votes in votes.chunk_by(|a, b| a.text == b.text) {
        let total = votes.iter().map(|vote| vote.count as f32).sum::<f32>();
        weighted.extend(votes.iter().map(|&vote| (vote, (1.0 + total.ln()) * vote.count as f32 / total)));
    }
    weighted
}

/// How many examples each collection has.
fn sizes<'a>(weighted: &[(Vote<'a>, f32)]) -> BTreeMap<&'a str, usize> {
    let mut sizes = BTreeMap::new();
    weighted.iter().for_each(|(vote, _)| *sizes.entry(vote.collection).or_default() += 1);
    sizes
}

/// Keeps the largest collections, and their weightiest examples.
fn choose(weighted: &mut Vec<(Vote<'_>, f32)>) {
    let mut largest = Vec::from_iter(sizes(weighted));
    largest.sort_by_key(|&(_, size)| Reverse(size));
    let mut taken: BTreeMap<&str, usize> = largest.iter().take(MOST_COLLECTIONS).map(|&(name, _)| (name, 0)).collect();
    // The hash breaks ties evenly, where the order of the text would favour the start of the alphabet.
    weighted.sort_by_cached_key(|(vote, weight)| (Reverse(weight.to_bits()), xxh3_64(vote.text.as_bytes())));
    let mut spare =
        MOST_EXAMPLES - largest.iter().take(MOST_COLLECTIONS).map(|it| it.1.min(OWN_EXAMPLES)).sum::<usize>();
    weighted.retain(|(vote, _)| {
        let Some(taken) = taken.get_mut(vote.collection) else { return false };
        *taken += 1;
        *taken <= OWN_EXAMPLES || spare.checked_sub(1).inspect(|&left| spare = left).is_some()
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_caps_hold_and_a_small_collection_keeps_its_examples() {
        let texts: Vec<String> = (0..40_000).map(|number| number.to_string()).collect();
        let vote = |number: usize| match number {
            0..5 => Vote { text: &texts[number], collection: "small", count: 1 },
            5..2000 => Vote { text: &texts[number], collection: &texts[number], count: 2 },
            _ => Vote { text: &texts[number], collection: "large", count: 9 },
        };
        let mut weighted = weigh((0..texts.len()).map(vote).collect());
        choose(&mut weighted);
        let sizes = sizes(&weighted);
        assert_eq!((weighted.len(), sizes.len(), sizes["small"]), (MOST_EXAMPLES, MOST_COLLECTIONS, 5));
    }
}
