//! s2v and s2v+ (Bing et al., "Learning a Semantic Space of Web Search via Session Data").
//!
//! Each element of a session graph is predicted from x = the mean of its neighbours' vectors + the session's vector.
//! s2v+ also predicts each of its terms from the mean of its neighbours' terms + the same session vector. Every
//! context vector, and the session vector, takes the whole gradient of x (equations 12, 14 and 15).

pub(crate) mod doc_tree;
mod graph;
mod instances;
mod learner;

use session2vec_corpus::{Corpus, Job, Phrases, Terms};
use session2vec_data::{Error, Result};
use session2vec_format::FileWriter;
use session2vec_train::{
    Needs, PairCounts, ShardEnd, ShardResult, ShardStart, ShardTask, ShardTrainer, Trainer, TrainingInput,
};

use crate::ablation::Ablation;
use crate::word2vec::driver::{self, Learner, Schedule};

/// The paper ends a session between successive queries whose cosine is below this.
const PAPERS_COSINE: f32 = 0.5;

/// s2v, or with terms s2v+.
#[derive(Debug)]
pub struct S2v {
    /// Whether terms are learnt too.
    pub has_terms: bool,
}

impl Trainer for S2v {
    fn needs(&self) -> Needs {
        let phrases = if Ablation::NoPhrases.is_on() { Phrases::Listed } else { Phrases::Mined };
        let terms = self.has_terms.then_some(phrases);
        Needs { terms, session_cosine: Some(PAPERS_COSINE), sorted_queries: true, ..Needs::TERMS }
    }

    fn train(&self, input: TrainingInput<'_>, file: FileWriter<'_>, job: Job<'_>) -> Result<()> {
        let model = job.settings.model;
        let vectors = learner::train(input.corpus, input.terms, job, |learner, schedule| {
            learner.check_linked(input.corpus, model)?;
            driver::run(learner, schedule, &format!("Training {model}"), input.checkpoints, job)
        })?;
        vectors.save(file, input.corpus, job)
    }

    fn shards(&self) -> Option<&dyn ShardTrainer> {
        self.has_terms.then_some(self)
    }
}

impl ShardTrainer for S2v {
    fn start(&self, corpus: &Corpus, terms: &Terms, _: PairCounts, job: Job<'_>) -> Result<ShardStart> {
        let mut tables = Vec::new();
        let untrained = learner::train(corpus, Some(terms), job, |learner, _| {
            tables = learner.state().copied();
            Ok(Vec::new())
        })?;
        Ok(ShardStart { info: untrained.info, tables, schedule: Vec::new() })
    }

    fn learn(
        &self,
        task: ShardTask<'_>,
        job: Job<'_>,
        learnt: &mut dyn FnMut(ShardResult<'_>) -> Result<()>,
    ) -> Result<()> {
        learner::train(task.corpus, Some(task.terms), job, |learner, schedule| {
            learner.state().load(task.tables)?;
            let schedule = Schedule { seed: task.round.seed(schedule.seed), ..schedule };
            let steps: Vec<_> = schedule.turns(learner.blocks()).flatten().collect();
            let (_, loss) = driver::take_turns(learner, &steps[task.round.share_of(steps.len())], || false, job)?;
            let widths = &[learner.width()];
            learnt(ShardResult { state: learner.state(), widths, loss, position: Vec::new() })?;
            Ok(Vec::new())
        })
        .map(drop)
    }

    fn finish(&self, end: ShardEnd<'_>, file: FileWriter<'_>, job: Job<'_>) -> Result<()> {
        if end.losses.is_empty() || end.corpus.clicks() == 0 && !end.corpus.has_rewrites {
            return Err(Error::Insufficient(
                "s2v+ learns from clicks and successive queries, and the log has none".into(),
            ));
        }
        let mut vectors = learner::train(end.corpus, Some(end.terms), job, |learner, _| {
            learner.state().load(end.tables).map(|()| Vec::new())
        })?;
        vectors.info = end.describe(vectors.info);
        vectors.save(file, end.corpus, job)
    }
}
