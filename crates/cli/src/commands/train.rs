//! `train`: a log in, a model out.

use std::path::PathBuf;
use std::time::Instant;

use session2vec::{Grams, Inputs, ModelKind, SessionCosine, Settings, train};

use crate::choice::one_of;
use crate::host::Host;
use crate::learning::LearningFlags;
use crate::progress::Progress;
use crate::reading::ReadFlags;
use crate::resources::LongRun;
use crate::saved;

#[derive(clap::Args)]
pub struct Args {
    /// Log files or folders; - is standard input
    #[arg(value_name = "LOG")]
    logs: Vec<PathBuf>,
    /// Where to save the model
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    #[command(flatten)]
    learning: LearningFlags,
    /// Phrases to treat as terms, one a line
    #[arg(long, value_name = "FILE")]
    phrases: Option<PathBuf>,
    /// A table of query and label, for `classify` [default: the collection column of the log, else of the catalogue]
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    run: LongRun,
    #[command(flatten)]
    read: ReadFlags,
}

/// The flags behind [`Settings`].
#[derive(clap::Args)]
#[command(next_help_heading = "Training")]
pub struct ModelFlags {
    /// Which model to train
    #[arg(long, default_value_t, value_parser = one_of::<ModelKind>(), ignore_case = true)]
    model: ModelKind,
    /// Give each user a vector, stored under a keyed hash of their id
    #[arg(long)]
    user_profiles: bool,
    /// Also end a session between queries with a lower cosine [default: 0.5 for s2v and s2v+, else off]
    #[arg(long, value_name = "COSINE|off")]
    session_cosine: Option<SessionCosine>,
    /// For query2vec: its sources, each with a weight if not 1, as in skip,query,click=2,session=0.5 [default: all
    /// that the input has]
    #[arg(long, value_name = "GRAM[=WEIGHT],...")]
    grams: Option<Grams>,
    /// For query2vec: terms drawn as negatives for each pair [default: 5]
    #[arg(long, value_name = "N")]
    negative: Option<usize>,
    /// For query2vec: how many neighbouring pairs share a negative; 1 is word2vec's slower way [default: 25]
    #[arg(long, value_name = "N")]
    share_negatives: Option<usize>,
    /// For query2vec: use hierarchical softmax in place of negatives
    #[arg(long)]
    hierarchical: bool,
    /// The length of a vector [default: follows the model]
    #[arg(long, value_name = "N")]
    dim: Option<usize>,
    /// Passes over the examples [default: follows the log's size]
    #[arg(long, value_name = "N")]
    epochs: Option<u32>,
    /// How many words on each side are a word's context
    #[arg(long, value_name = "N", default_value_t = Settings::default().window)]
    window: usize,
    /// Items that occur less often get no vector of their own [default: follows the log's size]
    #[arg(long, value_name = "N")]
    min_count: Option<u32>,
    /// Skip some occurrences of items more frequent than this share; 0 is off [default: follows the model]
    #[arg(long, value_name = "SHARE")]
    subsample: Option<f64>,
    /// The size of the first steps [default: follows the model]
    #[arg(long, value_name = "RATE")]
    learning_rate: Option<f32>,
}

impl ModelFlags {
    pub fn settings(&self, rest: Settings) -> Settings {
        Settings {
            model: self.model,
            dim: self.dim,
            epochs: self.epochs,
            window: self.window,
            min_count: self.min_count,
            subsample: self.subsample,
            learning_rate: self.learning_rate,
            session_cosine: self.session_cosine,
            user_profiles: self.user_profiles,
            grams: self.grams.clone(),
            negative: self.negative,
            share_negatives: self.share_negatives,
            hierarchical: self.hierarchical,
            ..rest
        }
    }
}

impl Args {
    pub fn job(&self) -> (Inputs, Settings) {
        let inputs = Inputs {
            logs: self.logs.clone(),
            phrases: self.phrases.clone(),
            labels: self.labels.clone(),
            reading: self.read.options(),
            ..self.learning.inputs()
        };
        (inputs, self.model.settings(self.learning.settings(self.run.settings())))
    }
}

pub fn run(args: &Args, host: &dyn Host) -> anyhow::Result<()> {
    let started = Instant::now();
    let (inputs, settings) = args.job();
    let space = {
        let progress = Progress::new(host);
        train(&inputs, &settings, &args.output, &|event| progress.show(event))?
    };
    saved::write_trained(&mut host.log(), &space)?;
    Ok(saved::write_saved(&mut host.log(), &space, &args.output, started)?)
}
