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
use trial::{Verdict, trial};

use crate::corpus::{Corpus, Terms};
use crate::knob::knob;
use crate::rank::Mixes;
use crate::space::FileWriter;
use crate::{Error, Event, Info, Observer, Result, Settings};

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
    let items = corpus.queries.len() + corpus.docs.len();
    let design = Design {
        dim: settings.dim.unwrap_or(if items <= 200_000 { 256 } else { 128 }),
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
    let most = (f64::from(knob("BUDGET", 20.0)) * run.epoch_size.powf(0.75)).max(500_000.0) / run.epoch_size.max(1.0);
    let stops: Vec<f64> = match settings.epochs {
        Some(epochs) => vec![epochs.into()],
        None => {
            let mut stops: Vec<f64> = [2.0, 5.0, 12.0].into_iter().filter(|&stop| stop < most / 1.3).collect();
            stops.push(most.min(30.0));
            stops
        }
    };
    let verdict =
        if knob("TRIAL", 1.0) > 0.0 { trial(corpus, settings, design, &stops, observer)? } else { Verdict::default() };
    let Verdict { epochs, mixes, held_back } = verdict;
    let epochs = epochs.unwrap_or(settings.epochs.map_or(most.min(8.0), f64::from));

    observer(Event::Stage { name: "Training", steps: Some(run.steps_in(epochs)) });
    let (of, mut losses) = (epochs.ceil() as u32, Vec::new());
    for number in 1..=of {
        if let Some(loss) = run.train_to(epochs.min(number.into()), observer)? {
            observer(Event::Epoch { number, of, loss });
            losses.push(loss);
        }
    }
    let info = Info {
        dim: design.dim,
        epochs: of,
        min_count: design.min_count,
        learning_rate: design.rate,
        losses,
        held_back,
        ..Info::default()
    };
    Ok(Joint { run, info, mixes })
}

impl Joint<'_> {
    pub fn save(self, file: FileWriter<'_>, settings: &Settings) -> Result<()> {
        self.run.save(file, settings, self.info, &self.mixes, false)
    }
}
