//! `embed`: the vector of a text.

use std::io::{self, Write};

use serde::Serialize;
use session2vec::{Kind, Space, Variant};

use crate::asking::Asking;
use crate::choice::one_of;
use crate::json::write_json;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    asking: Asking,
    /// What the text is; a document is named by its id, or else taken to be a title
    #[arg(long, default_value_t, value_parser = one_of::<Kind>(), ignore_case = true)]
    kind: Kind,
    /// For s2v+: an element's own vector (a), that plus its terms (b), or its terms (c) [default: c; a for a site]
    #[arg(long, value_parser = one_of::<Variant>(), ignore_case = true)]
    variant: Option<Variant>,
}

#[derive(Serialize)]
struct Answer<'a> {
    query: &'a str,
    vector: Option<Vec<f32>>,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let space = Space::open(&args.asking.model)?;
    args.asking.for_each_batch(|texts, out| {
        for query in texts {
            let vector = space.embed(query, args.kind, args.variant)?;
            if args.asking.json {
                write_json(out, &Answer { query, vector })?;
                continue;
            }
            if vector.is_none() {
                writeln!(io::stderr(), "No vector: the model has no evidence about {query:?}.")?;
            }
            writeln!(out, "{}", vector.iter().flatten().map(f32::to_string).collect::<Vec<_>>().join(" "))?;
        }
        Ok(())
    })
}
