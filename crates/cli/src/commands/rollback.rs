//! `rollback`: undoes the last update.

use std::io::{self, Write};
use std::path::PathBuf;

use indicatif::HumanCount;
use session2vec::rollback;

#[derive(clap::Args)]
pub struct Args {
    /// A model that `update` replaced
    model: PathBuf,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let model = rollback(&args.model)?;
    let searches = HumanCount(model.info().searches);
    Ok(writeln!(io::stderr(), "{} is again the model of {searches} searches, {}.", args.model.display(), model.id())?)
}
