//! Prints the ranked answers of `complete`, `classify` and `analogy`.

use std::io::{self, Write};

use serde::Serialize;
use session2vec_core::{Collection, Hit};
use session2vec_logs::printable;

use crate::flags::{Asking, write_json};
use crate::table::Table;

/// How long a ranking is.
#[derive(clap::Args)]
pub struct Length {
    /// How many results to give
    #[arg(short, default_value_t = 10, value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..))]
    pub k: usize,
}

/// A line of a ranking.
pub trait Ranked: Serialize {
    /// Its score, its key and its title.
    fn cells(&self) -> (f32, &str, Option<&str>);
}

impl Ranked for Hit {
    fn cells(&self) -> (f32, &str, Option<&str>) {
        (self.score, &self.key, self.title.as_deref())
    }
}

impl Ranked for Collection {
    fn cells(&self) -> (f32, &str, Option<&str>) {
        (self.score, &self.key, None)
    }
}

#[derive(Serialize)]
struct Answer<'a, T> {
    query: &'a str,
    results: &'a [T],
}

/// Writes the ranking of each of `texts`, as JSON or as a table whose keys stand under `heading`.
pub fn write<T: Ranked>(
    out: &mut dyn Write,
    asking: &Asking,
    heading: &str,
    texts: &[&str],
    rankings: &[Vec<T>],
) -> io::Result<()> {
    for (query, results) in texts.iter().zip(rankings) {
        if asking.json {
            write_json(out, &Answer { query, results })?;
            continue;
        }
        if asking.text.is_none() {
            writeln!(out, "\n> {}", printable(query))?;
        }
        if results.is_empty() {
            out.flush()?;
            writeln!(io::stderr(), "No results: the model has no evidence about {query:?}.")?;
            continue;
        }
        let mut table = Table::new(["score", heading, "title"]);
        for (score, key, title) in results.iter().map(T::cells) {
            table.push([format!("{score:.3}"), key.into(), title.unwrap_or_default().into()]);
        }
        table.write(out)?;
    }
    Ok(())
}
