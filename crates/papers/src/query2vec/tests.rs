//! The exact training pairs of each gram.

use std::collections::BTreeSet;

use fastrand::Rng;
use session2vec_corpus::{Inputs, Phrases};

use super::examples::{Examples, Input, Pairing};
use super::passages::{Passages, Scratch};
use super::*;

const LOG: &str = "session,query,doc,title\n\
    s1,red wool hat,,\n\
    s1,warm cap,d1,Knit beanie\n\
    s2,warm cap,d2,Fleece hood\n";
const TEXT: &str = "snow falls softly\nalone\n";

struct Case {
    grams: &'static str,
    window: usize,
    min_count: u32,
    subsample: f64,
}

impl Case {
    fn of(grams: &'static str) -> Self {
        Case { grams, window: 1, min_count: 1, subsample: 0.0 }
    }

    /// One epoch's pairs as `input>target`, sorted. A query is frequent here from two clicks.
    fn pairs(&self, seed: u64) -> Vec<String> {
        let folder = tempfile::tempdir().unwrap();
        let [log, text] = [("log.csv", LOG), ("text.txt", TEXT)].map(|(name, contents)| {
            std::fs::write(folder.path().join(name), contents).unwrap();
            vec![folder.path().join(name)]
        });
        let inputs = Inputs { logs: log, texts: text, ..Inputs::default() };
        let corpus = Corpus::read(&inputs, Job::plain()).unwrap();
        let terms = Terms::of(&corpus, Phrases::Listed, Job::plain()).unwrap();
        let passages = Passages::collect(&corpus, &terms, &self.grams.parse().unwrap(), seed).unwrap();
        let (counts, clicks) = passages.counts().unwrap();
        let vocabulary = Vocabulary::new(&counts, terms.keys.ids(), self.min_count, self.subsample);
        let frequent = Vocabulary::new(&clicks, corpus.queries.keys.ids(), 2, 0.0);
        let pairing = Pairing { terms: &vocabulary, queries: &frequent, window: self.window };

        let mut examples = Examples::default();
        let rng = &mut Rng::with_seed(seed);
        for block in 0..passages.blocks() {
            passages.for_each(block, &mut Scratch::default(), |passage| examples.add(passage, pairing, rng)).unwrap();
        }
        let term = |row: u32| &terms.keys[vocabulary.items()[row as usize]];
        let mut pairs = Vec::new();
        for example in &examples.list {
            let input = match example.input {
                Input::Term(row) => term(row).to_string(),
                Input::Query(row) => corpus.queries.keys[frequent.items()[row as usize]].replace(' ', "_"),
            };
            pairs.extend(examples.targets_of(example).iter().map(|&row| format!("{input}>{}", term(row))));
        }
        pairs.sort();
        pairs
    }
}

fn sorted(pairs: &[&str]) -> Vec<String> {
    let mut pairs: Vec<String> = pairs.iter().flat_map(|pairs| pairs.split_whitespace()).map(String::from).collect();
    pairs.sort();
    pairs
}

const SKIP: &str = "snow>falls falls>snow falls>softly softly>falls knit>beanie beanie>knit fleece>hood hood>fleece";
const QUERY: &str = "red>wool wool>red wool>hat hat>wool warm>cap cap>warm warm>cap cap>warm";
const CLICK: &str = "warm>knit warm>beanie cap>knit cap>beanie warm_cap>knit warm_cap>beanie \
    warm>fleece warm>hood cap>fleece cap>hood warm_cap>fleece warm_cap>hood";
const ACROSS_QUERIES: &str = "hat>warm warm>hat";

#[test]
fn each_gram_has_exactly_its_pairs() {
    assert_eq!(Case::of("skip").pairs(1), sorted(&[SKIP]));
    assert_eq!(Case::of("query").pairs(1), sorted(&[QUERY]));
    assert_eq!(Case::of("click").pairs(1), sorted(&[CLICK]));
    assert_eq!(Case::of("session").pairs(1), sorted(&[QUERY, ACROSS_QUERIES]));
    assert_eq!(Case::of("skip,query,click,session").pairs(1), sorted(&[SKIP, QUERY, CLICK, QUERY, ACROSS_QUERIES]));
}

#[test]
fn the_window_widens_skipgram_and_sessiongram_alone() {
    let added_by_two = |grams| {
        let near = Case::of(grams).pairs(1);
        let far = (0..12).flat_map(|seed| Case { window: 2, ..Case::of(grams) }.pairs(seed));
        Vec::from_iter(far.filter(|pair| !near.contains(pair)).collect::<BTreeSet<_>>())
    };
    assert_eq!(added_by_two("skip"), sorted(&["snow>softly softly>snow"]));
    assert_eq!(added_by_two("session"), sorted(&["red>hat hat>red wool>warm warm>wool hat>cap cap>hat"]));
    assert!(added_by_two("query,click").is_empty());
}

#[test]
fn rare_terms_and_some_frequent_ones_are_skipped() {
    assert_eq!(Case { min_count: 2, ..Case::of("query") }.pairs(1), sorted(&["warm>cap cap>warm"; 2]));
    // Each of the two terms stays with a chance of √(0.35 / 2) + 0.35 / 2, so both stay in 35% of 80 queries.
    let pairs = (0..40).flat_map(|seed| Case { subsample: 0.05, ..Case::of("query") }.pairs(seed));
    let kept = pairs.filter(|pair| pair == "warm>cap").count();
    assert!((16..=40).contains(&kept), "{kept}");
}
