//! `train`: a log in, a model out.

use std::path::PathBuf;

use session2vec::{TrainOptions, train};

use crate::progress::with_progress;

#[derive(clap::Args)]
pub struct Args {
    /// Where to save the model
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    #[command(flatten)]
    options: TrainOptions,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    with_progress(|observer| train(&args.options, &args.output, observer))?;
    Ok(())
}
