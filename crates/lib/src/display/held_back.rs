//! The default model's score on the part of the log that it held back.

use std::io::{self, Write};

use indicatif::HumanCount;
use session2vec_data::Kind;
use session2vec_format::Split;

use super::{Table, figure};
use crate::Model;

/// Writes a table of the scores, beside the baselines. A model with no ranker has none.
pub fn write_held_back(out: &mut dyn Write, model: &Model) -> io::Result<()> {
    if !model.space.has_ranker() {
        return Ok(());
    }
    let info = model.info();
    let Some(first) = info.held_back.values().find(|scores| !scores.too_few) else {
        return writeln!(out, "The log is too small to tell how well the model ranks, so it has the standard weights.");
    };
    let part = match first.split {
        Split::Latest => "the latest sessions",
        Split::Sessions => "a random part of the sessions",
        Split::Queries => "a random part of the queries",
    };
    writeln!(out, "\nNDCG@10 on {part}, held back from a trial run:")?;
    let rankers = ["model", "vectors alone", "BM25", "click counts", "BM25 + clicks", "BM25 + boosts"];
    let mut table = Table::new(["task", "cases"].into_iter().chain(rankers).chain(["note"]));
    for (&kind, scores) in info.held_back.iter().rev() {
        let task = if kind == Kind::Doc { "search" } else { "next query" };
        let figures = [scores.model, scores.vectors, scores.bm25, scores.clicks, scores.bm25_with_clicks];
        let figures = figures.map(Some).into_iter().chain([scores.bm25_with_boosts]);
        let note = if scores.too_few { "too few cases to tell" } else { "" };
        let start = [task.into(), HumanCount(scores.cases as u64).to_string()];
        table.push(start.into_iter().chain(figures.map(figure)).chain([note.into()]));
    }
    table.write(out)?;
    writeln!(out, "Only the model was told the session so far. `compare` is a stricter test.\n")
}
