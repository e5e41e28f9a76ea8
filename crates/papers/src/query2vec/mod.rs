//! Query2Vec ("Learning Deep Intentions from Heterogenous Search Logs"): skip-gram on the examples of up to four
//! grams, interleaved, in one table.

mod examples;
mod learner;
mod negatives;
mod noise;
mod passages;
#[cfg(test)]
mod tests;

use std::f64::consts::LN_2;

use session2vec_corpus::{Corpus, Job, Phrases, Terms};
use session2vec_data::{Error, Gram, Result};
use session2vec_format::{FileWriter, Info};
use session2vec_kernels::{SharedMatrix, padded};
use session2vec_train::{Checkpoints, Needs, Trainer, TrainingInput, randomise, zeros};

use crate::save::{OwnVectors, TrainedVectors};
use crate::word2vec::driver;
use crate::word2vec::embedding::Embedding;
use crate::word2vec::hierarchical::Hierarchical;
use crate::word2vec::plan::{Defaults, Plan};
use crate::word2vec::vocabulary::Vocabulary;
use examples::Pairing;
use learner::{Output, Query2VecLearner};
use negatives::Negatives;
use noise::Noise;
use passages::Passages;

const DEFAULTS: Defaults = Defaults {
    dim: 200,
    rate: 0.025,
    most_rate: 0.025,
    subsample: 1e-3,
    visits: 1000,
    budget: 30_000_000,
    most_min_count: 5,
};
/// In fewer words than this every term looks frequent, and subsampling would skip nearly all of them.
const SUBSAMPLED_WORDS: u64 = 100_000;
const NEGATIVES: usize = 5;
const SHARING: usize = 25;
/// The mean path through a Huffman tree of terms is shorter than this.
const LONGEST_PATH: usize = 32;
/// A query with this many clicks is an input of ClickGram as a whole. The paper drops rarer ones.
const FREQUENT_CLICKS: u32 = 10;

/// Skip-gram on text, queries, clicks and sessions.
#[derive(Debug)]
pub struct Query2Vec;

impl Trainer for Query2Vec {
    fn needs(&self) -> Needs {
        Needs { terms: Some(Phrases::Listed), takes_grams: true, ..Needs::TERMS }
    }

    fn train(&self, input: TrainingInput<'_>, file: FileWriter<'_>, job: Job<'_>) -> Result<()> {
        train(input.corpus, input.terms(), input.checkpoints, job)?.save(file, input.corpus, job)
    }
}

fn train<'a>(corpus: &Corpus, terms: &'a Terms, checkpoints: &Checkpoints, job: Job<'_>) -> Result<TrainedVectors<'a>> {
    let settings = job.settings;
    let grams = passages::choose(settings.grams.as_ref(), corpus, terms)?;
    let passages = Passages::collect(corpus, terms, &grams, settings.seed)?;
    let (counts, clicks) = passages.counts()?;
    let subsample = if counts.iter().sum::<u64>() < SUBSAMPLED_WORDS { 0.0 } else { DEFAULTS.subsample };
    let plan = Plan::new(settings, Defaults { subsample, ..DEFAULTS }, &counts);
    let whole: Vec<u64> = clicks.iter().copied().filter(|&clicks| clicks >= FREQUENT_CLICKS.into()).collect();
    let plan = plan.fitted(&[(&counts, 2), (&whole, 1)], corpus.element_count() + counts.len(), job)?;
    let vocabulary = Vocabulary::new(&counts, terms.in_order().iter().copied(), plan.min_count, plan.subsample);
    let frequent = Vocabulary::new(&clicks, corpus.queries.keys.ids(), FREQUENT_CLICKS.max(plan.min_count), 0.0);

    // Inputs start at zero and outputs at random, so a term that never predicts ends with no vector.
    let mut of_terms = zeros(vocabulary.len(), plan.dim)?;
    let mut of_queries = zeros(frequent.len(), plan.dim)?;
    let mut outputs = zeros(vocabulary.len(), plan.dim)?;
    randomise(&mut outputs, 3.0 / (plan.dim as f32).sqrt(), settings.seed);
    let tree = settings.hierarchical.then(|| vocabulary.tree());
    let negative = settings.negative.unwrap_or(NEGATIVES);
    let output = match &tree {
        Some(tree) => Output::Tree(Hierarchical::new(tree, &mut outputs)),
        None => Output::Negatives(Negatives {
            outputs: SharedMatrix::new(&mut outputs),
            noise: Noise::new(vocabulary.counts()),
            count: negative,
            sharing: settings.share_negatives.unwrap_or(SHARING),
        }),
    };
    let mut weights = [0.0; 4];
    grams.0.iter().for_each(|(&gram, &weight)| weights[gram as usize] = weight);
    let mut learner = Query2VecLearner {
        passages,
        pairing: Pairing { terms: &vocabulary, queries: &frequent, window: settings.window },
        weights,
        terms: SharedMatrix::new(&mut of_terms),
        queries: SharedMatrix::new(&mut of_queries),
        output,
        width: padded(plan.dim),
    };
    let losses = driver::run(&mut learner, plan.schedule, "Training Query2Vec", checkpoints, job)?;
    // An untrained model loses ln 2 on each choice. One that did far worse has blown up, even if it stayed finite.
    let choices = if settings.hierarchical { LONGEST_PATH } else { 1 + negative };
    if losses.iter().any(|&loss| loss > 2.0 * LN_2 * choices as f64) {
        return Err(Error::Diverged);
    }
    if losses.iter().all(|&loss| loss == 0.0) {
        let min_count = plan.min_count;
        let subsample = plan.subsample;
        let filters = format!("--min-count {min_count} and --subsample {subsample}");
        return Err(Error::Insufficient(format!("no two words occur together at {filters}, so nothing was learnt")));
    }
    Ok(TrainedVectors {
        elements: grams
            .has(Gram::Click)
            .then_some((Embedding { vocabulary: frequent, table: of_queries }, OwnVectors::FrequentQueries)),
        terms: Some((terms, Embedding { vocabulary, table: of_terms })),
        info: Info { grams: Some(grams), negative: tree.is_none().then_some(negative), ..plan.info(losses) },
    })
}
