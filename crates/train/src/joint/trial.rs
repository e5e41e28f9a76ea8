//! A trial run on most of the log, validated on the rest, which chooses the epochs and fits the ranker.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use session2vec_corpus::{Corpus, Job, Phrases, Settings, Terms};
use session2vec_data::{Kind, Result, Variant};
use session2vec_format::{HeldBack, Split};
use session2vec_kernels::Matrix;
use session2vec_search::joint::Rankers;
use session2vec_search::{Space, nearest};

use super::cases::{Case, DEPTH, MOST_CASES, cases, mean};
use super::estimates;
use super::holdout::Holdout;
use super::optimiser::Optimiser;
use super::run::{Run, affordable_epochs};
use super::training_set::{Hyperparameters, TrainingSet};
use super::validation::{FEWEST_CASES, Tested};

/// The epochs after which the trial run is tested.
const TRIAL_EPOCHS: [f64; 4] = [2.0, 5.0, 12.0, 30.0];
/// The epochs where there are too few cases to choose by.
const DEFAULT_EPOCHS: f64 = 12.0;
/// The most fifths of a log that are held back in turn.
const MOST_FIFTHS: u32 = 4;
/// Training longer must gain this much to be worth its time.
const LEAST_GAIN: f64 = 1.003;

/// What the trial run found.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Tuning {
    pub epochs: f64,
    pub rankers: Rankers,
    pub held_back: BTreeMap<Kind, HeldBack>,
}

/// How to train on a log with this many examples in an epoch.
pub(crate) fn tune(corpus: &Corpus, hyperparameters: Hyperparameters, epoch_size: f64, job: Job<'_>) -> Result<Tuning> {
    if let Some(epochs) = job.settings.epochs.map(f64::from) {
        return trial(corpus, hyperparameters, &[epochs], epochs, job);
    }
    let most = affordable_epochs(epoch_size);
    // With only rewrites to learn from, the ranker goes on gaining after the vectors alone have stopped.
    let first = usize::from(corpus.clicks() == 0);
    let mut stops = Vec::from_iter(TRIAL_EPOCHS[first..].iter().map(|epochs| epochs.min(most)));
    stops.dedup();
    trial(corpus, hyperparameters, &stops, DEFAULT_EPOCHS.min(most), job)
}

/// Tries each of `stops`, a rising number of epochs, until the vectors get no better. With too few cases to tell, the
/// epochs are `default_epochs`.
pub(crate) fn trial(
    corpus: &Corpus,
    hyperparameters: Hyperparameters,
    stops: &[f64],
    default_epochs: f64,
    job: Job<'_>,
) -> Result<Tuning> {
    job.stage("Trial run")?;
    let mut tuning = Tuning { epochs: default_epochs, ..Tuning::default() };
    let Some((split, epochs, mut tested)) = test(corpus, 0, hyperparameters, stops, job)? else { return Ok(tuning) };
    // A ranker that is fitted to few cases owes much to chance. A small log is quickly tried again on others.
    for fifth in 1..MOST_FIFTHS {
        if split != Split::Sessions || tested.values().any(|tested| tested.cases.len() >= MOST_CASES) {
            break;
        }
        let more = test(corpus, fifth, hyperparameters, &[epochs], job)?;
        more.into_iter().flat_map(|(.., more)| more).for_each(|(kind, more)| tested.entry(kind).or_default().add(more));
    }

    job.stage("Fitting the ranker")?;
    for (kind, tested) in tested {
        let (ranker, scores) = tested.fit(kind, split);
        if !scores.too_few {
            tuning.epochs = epochs;
            tuning.rankers.insert(kind, ranker);
        }
        tuning.held_back.insert(kind, scores);
    }
    Ok(tuning)
}

/// How the log was split, the best of the epochs, and what that model made of the cases of each kind.
type Test = (Split, f64, BTreeMap<Kind, Tested>);

/// Trains without one `fifth` of the log, and tests on that. `None` if it has too few cases.
fn test(
    corpus: &Corpus,
    fifth: u32,
    hyperparameters: Hyperparameters,
    stops: &[f64],
    job: Job<'_>,
) -> Result<Option<Test>> {
    let holdout = Holdout::of(corpus, job.settings, fifth)?;
    if holdout.cases.values().all(|cases| cases.len() < FEWEST_CASES) {
        return Ok(None);
    }
    let rest = &holdout.rest;
    let job = job.beside(rest)?;
    let terms = Terms::of(rest, Phrases::Listed, job)?;
    let cases: usize = holdout
        .cases
        .values()
        .map(|cases| {
            cases.len().min(MOST_CASES) + usize::from(fifth > 0) * (cases.len() * fifth as usize).min(MOST_CASES)
        })
        .sum();
    let job = estimates::trial(job.beside(&terms)?, rest, &terms, hyperparameters.dim, cases)?;
    let set = TrainingSet::of(rest, &terms, hyperparameters, job)?.0;
    let mut run = Run::new(&set)?;
    let mut optimiser = Optimiser::first(&set)?;
    let mut best: Option<TrialModel> = None;
    for &epochs in stops {
        // A part of an epoch of a sample would be too few steps to stand for the final run.
        run.advance(&mut optimiser, epochs.max(1.0), || false, job)?;
        let model = TrialModel::at(epochs, &set, &optimiser.table, corpus, &holdout, job.settings)?;
        if best.as_ref().is_some_and(|best| model.overall() <= best.overall() * LEAST_GAIN) {
            break;
        }
        best = Some(model);
    }
    drop(optimiser);
    let Some(TrialModel { epochs, space, cases, scores }) = best else { return Ok(None) };
    let tested = cases.into_iter().map(|(kind, cases)| Ok((kind, Tested::of(&space, kind, cases, &scores[&kind])?)));
    Ok(Some((holdout.split, epochs, tested.collect::<Result<_>>()?)))
}

/// The trial model after some epochs, with the cases put to it.
struct TrialModel {
    epochs: f64,
    space: Space,
    cases: BTreeMap<Kind, Vec<Case>>,
    /// Each one's NDCG by the vectors alone.
    scores: BTreeMap<Kind, Vec<f64>>,
}

impl TrialModel {
    /// The trial model is a real model in a nameless file, so that it is tuned through the code that will answer.
    fn at(
        epochs: f64,
        set: &TrainingSet<'_>,
        table: &Matrix,
        corpus: &Corpus,
        holdout: &Holdout,
        settings: &Settings,
    ) -> Result<Self> {
        let space = Space::temporary(|file| set.save_for_trial(file, table, settings))?;
        let mut model = TrialModel { epochs, space, cases: BTreeMap::new(), scores: BTreeMap::new() };
        for (&kind, held) in &holdout.cases {
            let cases = cases(corpus, &model.space, kind, held)?;
            if !cases.is_empty() {
                let vectors: Vec<_> = cases.iter().map(|case| case.query.vector()).collect();
                let found = nearest(model.space.vectors(kind, Variant::A)?, &vectors, DEPTH + 1);
                let score =
                    |(case, found): (&Case, Vec<(f32, u32)>)| case.ndcg(kind, found.into_iter().map(|(_, item)| item));
                model.scores.insert(kind, cases.iter().zip(found).map(score).collect());
                model.cases.insert(kind, cases);
            }
        }
        Ok(model)
    }

    fn overall(&self) -> f64 {
        self.cases.iter().map(|(kind, cases)| mean(cases, |at, _| self.scores[kind][at]) * cases.len() as f64).sum()
    }
}
