//! The default model. docs/default-model.md explains it.

mod batch;
mod cases;
mod earlier;
mod encoder;
mod evidence;
mod fit_mix;
mod holdout;
mod index;
mod lexicon;
mod material;
mod pairs;
mod past;
mod run;
mod save;
pub(super) mod shard;
mod step;
mod tasks;
mod trial;
pub(super) mod update;

pub(super) use earlier::Earlier;
pub(super) use evidence::{Evidence, Recency};
use material::Design;
pub(super) use material::Material;
pub(super) use past::seen_by;
use run::Run;
use save::Finished;
pub(super) use step::Optimiser;
use trial::{Verdict, verdict};

use super::checkpoint::Checkpoints;
use crate::corpus::{Corpus, Seen, Terms};
use crate::job::Job;
use crate::space::FileWriter;
use crate::{Error, Info, Result};

/// Trains the default model and writes it to `file`. `seen` has the files that the corpus was read from.
pub(crate) fn train(
    corpus: &Corpus,
    terms: &Terms,
    mut seen: Seen,
    file: FileWriter<'_>,
    checkpoints: &Checkpoints,
    job: Job<'_>,
) -> Result<()> {
    let settings = job.settings;
    if settings.user_profiles && corpus.users.len() == 0 {
        return Err(Error::Insufficient("--user-profiles needs a log with a user column".into()));
    }
    job.stage("Preparing")?;
    let (material, job) = Material::of(corpus, terms, Design::of(corpus, job), job)?;
    material.check_tokens()?;
    let (run, noted) = rayon::join(|| Run::new(&material), || seen.add_searches(corpus));
    let (mut run, ()) = (run?, noted?);

    let Verdict { epochs, mixes, held_back } = verdict(corpus, material.design, run.epoch_size, job)?;
    let mut optimiser = Optimiser::first(&material)?;
    let losses = run.train(&mut optimiser, epochs, checkpoints, job)?;
    let info = Info { epochs: epochs.ceil() as u32, losses, held_back, ..material.info() };
    job.stage("Saving")?;
    let finished = Finished { info, mixes, seen, evidence: &material.evidence, earlier: None };
    material.save(file, optimiser, finished, settings)
}
