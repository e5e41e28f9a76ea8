//! `info`: what a model is.

use std::collections::BTreeMap;
use std::path::PathBuf;

use indicatif::{HumanBytes, HumanCount};
use serde::Serialize;
use session2vec::{Collections, Info, Isa, Kind};

use crate::held_back;
use crate::host::Host;
use crate::json::write_json;
use crate::table::Table;

/// The items of each kind that are shown for a dimension.
const SALIENT: usize = 5;

#[derive(clap::Args)]
pub struct Args {
    /// A model that `train` made
    model: PathBuf,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
    /// Check every byte of the file against its checksums
    #[arg(long)]
    verify: bool,
    /// Show the salient terms, queries and sites of each dimension
    #[arg(long)]
    dimensions: bool,
}

#[derive(Serialize)]
struct Described<'a> {
    format_version: u32,
    bytes: u64,
    #[serde(flatten)]
    info: &'a Info,
    collections: Option<Collections>,
    #[serde(skip_serializing_if = "Option::is_none")]
    dimensions: Option<Vec<BTreeMap<Kind, Vec<String>>>>,
}

pub fn run(args: &Args, host: &dyn Host) -> anyhow::Result<()> {
    let space = host.open(&args.model)?;
    if args.verify {
        space.verify()?;
        writeln!(host.log(), "Every checksum holds.")?;
    }
    let info = space.info();
    let out = &mut *host.out();
    let collections = space.collections()?;
    let dimensions = args.dimensions.then(|| space.salient(SALIENT)).transpose()?;
    if args.json {
        return Ok(write_json(
            out,
            &Described { format_version: space.file().version(), bytes: space.bytes(), info, collections, dimensions },
        )?);
    }

    if let Some(dimensions) = dimensions {
        let mut table = Table::new(["dimension", "terms", "queries", "sites"]);
        for (number, salient) in dimensions.iter().enumerate() {
            let cells =
                [Kind::Term, Kind::Query, Kind::Site].map(|kind| salient.get(&kind).map(|keys| keys.join(", ")));
            table.push([number.to_string()].into_iter().chain(cells.map(Option::unwrap_or_default)));
        }
        return Ok(table.write(out)?);
    }

    let [sessions, searches, clicks] = [info.sessions, info.searches, info.clicks].map(HumanCount);
    let losses = info.losses.first().zip(info.losses.last());
    let facts = [
        ("model", format!("{}, {} dimensions", info.model, info.dim)),
        ("file", format!("{}, format {}", HumanBytes(space.bytes()), space.file().version())),
        ("trained on", format!("{sessions} sessions, {searches} searches, {clicks} clicks")),
        ("epochs", format!("{} from a rate of {}, seed {}", info.epochs, info.learning_rate, info.seed)),
        ("loss", losses.map_or("none".into(), |(first, last)| format!("{first:.4} at first, {last:.4} at last"))),
        ("session cosine", info.session_cosine.map_or("off".into(), |cosine| cosine.to_string())),
        ("min count", info.min_count.to_string()),
        ("min users", info.min_users.to_string()),
        ("SIMD here", Isa::best().name().into()),
    ];
    let extras = [
        (info.updates > 0).then(|| ("updates", info.updates.to_string())),
        info.grams.as_ref().map(|grams| ("grams", grams.to_string())),
        collections.map(|known| ("collections", known.names.len().to_string())),
    ];
    for (name, value) in facts.into_iter().chain(extras.into_iter().flatten()) {
        writeln!(out, "{name:<16}{value}")?;
    }
    writeln!(out)?;
    let mut table = Table::new(["kind", "items", "withheld", "under min count"]);
    for (kind, held) in &info.items {
        let counts = [Some(held), info.withheld.get(kind), info.too_rare.get(kind)];
        let cells = counts.map(|count| count.map_or(String::new(), |&count| HumanCount(count as u64).to_string()));
        table.push([kind.to_string()].into_iter().chain(cells));
    }
    table.write(out)?;
    Ok(held_back::write(out, &space)?)
}
