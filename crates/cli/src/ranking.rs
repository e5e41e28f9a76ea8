//! Prints ranked answers.

use std::io::{self, Write};

use serde::Serialize;
use session2vec::{Collection, Hit, Part, Parts, ResultPage};
use session2vec_data::printable;
use strum::VariantArray;

use crate::asking::Asking;
use crate::json::write_json;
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
    /// Its score, what that is made of, its key and its title.
    fn cells(&self) -> (f32, Option<&Parts>, &str, Option<&str>);
}

impl Ranked for Hit {
    fn cells(&self) -> (f32, Option<&Parts>, &str, Option<&str>) {
        (self.score, self.parts.as_ref(), &self.key, self.title.as_deref())
    }
}

impl Ranked for Collection {
    fn cells(&self) -> (f32, Option<&Parts>, &str, Option<&str>) {
        (self.score, None, &self.key, None)
    }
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
            write_json(out, &ResultPage { query, results })?;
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
        let part_names: Vec<String> = Part::VARIANTS.iter().map(Part::to_string).collect();
        let mut table =
            Table::new(["score"].into_iter().chain(part_names.iter().map(String::as_str)).chain([heading, "title"]));
        for (score, parts, key, title) in results.iter().map(T::cells) {
            let parts = Part::VARIANTS.iter().map(|part| parts?.get(part).map(|value| format!("{value:+.3}")));
            let cells = [Some(format!("{score:.3}"))]
                .into_iter()
                .chain(parts)
                .chain([Some(key.into()), title.map(String::from)]);
            table.push(cells.map(Option::unwrap_or_default));
        }
        table.write(out)?;
    }
    Ok(())
}
