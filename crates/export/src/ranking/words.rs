//! Each document's weighted words, as an engine's analyser would cut them from a query.

use std::collections::BTreeMap;

use session2vec_data::{Kind, Result};
use session2vec_search::Space;
use session2vec_search::joint::{WordWeight, WordWeights};
use session2vec_text::{Analyser, is_hangul, is_paired, normalise};

use super::{Fields, compounds};
use crate::analysis::{spellings, terms, terms_and_pairs};

/// What a word in [`Fields::words`] is worth, and what each further field adds.
pub(super) const WORD_WEIGHT: u32 = 2;
pub(super) const EXTRA_WEIGHTS: [u32; 4] = [1, 2, 4, 8];
/// A word that a title lacks brings its document in only if it is worth this much. Any other just moves it up.
const TELLING_WEIGHT: u32 = 6;
/// The share of all weights that are cut to the highest that the fields can hold.
const CLIPPED: f32 = 0.003;
/// The weights are fitted on this many queries, and their scale is measured on this many documents.
const EXAMPLES: usize = 1500;
const SAMPLED_DOCS: usize = 512;
/// Lucene cuts a longer word.
const LONGEST_WORD: usize = 255;

/// The name of the field whose words are worth `weight` more.
pub(super) fn extra_field(weight: u32) -> String {
    format!("plus{weight}")
}

pub(super) struct Words<'a> {
    /// In order.
    words: Vec<String>,
    titles: Vec<&'a str>,
    weights: WordWeights<'a>,
    /// The weight that counts as 1.
    unit: f32,
    /// Whether the catalogue is in Chinese or Japanese, whose characters are then paired.
    pub is_paired: bool,
}

impl<'a> Words<'a> {
    /// The words come from the titles, keywords, terms and queries that the model holds, so none was withheld.
    pub fn of(space: &'a Space) -> Result<Self> {
        let analyser = space.info().analyser;
        space.items(Kind::Doc)?;
        let titles = space.titles()?;
        let titles = Vec::from_iter((0..titles.len() as u32).map(|doc| titles.get(doc)));
        let has_pairs = |title: &&&str| title.char_indices().any(|(at, _)| is_paired(&title[at..]));
        let is_paired = titles.iter().filter(has_pairs).count() * 10 > titles.len();
        let cut = if is_paired { terms_and_pairs } else { terms };

        let mut uses = BTreeMap::<String, u32>::new();
        let mut queries = Vec::new();
        titles.iter().flat_map(|title| cut(title)).for_each(|word| *uses.entry(word).or_default() += 1);
        // These count no use, so that a name is given only to its own documents. The words of descriptions
        // would double the export's size, and the site's own query finds those.
        space.keyword_cells()?.into_iter().flat_map(cut).for_each(|word| _ = uses.entry(word).or_default());
        for kind in [Kind::Term, Kind::Query].into_iter().filter(|&kind| space.holds(kind)) {
            let items = space.items(kind)?;
            for (id, &count) in (0..).zip(items.counts) {
                for word in cut(items.keys.get(id)) {
                    let uses = uses.entry(word).or_default();
                    *uses = uses.saturating_add(count);
                }
                queries.extend((kind == Kind::Query).then(|| items.keys.get(id)));
            }
        }
        let forms: Vec<String> =
            uses.keys().flat_map(|word| forms(word, analyser)).flat_map(|form| cut(&form)).collect();
        forms.into_iter().for_each(|form| _ = uses.entry(form).or_default());
        uses.retain(|word, _| word.len() <= LONGEST_WORD);

        let counted: Vec<(&str, u32)> = uses.iter().map(|(word, &uses)| (word.as_str(), uses)).collect();
        let place = |word: &String| counted.binary_search_by_key(&word.as_str(), |&(word, _)| word).ok();
        let example = |text: String| {
            let places = cut(&text).iter().filter_map(place).map(|at| at as u32).collect();
            (text, places)
        };
        let examples: Vec<_> = examples(&queries, &titles, analyser).into_iter().map(example).collect();
        let weights = WordWeights::fit(space, &counted, &examples)?;

        let sample = Vec::from_iter((0..titles.len() as u32).step_by(titles.len().div_ceil(SAMPLED_DOCS).max(1)));
        let mut sample = Vec::from_iter(weights.of(&sample).concat().iter().map(|word| word.weight));
        sample.sort_by(|a, b| b.total_cmp(a));
        let high = sample.get((sample.len() as f32 * CLIPPED) as usize).map_or(1.0, |high| high.max(f32::EPSILON));
        let unit = high / (WORD_WEIGHT + EXTRA_WEIGHTS.iter().sum::<u32>()) as f32;
        Ok(Words { words: uses.into_keys().collect(), titles, weights, unit, is_paired })
    }

    /// Whether a title has `word`, or it is a way to write a word of the model's.
    pub fn has(&self, word: &str) -> bool {
        self.words.binary_search_by_key(&word, String::as_str).is_ok()
    }

    /// Those of a document with no words. Each field is there, so that it replaces what an earlier export wrote.
    pub fn no_fields(&self) -> Fields {
        Fields { weights: EXTRA_WEIGHTS.map(|weight| (extra_field(weight), String::new())).into(), ..Fields::default() }
    }

    /// With `is_cut_twice`, the query is cut into characters and again into pairs, so any other word is met twice.
    pub fn fields(&self, docs: &[u32], is_cut_twice: bool) -> Vec<Fields> {
        let fields = |(weights, &doc): (Vec<WordWeight>, &u32)| {
            let mut matching = Vec::new();
            let mut extras = EXTRA_WEIGHTS.map(|weight| (weight, Vec::new()));
            for weighted in weights {
                let word = self.words[weighted.word as usize].as_str();
                let times = if is_cut_twice && !is_paired(word) { 2.0 } else { 1.0 };
                let mut weight = (weighted.weight / self.unit / times).round() as u32;
                if weight >= TELLING_WEIGHT || weighted.is_in_title {
                    matching.push(word);
                    weight = weight.saturating_sub(WORD_WEIGHT).min(EXTRA_WEIGHTS.iter().sum());
                }
                extras.iter_mut().filter(|(bit, _)| weight & bit != 0).for_each(|(_, words)| words.push(word));
            }
            let weights = extras.map(|(weight, words)| (extra_field(weight), words.join(" "))).into();
            let title = self.titles[doc as usize];
            let joined = compounds::joined(title, |word| self.has(word));
            Fields {
                words: matching.join(" "),
                joined,
                numbers: compounds::numbers(title),
                weights,
                ..Fields::default()
            }
        };
        self.weights.of(docs).into_iter().zip(docs).map(fields).collect()
    }
}

/// The other ways in which people type `word`: without its accents, and with the letters that we fold.
fn forms(word: &str, analyser: Analyser) -> Vec<String> {
    let normalised = normalise(word);
    let mut forms = spellings(&normalised, analyser, |_| false);
    if !word.contains(is_hangul) {
        forms.push(analyser.letters(&normalised));
    }
    forms
}

/// Queries to fit the weights on: the model's own, and for the rest a few words of a title.
fn examples(queries: &[&str], titles: &[&str], analyser: Analyser) -> Vec<String> {
    let spread = queries.iter().step_by(queries.len().div_ceil(EXAMPLES * 2 / 3).max(1));
    let mut examples: Vec<String> = spread.map(|query| query.to_string()).collect();
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in examples.len()..EXAMPLES {
        let title = normalise(rng.choice(titles).unwrap_or(&""));
        let words = analyser.words(&title);
        let length = rng.usize(1..=3).min(words.len());
        let mut chosen = words[rng.usize(..=words.len() - length)..][..length].to_vec();
        chosen.extend(rng.choice(&words).filter(|word| !chosen.contains(word)));
        examples.push(chosen.join(" "));
    }
    examples
}
