//! A log in two parts: one that models are trained on, and one that they never see.

mod choices;
mod present_order;
mod survey;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap};

use session2vec_corpus::{Corpus, HeldOut, Inputs, Job, KeptAudit, Observer, Settings};
use session2vec_data::{Kind, Result};
use session2vec_format::Split;
use session2vec_logs::Counts;
use session2vec_search::{Item, Space};
use session2vec_text::Analyser;
use session2vec_train::InversePropensities;
use xxhash_rust::xxh3::xxh3_64;

pub use survey::Survey;

use crate::train::train_unsaved;
use crate::trainers::training_job;
use choices::Choices;
use present_order::PresentOrder;

/// More distinct queries than this are sampled.
const MOST_CASES: usize = 5000;

/// A held-out query, and what people went on to choose.
#[derive(Clone, Debug)]
pub struct Case {
    /// Its normalised text.
    pub query: String,
    /// Whether it and its first answer may be shown, under `min_users`.
    pub is_public: bool,
    /// Its held-out searches that led to anything.
    pub searches: u64,
    /// Its searches in the training part.
    pub training_searches: u64,
    /// What was chosen and a ranker could know, each with how often, most often first. Never empty.
    pub answers: Vec<Item>,
    /// What each answer is worth: how often it was chosen, over how much it was looked at if the log tells.
    pub gains: Vec<f64>,
    /// The site's own results, if the log tells. An empty key stands for one that nobody clicked.
    pub present_order: Option<Vec<String>>,
}

/// A log that is split for a fair comparison: the latest fifth of its sessions is held out or, where it has no
/// times, a fifth of its queries.
#[derive(Debug)]
pub struct Study {
    whole: Corpus,
    training: Corpus,
    held: BTreeMap<Kind, Choices>,
    propensities: InversePropensities,
    present_order: PresentOrder,
    split: Split,
    counts: Counts,
}

impl Study {
    /// Reads and splits the input.
    pub fn read(inputs: &Inputs, settings: &Settings, observer: Observer<'_>) -> Result<Self> {
        let audit = KeptAudit::default();
        let observer = audit.watching(observer);
        let job = Job::new(settings, &observer)?;
        let whole = job.on_threads(|| Corpus::read(inputs, job))?;
        let held_out = HeldOut::latest(&whole.sessions)?.unwrap_or(HeldOut::Queries(settings.seed));
        let mut number = 0;
        let mut held: BTreeMap<Kind, Choices> = [Kind::Doc, Kind::Query].map(|kind| (kind, Choices::default())).into();
        let training = whole.part(whole.catalog(|_| true), settings, |session, keep| {
            // A session goes whole to one side, so one that reaches past the cut is held out.
            number += 1;
            let is_held = held_out.touches(number, session);
            if is_held {
                held.iter_mut().for_each(|(&kind, choices)| choices.add(kind, session));
            }
            if is_held { Ok(()) } else { keep(session) }
        })?;
        let propensities =
            InversePropensities::of(&whole.sessions, |number, session| held_out.touches(number, session))?;
        let mut present_order = PresentOrder::default();
        let mut number = 0;
        whole.sessions.for_each(|session| {
            number += 1;
            if held_out.touches(number, session) {
                present_order.add(session, |query| held[&Kind::Doc].0.contains_key(&query));
            }
        })?;
        Ok(Study {
            whole,
            training,
            held,
            propensities,
            present_order,
            split: held_out.split(),
            counts: audit.get().counts,
        })
    }

    /// Trains a model on the training part, in a nameless file. Its vocabulary and tuning come from that part alone.
    pub fn train(&self, settings: &Settings, observer: Observer<'_>) -> Result<Space> {
        let job = training_job(settings, observer)?.beside(&self.whole)?.beside(&self.training)?;
        // The cosine rule cuts a corpus's sessions, so each model gets a copy.
        let mut copy = self.training.part(self.training.catalog(|_| true), settings, |session, keep| keep(session))?;
        job.on_threads(|| train_unsaved(&mut copy, job))
    }

    /// The cases for ranking documents or next queries, and how many more have no answer that a ranker could know.
    pub fn cases(&self, kind: Kind) -> (Vec<Case>, usize) {
        let held = self.held.get(&kind).into_iter().flat_map(|choices| &choices.0);
        let names = if kind == Kind::Doc { &self.whole.docs.keys } else { &self.whole.queries.keys };
        let case = |(&query, (searches, counts)): (&u32, &(u64, BTreeMap<u32, u32>))| {
            let answer = |(&item, &count): (&u32, &u32)| {
                let weight = if kind == Kind::Doc { self.propensities.get(query, item) } else { 1.0 };
                Some((Item { count, ..self.candidate(kind, &names[item])? }, f64::from(count) * f64::from(weight)))
            };
            let mut known: Vec<_> = counts.iter().filter_map(answer).collect();
            known.sort_by_key(|(answer, _)| std::cmp::Reverse(answer.count));
            let (answers, gains): (Vec<Item>, _) = known.into_iter().unzip();
            let text = &self.whole.queries.keys[query];
            let queries = &self.training.queries;
            (!answers.is_empty()).then(|| Case {
                query: text.into(),
                is_public: self.whole.is_public[query as usize] && self.is_shown(kind, &answers[0].key),
                searches: *searches,
                training_searches: queries.keys.find(text).map_or(0, |query| queries.counts[query as usize]),
                answers,
                gains,
                present_order: self.present_order(query).filter(|_| kind == Kind::Doc),
            })
        };
        let mut cases: Vec<Case> = held.clone().filter_map(case).collect();
        let unanswerable = held.count() - cases.len();
        cases.sort_by_cached_key(|case| xxh3_64(case.query.as_bytes()));
        cases.truncate(MOST_CASES);
        (cases, unanswerable)
    }

    /// The documents of the training part, which a search engine has though a model may withhold some, or its public
    /// queries. A URL's words stand in for a title.
    pub fn candidates(&self, kind: Kind) -> Vec<Item> {
        let keys = if kind == Kind::Doc { &self.training.docs.keys } else { &self.training.queries.keys };
        let with_text = |id: u32| {
            let title = (kind == Kind::Doc).then(|| self.training.doc_text(id).into_owned());
            Some(Item { title, ..self.candidate(kind, &keys[id])? })
        };
        keys.ids().filter_map(with_text).collect()
    }

    /// For each query of the training part, the candidates that it led to there, with how often, most often first.
    pub fn choices(&self, kind: Kind) -> Result<HashMap<&str, Vec<(&str, u32)>>> {
        let corpus = &self.training;
        let mut choices = Choices::default();
        corpus.sessions.for_each(|session| choices.add(kind, session))?;
        let keys = if kind == Kind::Doc { &corpus.docs.keys } else { &corpus.queries.keys };
        let ranked = |(query, (_, counts)): (u32, (u64, BTreeMap<u32, u32>))| {
            let mut items: Vec<_> =
                counts.into_iter().filter(|&(item, _)| kind == Kind::Doc || corpus.is_public[item as usize]).collect();
            items.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
            (&corpus.queries.keys[query], items.into_iter().map(|(item, count)| (&keys[item], count)).collect())
        };
        Ok(choices.0.into_iter().map(ranked).collect())
    }

    /// The queries with at least this many searches make up half of the training part's.
    pub fn head_searches(&self) -> u64 {
        let mut counts = self.training.queries.counts.clone();
        counts.sort_unstable_by_key(|&count| std::cmp::Reverse(count));
        let half = counts.iter().sum::<u64>().div_ceil(2);
        let mut sum = 0;
        let median = counts.into_iter().find(|count| {
            sum += count;
            sum >= half
        });
        // A query that was typed once is no head, even where most were.
        median.unwrap_or(0).max(2)
    }

    /// How text is cut into words.
    pub fn analyser(&self) -> Analyser {
        self.whole.analyser
    }

    /// A document that no ranker could know is worth nothing, so it takes no place from the site either.
    fn present_order(&self, query: u32) -> Option<Vec<String>> {
        let keys =
            self.present_order.of(query)?.into_iter().map(|doc| doc.map_or("", |doc| &self.whole.docs.keys[doc]));
        Some(
            keys.filter(|key| key.is_empty() || self.training.docs.keys.find(key).is_some())
                .map(String::from)
                .collect(),
        )
    }

    fn is_shown(&self, kind: Kind, key: &str) -> bool {
        let items = if kind == Kind::Doc { &self.training.docs } else { &self.training.queries };
        items.keys.find(key).is_some_and(|id| self.training.is_held(kind, id))
    }

    fn candidate(&self, kind: Kind, key: &str) -> Option<Item> {
        let corpus = &self.training;
        let items = if kind == Kind::Doc { &corpus.docs } else { &corpus.queries };
        let id = items.keys.find(key).filter(|&id| kind == Kind::Doc || corpus.is_public[id as usize])?;
        let title = if kind == Kind::Doc { corpus.title(id).map(String::from) } else { None };
        Some(Item { key: key.into(), count: items.counts[id as usize].try_into().unwrap_or(u32::MAX), title })
    }
}
