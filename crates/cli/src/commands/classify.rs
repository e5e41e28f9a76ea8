//! `classify`: ranks collections for a query.

use session2vec::Space;

use crate::asking::Asking;
use crate::ranking::{self, Length};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    asking: Asking,
    #[command(flatten)]
    length: Length,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let space = Space::open(&args.asking.model)?;
    args.asking.for_each_batch(|queries, out| {
        Ok(ranking::write(out, &args.asking, "collection", queries, &space.classify(queries, args.length.k)?)?)
    })
}
