//! The default model. docs/default-model.md explains it.

mod batch;
mod cases;
mod encoder;
mod evidence;
mod fit_mix;
mod holdout;
mod index;
mod lexicon;
mod run;
mod save;
mod step;
mod tasks;
mod trial;

use run::{Design, Run};
use save::Purpose;
use trial::{Verdict, trial};

use crate::corpus::{Corpus, Terms};
use crate::rank::Mixes;
use crate::space::FileWriter;
use crate::{Error, Event, Info, Observer, Result, Settings};

/// A space of more queries and documents than this gets shorter vectors, which halves the time and the file.
const LARGE_SPACE: usize = 200_000;
/// The epochs after which the trial run is tested.
const STOPS: [f64; 4] = [2.0, 5.0, 12.0, 30.0];
/// The epochs where there are too few cases to choose by.
const USUAL_EPOCHS: f64 = 12.0;

/// A trained default model.
pub(crate) struct Joint<'a> {
    run: Run<'a>,
    info: Info,
    mixes: Mixes,
}

pub(crate) fn train<'a>(
    corpus: &'a Corpus,
    terms: &'a Terms,
    settings: &Settings,
    observer: Observer<'_>,
) -> Result<Joint<'a>> {
    if settings.user_profiles && corpus.users.len() == 0 {
        return Err(Error::Insufficient("--user-profiles needs a log with a user column".into()));
    }
    let design = Design {
        dim: settings.dim.unwrap_or(if corpus.queries.len() + corpus.docs.len() > LARGE_SPACE { 128 } else { 256 }),
        min_count: settings.min_count.unwrap_or(1),
        rate: settings.learning_rate.unwrap_or(0.3),
        seed: settings.seed,
    };
    observer(Event::Stage { name: "Preparing", steps: None });
    let mut run = Run::new(corpus, terms, design)?;
    if run.encoder.lexicon.tokens.is_empty() {
        let cause =
            format!("no word is in a title or --text, or was typed by {} people (--min-users)", settings.min_users);
        return Err(Error::Insufficient(format!("there is nothing that a model could hold: {cause}")));
    }

    let most = affordable_epochs(run.epoch_size);
    let mut stops =
        settings.epochs.map_or_else(|| STOPS.map(|stop| stop.min(most)).to_vec(), |epochs| vec![epochs.into()]);
    stops.dedup();
    let Verdict { epochs, mixes, held_back } = trial(corpus, settings, design, &stops, observer)?;
    let epochs = settings.epochs.map(f64::from).or(epochs).unwrap_or(USUAL_EPOCHS.min(most));

    observer(Event::Stage { name: "Training", steps: Some(run.steps_in(epochs)) });
    let (of, mut losses) = (epochs.ceil() as u32, Vec::new());
    for number in 1..=of {
        if let Some(loss) = run.train_to(epochs.min(number.into()), observer)? {
            observer(Event::Epoch { number, of, loss });
            losses.push(loss);
        }
    }
    let info = Info { epochs: of, too_rare: run.encoder.too_rare.clone(), losses, held_back, ..design.info() };
    Ok(Joint { run, info, mixes })
}

/// The examples trained on grow as the three-quarter power of an epoch's, so a large log gets only part of one.
fn affordable_epochs(epoch_size: f64) -> f64 {
    (20.0 * epoch_size.powf(0.75)).max(500_000.0) / epoch_size.max(1.0)
}

impl Joint<'_> {
    pub fn save(self, file: FileWriter<'_>, settings: &Settings) -> Result<()> {
        self.run.save(file, settings, self.info, Purpose::Final(&self.mixes))
    }
}
