//! Trains the classifier of collections on a finished space's query vectors.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use session2vec_corpus::{Corpus, Job, Vote};
use session2vec_data::{Error, Kind, LabelSource, Result};
use session2vec_format::{Collections, FileWriter, section};
use session2vec_search::Space;
use session2vec_text::normalise;
use xxhash_rust::xxh3::xxh3_64;

use crate::estimates;
use crate::svm::{self, Example};

/// The time taken follows the product of these two.
const MOST_EXAMPLES: usize = 30_000;
const MOST_COLLECTIONS: usize = 1000;
/// Each collection keeps this many examples, however rarely they were searched.
const OWN_EXAMPLES: usize = 20;

/// A linear SVM from a query's vector to its collection (Query2Vec, section 3.2).
pub struct Classifier {
    collections: Collections,
    planes: Vec<f32>,
}

impl Classifier {
    /// Refuses before training if there would be no room to learn `corpus`'s collections from a model of `whole`.
    pub fn check_room(corpus: &Corpus, whole: &Corpus, job: Job<'_>) -> Result<()> {
        let Some(source) = corpus.label_source() else { return Ok(()) };
        estimates::classifier(job, corpus.most_votes(source), MOST_EXAMPLES, whole)
    }

    /// `None` if the input does not put texts that the model knows into at least two collections.
    ///
    /// Texts are seen only through the saved space, so the planes hold nothing that `--min-users` withheld.
    pub fn train(space: &Space, corpus: &Corpus, job: Job<'_>) -> Result<Option<Self>> {
        let Some(source) = corpus.label_source() else { return Ok(None) };
        let (votes, withheld) = corpus.votes(source)?;
        Classifier::fit(space, source, votes, withheld, job)
    }

    /// The classifier of `old`, with a plane more for each collection that is first in `new`. A labels file replaces it.
    pub fn update(space: &Space, old: &Space, new: &Corpus, job: Job<'_>) -> Result<Option<Self>> {
        let known = old.collections()?.filter(|_| new.label_source() != Some(LabelSource::Labels));
        let Some(collections) = known else { return Classifier::train(space, new, job) };
        let source = collections.source;
        let width = old.info().dim + 1;
        let kept = Classifier { collections, planes: old.file().array(section::PLANES)?.to_vec() };
        let is_known = |name: &str| kept.collections.names.iter().any(|known| normalise(known) == normalise(name));
        let mut votes = new.votes(source)?.0;
        let names = BTreeSet::from_iter(votes.iter().map(|vote| vote.collection));
        let fresh: BTreeSet<&str> = names.into_iter().filter(|name| !is_known(name)).collect();
        if fresh.is_empty() {
            return Ok(Some(kept));
        }
        // The model's frequent queries and titles are what the new collections are not. No collection has an empty name.
        let voted = BTreeSet::from_iter(votes.iter().map(|vote| vote.text));
        let mut others = Vec::new();
        for kind in [Kind::Query, Kind::Doc].into_iter().filter(|&kind| old.holds(kind)) {
            let texts = old.most_frequent(kind, MOST_EXAMPLES / 4)?.into_iter();
            others.extend(texts.filter_map(|item| if kind == Kind::Doc { item.title } else { Some(item.key) }));
        }
        let others = others.iter().filter(|text| !voted.contains(text.as_str()));
        votes.extend(others.map(|text| Vote { text, collection: "", count: 1 }));
        let Some(learnt) = Classifier::fit(space, source, votes, 0, job)? else { return Ok(Some(kept)) };
        let added = learnt
            .collections
            .names
            .iter()
            .zip(learnt.planes.chunks(width))
            .filter(|(name, _)| fresh.contains(name.as_str()));
        let all: BTreeMap<_, _> = kept.collections.names.iter().zip(kept.planes.chunks(width)).chain(added).collect();
        let names = all.keys().copied().cloned().collect();
        Ok(Some(Classifier {
            planes: all.into_values().flatten().copied().collect(),
            collections: Collections { names, ..kept.collections },
        }))
    }

    fn fit(
        space: &Space,
        source: LabelSource,
        votes: Vec<Vote<'_>>,
        withheld: usize,
        job: Job<'_>,
    ) -> Result<Option<Self>> {
        let mut weighted = weigh(votes);
        let examples_given = weighted.len();
        let collections_given = sizes(&weighted).len() + withheld;
        job.stage("Learning collections")?;
        choose(&mut weighted);
        let embed = |(vote, _): &(Vote<'_>, f32)| space.direction(vote.text, Kind::Query);
        let vectors = weighted.par_iter().map(embed).collect::<Result<Vec<_>>>()?;
        let known = weighted.into_iter().zip(vectors).filter_map(|(vote, vector)| Some((vote, vector?)));
        let (weighted, vectors): (Vec<_>, Vec<_>) = known.unzip();

        let names: Vec<&str> = sizes(&weighted).into_keys().collect();
        if names.len() < 2 {
            let problem = "--labels needs queries that the model knows in at least two collections";
            let refusal = Error::Insufficient(format!("{problem}, and has them in {}", names.len()));
            return if source == LabelSource::Labels { Err(refusal) } else { Ok(None) };
        }
        let class = |vote: &Vote<'_>| names.partition_point(|&name| name < vote.collection) as u32;
        let examples: Vec<Example<'_>> = (weighted.iter().zip(&vectors))
            .map(|(&(vote, weight), vector)| Example { vector, class: class(&vote), weight })
            .collect();
        let collections = Collections {
            source,
            names: names.iter().map(|&name| name.into()).collect(),
            examples: examples.len(),
            examples_left_out: examples_given - examples.len(),
            left_out: collections_given - names.len(),
        };
        Ok(Some(Classifier { collections, planes: svm::fit(&examples, names.len() as u32, space.info().dim) }))
    }

    pub(crate) fn save(&self, mut file: FileWriter<'_>) -> Result<()> {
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
