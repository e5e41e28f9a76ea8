//! A trial run on most of the log, tested on the rest, which chooses when to stop and how to mix the signals.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use session2vec_kernels::Matrix;

use super::cases::{Case, DEPTH, MOST_CASES, cases, mean};
use super::fit_mix::fit_mix;
use super::holdout::Holdout;
use super::material::{Design, Material};
use super::run::{Run, affordable_epochs};
use super::step::Optimiser;
use crate::corpus::{Corpus, Phrases, Terms};
use crate::job::Job;
use crate::rank::{Candidates, Mix, Mixes, Ranker, Signal};
use crate::space::FileWriter;
use crate::space::scan::nearest;
use crate::{Boostable, HeldBack, Kind, Result, Settings, Space, Split, Variant, rank_with_boosts};

/// The epochs after which the trial run is tested.
const STOPS: [f64; 4] = [2.0, 5.0, 12.0, 30.0];
/// The epochs where there are too few cases to choose by.
const USUAL_EPOCHS: f64 = 12.0;
/// With fewer cases, differences between rankers are mostly chance.
const FEWEST_CASES: usize = 100;
/// Training longer must gain this much to be worth its time.
const LEAST_GAIN: f64 = 1.003;
const FOLDS: usize = 3;
/// The memory of a case's query and its candidates' signals.
const CASE_BYTES: usize = 24 << 10;

/// What the trial run found.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Verdict {
    pub epochs: f64,
    pub mixes: Mixes,
    pub held_back: BTreeMap<Kind, HeldBack>,
}

/// How to train on a log with this many examples in an epoch.
pub(crate) fn verdict(corpus: &Corpus, design: Design, epoch_size: f64, job: Job<'_>) -> Result<Verdict> {
    if let Some(epochs) = job.settings.epochs.map(f64::from) {
        return trial(corpus, design, &[epochs], epochs, job);
    }
    let most = affordable_epochs(epoch_size);
    let mut stops = STOPS.map(|stop| stop.min(most)).to_vec();
    stops.dedup();
    trial(corpus, design, &stops, USUAL_EPOCHS.min(most), job)
}

/// Tries each of `stops`, a rising number of epochs, until the vectors get no better. With too few cases to tell, the
/// epochs are `usual`.
pub(crate) fn trial(corpus: &Corpus, design: Design, stops: &[f64], usual: f64, job: Job<'_>) -> Result<Verdict> {
    job.stage("Trial run")?;
    let (holdout, mut verdict) = (Holdout::of(corpus, job.settings)?, Verdict { epochs: usual, ..Verdict::default() });
    if holdout.cases.values().all(|cases| cases.len() < FEWEST_CASES) {
        return Ok(verdict);
    }
    let rest = &holdout.rest;
    let terms = Terms::of(rest, Phrases::Listed, job.holding(rest.bytes())?)?;
    // Two trial models are mapped at once, at half precision.
    let models = design.dim * size_of::<f32>() * (rest.element_count() + 2 * terms.keys.len());
    let cases: usize = holdout.cases.values().map(|cases| cases.len().min(MOST_CASES)).sum();
    let job = job.holding(rest.bytes() + terms.bytes() + models + CASE_BYTES * cases)?;
    let material = Material::of(rest, &terms, design, job)?.0;
    let (mut run, mut optimiser) = (Run::new(&material)?, Optimiser::first(&material)?);
    let mut best: Option<Stop> = None;
    for &epochs in stops {
        // A part of an epoch of a sample would be too few steps to stand for the final run.
        run.advance(&mut optimiser, epochs.max(1.0), || false, job)?;
        let stop = Stop::at(epochs, &material, &optimiser.table, corpus, &holdout, job.settings)?;
        if best.as_ref().is_some_and(|best| stop.overall() <= best.overall() * LEAST_GAIN) {
            break;
        }
        best = Some(stop);
    }

    drop(optimiser);
    job.stage("Choosing the mix")?;
    let Some(stop) = best else { return Ok(verdict) };
    for &kind in stop.cases.keys() {
        let (mix, scores) = stop.tune(kind, holdout.split)?;
        if !scores.too_few {
            verdict.epochs = stop.epochs;
            verdict.mixes.insert(kind, mix);
        }
        verdict.held_back.insert(kind, scores);
    }
    Ok(verdict)
}

/// The trial model at one stop, with the cases put to it.
struct Stop {
    epochs: f64,
    space: Space,
    cases: BTreeMap<Kind, Vec<Case>>,
    /// The NDCG of the vectors alone.
    scores: BTreeMap<Kind, f64>,
}

impl Stop {
    /// The trial model is a real model in a nameless file, so that it is tuned through the code that will answer.
    fn at(
        epochs: f64,
        material: &Material<'_>,
        table: &Matrix,
        corpus: &Corpus,
        holdout: &Holdout,
        settings: &Settings,
    ) -> Result<Self> {
        let folder = std::env::temp_dir();
        let space =
            Space::written(&folder, |file| material.save_for_trial(FileWriter::new(file, &folder)?, table, settings))?;
        let mut stop = Stop { epochs, space, cases: BTreeMap::new(), scores: BTreeMap::new() };
        for (&kind, held) in &holdout.cases {
            let cases = cases(corpus, &stop.space, kind, held)?;
            if !cases.is_empty() {
                let vectors: Vec<_> = cases.iter().map(|case| case.asked.vector()).collect();
                let found = nearest(stop.space.vectors(kind, Variant::A)?, &vectors, DEPTH + 1);
                stop.scores
                    .insert(kind, mean(&cases, |at, case| case.ndcg(kind, found[at].iter().map(|&(_, item)| item))));
                stop.cases.insert(kind, cases);
            }
        }
        Ok(stop)
    }

    fn overall(&self) -> f64 {
        self.scores.iter().map(|(kind, score)| score * self.cases[kind].len() as f64).sum()
    }

    /// Fits the mix for one kind of result, and scores it beside the baselines.
    fn tune(&self, kind: Kind, split: Split) -> Result<(Mix, HeldBack)> {
        let (ranker, cases) = (Ranker::open(&self.space, kind)?, &self.cases[&kind]);
        let asked: Vec<_> = cases.iter().map(|case| case.asked.clone()).collect();
        let candidates = ranker.candidates(&asked, DEPTH);
        let choices: Vec<_> = cases.iter().zip(&candidates).map(|(case, candidates)| case.choice(candidates)).collect();
        let too_few = cases.len() < FEWEST_CASES;
        let fit = |left_out: Option<usize>, start: Mix| {
            let used = choices.iter().enumerate().filter(|&(at, _)| Some(at % FOLDS) != left_out);
            if too_few {
                start
            } else {
                fit_mix(&used.filter_map(|(_, choice)| choice.as_ref()).collect::<Vec<_>>(), start)
            }
        };
        let mix = fit(None, Mix::default());
        // Each case is scored by a mix that was fitted without it.
        let fair_mixes: [Mix; FOLDS] = std::array::from_fn(|fold| fit(Some(fold), mix));
        let ranked = |at: usize| fair_mixes[at % FOLDS].best(&candidates[at], DEPTH).into_iter();

        let (by_words, popular) = (ranker.by_words(&asked, DEPTH + 1), ranker.most_popular(DEPTH + 1));
        let clicked = |case: &Case| ranker.links(&case.asked).iter().map(|link| link.item);
        let boostable: Vec<_> =
            cases.iter().zip(&candidates).map(|(case, found)| boostable(&ranker, case, found)).collect();
        let boosted = rank_with_boosts(&boostable, DEPTH, |at, top| {
            f64::from(cases[at].searches) * cases[at].ndcg(kind, top.iter().copied())
        });
        let scores = HeldBack {
            split,
            cases: cases.len(),
            too_few,
            model: mean(cases, |at, case| {
                case.ndcg(kind, ranked(at).map(|(_, place)| candidates[at].items[place as usize]))
            }),
            vectors: self.scores[&kind],
            bm25: mean(cases, |at, case| case.ndcg(kind, by_words[at].iter().copied())),
            clicks: mean(cases, |_, case| case.ndcg(kind, clicked(case).chain(popular.iter().copied()))),
            bm25_with_clicks: mean(cases, |at, case| {
                case.ndcg(kind, clicked(case).chain(by_words[at].iter().chain(&popular).copied()))
            }),
            bm25_with_boosts: Some(mean(cases, |at, case| {
                case.ndcg(kind, boosted[at].iter().chain(&popular).copied())
            })),
        };
        Ok((mix, scores))
    }
}

/// The candidates that a search engine would find too, by their words or the query's own clicks.
fn boostable(ranker: &Ranker<'_>, case: &Case, candidates: &Candidates) -> Vec<Boostable> {
    let links = ranker.links(&case.asked);
    let results = candidates.items.iter().zip(&candidates.signals).map(|(&item, signals)| Boostable {
        item,
        title: signals[Signal::Bm25],
        past_queries: 0.0,
        popularity: signals[Signal::Popularity],
        clicks: links.iter().find(|link| link.item == item).map_or(0.0, |link| link.strength.total.ln_1p()),
    });
    results.filter(|result| result.title > 0.0 || result.clicks > 0.0).collect()
}
