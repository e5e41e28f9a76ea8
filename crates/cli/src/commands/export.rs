//! `export`: a model's vectors, for other programs.

use std::path::PathBuf;

use session2vec::{Kind, Variant};
use session2vec_data::printable;
use session2vec_export::{Format, LeftOut, Options, export};

use crate::choice::one_of;
use crate::host::Host;
use crate::json::write_json;
use crate::table::Table;

/// A key in a message is cut to this many characters.
const SHOWN_CHARS: usize = 60;

#[derive(clap::Args)]
pub struct Args {
    /// A model that `train` made
    model: PathBuf,
    /// What to write the vectors as
    #[arg(long, value_parser = one_of::<Format>(), ignore_case = true)]
    format: Format,
    /// The file to write; for projector and opensearch, the folder
    #[arg(short, long, value_name = "PATH")]
    output: PathBuf,
    /// Export only these kinds; repeatable, or with commas [default: all but user]
    #[arg(long = "kind", value_name = "KIND", value_delimiter = ',', value_parser = one_of::<Kind>(), ignore_case = true)]
    kinds: Vec<Kind>,
    /// Which vectors of s2v+ or Query2Vec [default: those that `search` compares]
    #[arg(long, value_parser = one_of::<Variant>(), ignore_case = true)]
    variant: Option<Variant>,
    /// The table for pgvector; for opensearch, the start of the fields' and indexes' names [default: session2vec]
    #[arg(long)]
    name: Option<String>,
    /// Print what was written and left out as one line of JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, host: &dyn Host) -> anyhow::Result<()> {
    let options =
        Options { format: args.format, kinds: args.kinds.clone(), variant: args.variant, name: args.name.clone() };
    let summary = export(&*host.open(&args.model)?, &options, &args.output)?;
    let out = &mut *host.out();
    let errors = &mut *host.log();
    if args.json {
        write_json(out, &summary)?;
    } else {
        let mut table = Table::new(["kind", "vectors", "variant"]);
        for (kind, exported) in &summary.kinds {
            let variant = exported.variant.map(|variant| variant.to_string()).unwrap_or_default();
            table.push([kind.to_string(), exported.count.to_string(), variant]);
        }
        table.write(out)?;
    }
    for LeftOut { kind, cause, count, examples } in &summary.left_out {
        let shown = |key: &String| format!("\"{}\"", printable(&key.chars().take(SHOWN_CHARS).collect::<String>()));
        let more = if *count > examples.len() { " and more" } else { "" };
        let examples = examples.iter().map(shown).collect::<Vec<_>>().join(", ");
        writeln!(errors, "Left out {count} of the kind {kind}, because {cause}: {examples}{more}.")?;
    }
    let path = args.output.display();
    let length = if summary.normalised { "normalised" } else { "not normalised" };
    Ok(writeln!(errors, "Wrote {path}: {} dimensions, {length}, from model {}.", summary.dim, summary.model)?)
}
