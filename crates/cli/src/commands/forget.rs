//! `forget`: erases people, queries and documents from a model and its history.

use std::path::PathBuf;

use session2vec::{ForgetOptions, forget};

use crate::output::print;
use crate::progress::with_progress;

#[derive(clap::Args)]
pub struct Args {
    /// A default model with its history; both are changed in place
    model: PathBuf,
    /// Print what was erased as one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: ForgetOptions,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let (_, done) = with_progress(|observer| forget(&args.model, &args.options, observer))?;
    print(&done, args.json, |_, _| Ok(()))
}
