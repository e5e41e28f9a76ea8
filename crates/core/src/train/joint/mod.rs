//! The default model. docs/default-model.md explains it.

mod batch;
mod cases;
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
mod step;
mod tasks;
mod trial;
pub(super) mod update;

use material::{Design, Material};
pub(super) use past::seen_by;
use run::Run;
use save::Finished;
use trial::{Verdict, trial};

use super::checkpoint::Checkpoints;
use crate::corpus::{Corpus, Seen, Terms};
use crate::job::Job;
use crate::space::FileWriter;
use crate::{Error, Info, Result};

/// The epochs after which the trial run is tested.
const STOPS: [f64; 4] = [2.0, 5.0, 12.0, 30.0];
/// The epochs where there are too few cases to choose by.
const USUAL_EPOCHS: f64 = 12.0;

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
    check_tokens(&material)?;
    let (run, noted) = rayon::join(|| Run::new(&material), || seen.add_searches(corpus));
    let (mut run, ()) = (run?, noted?);

    let most = run.affordable_epochs();
    let mut stops =
        settings.epochs.map_or_else(|| STOPS.map(|stop| stop.min(most)).to_vec(), |epochs| vec![epochs.into()]);
    stops.dedup();
    let Verdict { epochs, mixes, held_back } = trial(corpus, material.design, &stops, job)?;
    let epochs = settings.epochs.map(f64::from).or(epochs).unwrap_or(USUAL_EPOCHS.min(most));

    let mut optimiser = material.first_optimiser()?;
    let losses = run.train(&mut optimiser, epochs, checkpoints, job)?;
    let info = Info { epochs: epochs.ceil() as u32, losses, held_back, ..material.info() };
    job.stage("Saving")?;
    let finished = Finished { info, mixes, seen, evidence: &material.evidence, earlier: None };
    material.save(file, optimiser, finished, settings)
}

fn check_tokens(material: &Material<'_>) -> Result<()> {
    if material.encoder.lexicon.tokens.is_empty() {
        let people = material.corpus.min_users;
        let cause = format!("no word is in a title or --text, or was typed by {people} people (--min-users)");
        return Err(Error::Insufficient(format!("there is nothing that a model could hold: {cause}")));
    }
    Ok(())
}
