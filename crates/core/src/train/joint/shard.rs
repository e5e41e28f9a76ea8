//! The default model's part in training by shards.

use serde::{Deserialize, Serialize};

use super::earlier::Earlier;
use super::evidence::Recency;
use super::material::{Background, Design, Material};
use super::run::{Position, Run};
use super::save::Finished;
use super::trial::{Verdict, verdict};
use crate::corpus::{Corpus, Seen, Terms};
use crate::job::Job;
use crate::space::FileWriter;
use crate::train::checkpoint::State;
use crate::train::driver::Tally;
use crate::{Info, Result};

/// How far a shard has got among its batches.
pub(crate) type Progress = Option<Position>;

/// How long the whole run is.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Course {
    /// The examples in an epoch of the whole log.
    epoch_size: f64,
    verdict: Verdict,
}

/// Shows `keep` the table before training.
pub(crate) fn start(
    corpus: &Corpus,
    terms: &Terms,
    pairs: Earlier,
    job: Job<'_>,
    keep: impl FnOnce(State<'_>),
) -> Result<(Info, Course)> {
    let material =
        Material::with(corpus, terms, Design::of(corpus, job), Background { pairs, ..Background::default() }, job)?.0;
    material.check_tokens()?;
    keep(material.first_optimiser()?.state());
    Ok((material.info(), Course { epoch_size: Run::new(&material)?.epoch_size, verdict: Verdict::default() }))
}

impl Course {
    /// `sample` has the sessions of some of the users.
    pub fn tuned(&self, sample: &Corpus, job: Job<'_>) -> Result<Self> {
        Ok(Course { verdict: verdict(sample, Design::of(sample, job), self.epoch_size, job)?, ..*self })
    }

    /// Trains shard `shard.0` of `shard.1` until `done` of the run is. `load` fills the table before, and `keep` sees it after.
    pub fn learn(
        &self,
        corpus: &Corpus,
        terms: &Terms,
        ((shard, shards), done): ((usize, usize), f64),
        progress: &mut Progress,
        job: Job<'_>,
        (load, keep): (impl FnOnce(State<'_>) -> Result<()>, impl FnOnce(State<'_>)),
    ) -> Result<Tally> {
        let design = Design::of(corpus, job);
        let design = Design { seed: design.seed.wrapping_add(shard as u64), ..design };
        let taught = (0..corpus.element_count()).map(|node| node % shards == shard).collect();
        let material = Material::with(corpus, terms, design, Background { taught, ..Background::default() }, job)?.0;
        let (mut run, mut optimiser) = (Run::new(&material)?, material.first_optimiser()?);
        load(optimiser.state())?;
        progress.iter().try_for_each(|position| run.go_to(position))?;
        // Each shard has the frequent pairs, so their epochs add up to more than one of the whole log.
        let epochs = self.verdict.epochs * (self.epoch_size / shards as f64 / run.epoch_size.max(1.0));
        let tally = run.advance(&mut optimiser, epochs * done, || false, job)?;
        *progress = Some(run.position());
        keep(optimiser.state());
        Ok(tally)
    }

    /// Writes the model whose table `load` fills, and whose description `describe` completes.
    pub fn finish(
        self,
        corpus: &Corpus,
        terms: &Terms,
        (pairs, recency): (Earlier, Option<Recency>),
        file: FileWriter<'_>,
        job: Job<'_>,
        (load, describe): (impl FnOnce(State<'_>) -> Result<()>, impl FnOnce(Info) -> Info),
    ) -> Result<()> {
        let background = Background { pairs, recency, ..Background::default() };
        let material = Material::with(corpus, terms, Design::of(corpus, job), background, job)?.0;
        let (mut optimiser, Verdict { epochs, mixes, held_back }) = (material.first_optimiser()?, self.verdict);
        load(optimiser.state())?;
        let info = describe(Info { epochs: epochs.ceil() as u32, held_back, ..material.info() });
        let finished = Finished { info, mixes, seen: Seen::default(), evidence: &material.evidence, earlier: None };
        material.save(file, optimiser, finished, job.settings)
    }
}
