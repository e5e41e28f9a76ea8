//! Other ways to write a query, by the synonyms and corrections of a model that is trained on the log.

use std::ops::Range;

use hashbrown::HashMap;
use session2vec_corpus::{Corpus, Job, Settings, without_losses};
use session2vec_data::{Error, Kind, Result};
use session2vec_pipeline::train_unsaved;
use session2vec_search::{Relation, Space, Synonym};
use session2vec_text::{Analyser, normalise};

use crate::catalog::{Catalog, Offer};

/// Synonyms and corrections come from a model's counts, so its vectors are small and are not trained.
const DIM: usize = 8;
const EPOCHS: u32 = 0;

/// A query in other words.
#[derive(Clone, Debug)]
pub(crate) struct Rewording {
    pub text: String,
    /// What was replaced, and by what.
    pub pairs: Vec<Synonym>,
}

impl Rewording {
    /// Whether it has the same words, rightly spelt.
    pub fn is_respelling(&self) -> bool {
        self.pairs.iter().all(|pair| matches!(pair.relation, Relation::Spelling | Relation::Spacing))
    }
}

#[derive(Clone, Default)]
pub(crate) struct Speller {
    analyser: Analyser,
    /// Under the first word of `from`, best supported first. A pair that holds both ways is here twice.
    synonyms: HashMap<String, Vec<Synonym>>,
    corrections: HashMap<u32, String>,
}

impl Speller {
    /// Learns from `corpus` what is needed for these `queries` of it.
    pub fn learn(corpus: &mut Corpus, queries: &[u32], job: Job<'_>) -> Result<Self> {
        let mut speller = Speller { analyser: corpus.analyser, ..Speller::default() };
        let Some(space) = model_for(queries, corpus, job)? else { return Ok(speller) };
        job.stage("Finding synonyms")?;
        speller.corrections.extend(corrections(&space, corpus, queries)?);
        let synonyms = if space.holds(Kind::Query) { space.synonyms()? } else { Vec::new() };
        for synonym in synonyms.into_iter().filter(is_safe) {
            let back = Synonym { from: synonym.to.clone(), to: synonym.from.clone(), ..synonym.clone() };
            let both = (synonym.relation != Relation::Spelling).then_some(back).into_iter().chain([synonym]);
            both.for_each(|pair| speller.add(pair));
        }
        Ok(speller)
    }

    /// A slip that many make, with no click or retyping to give it away, passes for a word in a model of the log. So
    /// those of the `failing` queries that still match no product are put to a model of the catalogue alone.
    pub fn learn_from_catalog(
        &mut self,
        catalog: &Catalog,
        corpus: &Corpus,
        failing: &[u32],
        job: Job<'_>,
    ) -> Result<()> {
        let matches = |text: &str| catalog.offer(text) != Offer::Nothing;
        let is_open =
            |&query: &u32| !matches(&corpus.queries.keys[query]) && !self.correction(query).is_some_and(matches);
        let queries: Vec<u32> = failing.iter().copied().filter(is_open).collect();
        let mut products = corpus.part(corpus.catalog(|_| true), job.settings, |_, _| Ok(()))?;
        if let Some(space) = model_for(&queries, &mut products, job.beside(corpus)?)? {
            self.corrections.extend(corrections(&space, corpus, &queries)?.filter(|(_, text)| matches(text)));
        }
        Ok(())
    }

    /// From now on `pair` applies too, one way.
    pub fn add(&mut self, pair: Synonym) {
        let first = self.analyser.words(&pair.from).first().copied().unwrap_or_default();
        let pairs = self.synonyms.entry_ref(first).or_default();
        if pairs.iter().all(|known| (&known.from, &known.to) != (&pair.from, &pair.to)) {
            pairs.push(pair);
        }
    }

    /// What `correct` makes of a query.
    pub fn correction(&self, query: u32) -> Option<&str> {
        self.corrections.get(&query).map(String::as_str)
    }

    /// `text` with each pair that applies to it, those of spelling first.
    pub fn by_synonyms(&self, text: &str) -> Vec<Rewording> {
        let words = self.analyser.words(text);
        let mut found = Vec::new();
        for at in 0..words.len() {
            for pair in self.synonyms.get(words[at]).into_iter().flatten() {
                let from = self.analyser.words(&pair.from);
                if words[at..].starts_with(&from) {
                    let mut reworded = text.to_owned();
                    reworded.replace_range(span(text, &words[at..at + from.len()]), &pair.to);
                    found.push(Rewording { text: reworded, pairs: vec![pair.clone()] });
                }
            }
        }
        found.sort_by_key(|rewording| !rewording.is_respelling());
        found
    }

    /// `typed` as `meant`, by a pair for each word that differs. A rule applies to every query, so a word that
    /// `is_real` keeps the words beside it.
    pub fn respelt(&self, typed: &str, meant: &str, is_real: impl Fn(&str) -> bool) -> Rewording {
        let texts = [typed, meant];
        let words = texts.map(|text| self.analyser.words(text));
        let start = words[0].iter().zip(&words[1]).take_while(|(a, b)| a == b).count();
        let rests = words.each_ref().map(|words| &words[start..]);
        let end = rests[0].iter().rev().zip(rests[1].iter().rev()).take_while(|(a, b)| a == b).count();
        let sides = rests.map(|rest| &rest[..rest.len() - end]);
        let mut pairs: Vec<[&str; 2]> = if sides[0].len() == sides[1].len() {
            sides[0].iter().zip(sides[1]).filter(|(from, to)| from != to).map(|(&from, &to)| [from, to]).collect()
        } else {
            vec![[0, 1].map(|side| &texts[side][span(texts[side], sides[side])])]
        };
        if pairs.is_empty() || pairs.iter().any(|[from, to]| from.is_empty() || to.is_empty() || is_real(from)) {
            pairs = vec![texts];
        }
        let pair = |[from, to]: [&str; 2]| {
            let is_spacing = letters(from) == letters(to);
            unattested(from, to, if is_spacing { Relation::Spacing } else { Relation::Spelling }, texts)
        };
        Rewording { text: meant.into(), pairs: pairs.into_iter().map(pair).collect() }
    }
}

/// A model of `corpus`, unless there are no `queries` to ask it or it would have no words, as emoji have none.
fn model_for(queries: &[u32], corpus: &mut Corpus, job: Job<'_>) -> Result<Option<Space>> {
    if queries.is_empty() {
        return Ok(None);
    }
    let settings = &Settings { dim: Some(DIM), epochs: Some(EPOCHS), ..job.settings.clone() };
    match train_unsaved(corpus, Job { settings, observer: &without_losses(job.observer), ..job }) {
        Err(Error::Insufficient(_)) => Ok(None),
        space => space.map(Some),
    }
}

/// Those of the `queries` of `corpus` that `space` corrects, each with its correction.
fn corrections(space: &Space, corpus: &Corpus, queries: &[u32]) -> Result<impl Iterator<Item = (u32, String)>> {
    let texts: Vec<&str> = queries.iter().map(|&query| &corpus.queries.keys[query]).collect();
    Ok(queries.iter().zip(space.correct(&texts)?).filter_map(|(&query, text)| Some((query, normalise(&text?)))))
}

/// Different words that lead to the same clicks only beside other words may owe that to those: any two do after a
/// product's name. So somebody must have retyped one as the other, or typed them alone.
fn is_safe(pair: &Synonym) -> bool {
    pair.relation != Relation::Synonym || pair.rewrites > 0 || pair.example.contains(&pair.from)
}

/// A pair that is not among the model's, for which these queries are the `example`.
pub(crate) fn unattested(from: &str, to: &str, relation: Relation, example: [&str; 2]) -> Synonym {
    let example = example.map(String::from);
    Synonym { from: from.into(), to: to.into(), relation, clicks: 0, overlap: None, rewrites: 0, contexts: 1, example }
}

/// `text` without spaces or punctuation.
pub(crate) fn letters(text: &str) -> String {
    text.replace(|letter: char| !letter.is_alphanumeric(), "")
}

/// Where these successive `words` of `text` stand in it.
fn span(text: &str, words: &[&str]) -> Range<usize> {
    let start_of = |word: &str| word.as_ptr().addr() - text.as_ptr().addr();
    words.first().zip(words.last()).map_or(0..0, |(first, last)| start_of(first)..start_of(last) + last.len())
}
