//! The default model's part in training by shards.

use serde::{Deserialize, Serialize};

use super::material::{Background, Design, Material};
use super::run::{Position, Run};
use super::save::Finished;
use super::step::Optimiser;
use super::trial::{Verdict, verdict};
use crate::corpus::{Corpus, Seen, Terms};
use crate::job::Job;
use crate::space::FileWriter;
use crate::train::driver::Tally;
use crate::train::stint::Stint;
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

impl Course {
    pub fn of(whole_log: &Material<'_>) -> Result<Self> {
        whole_log.check_tokens()?;
        Ok(Course { epoch_size: Run::new(whole_log)?.epoch_size, verdict: Verdict::default() })
    }

    /// `sample` has the sessions of some of the users.
    pub fn tuned(&self, sample: &Corpus, job: Job<'_>) -> Result<Self> {
        Ok(Course { verdict: verdict(sample, Design::of(sample, job), self.epoch_size, job)?, ..*self })
    }

    /// Trains one stint, from `tables` and from where the shard had got.
    pub fn learn(
        &self,
        corpus: &Corpus,
        terms: &Terms,
        stint: Stint,
        tables: &[Vec<f32>],
        progress: &mut Progress,
        job: Job<'_>,
    ) -> Result<(Optimiser, Tally)> {
        let design = Design { seed: stint.seed(job.settings.seed), ..Design::of(corpus, job) };
        let taught = (0..corpus.element_count()).map(|node| node % stint.shards == stint.shard).collect();
        let material = Material::with(corpus, terms, design, Background { taught, ..Background::default() }, job)?.0;
        let (mut run, mut optimiser) = (Run::new(&material)?, Optimiser::first(&material)?);
        optimiser.state().load(tables)?;
        progress.iter().try_for_each(|position| run.go_to(position))?;
        let tally = run.advance(&mut optimiser, self.verdict.epochs * stint.done(), || false, job)?;
        *progress = Some(run.position());
        Ok((optimiser, tally))
    }

    /// Writes the model that has these `tables`. `describe` adds what the rounds know to its description.
    pub fn finish(
        self,
        material: &Material<'_>,
        tables: &[Vec<f32>],
        describe: impl FnOnce(Info) -> Info,
        file: FileWriter<'_>,
        job: Job<'_>,
    ) -> Result<()> {
        let (mut optimiser, Verdict { epochs, mixes, held_back }) = (Optimiser::first(material)?, self.verdict);
        optimiser.state().load(tables)?;
        let info = describe(Info { epochs: epochs.ceil() as u32, held_back, ..material.info() });
        let finished = Finished { info, mixes, seen: Seen::default(), evidence: &material.evidence, earlier: None };
        material.save(file, optimiser, finished, job.settings)
    }
}
