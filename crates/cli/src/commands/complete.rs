//! `complete`: finishes a query.

use session2vec::Space;

use crate::asking::{Asking, ContextFlags};
use crate::ranking::{self, Length};

#[derive(clap::Args)]
#[command(mut_arg("text", |text| text.value_name("PREFIX").help("What has been typed so far")))]
pub struct Args {
    #[command(flatten)]
    asking: Asking,
    #[command(flatten)]
    length: Length,
    #[command(flatten)]
    context: ContextFlags,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let space = Space::open(&args.asking.model)?;
    let context = args.context.context();
    args.asking.for_each_batch(|prefixes, out| {
        Ok(ranking::write(out, &args.asking, "query", prefixes, &space.complete(prefixes, &context, args.length.k)?)?)
    })
}
