//! Tells what a run saved, and what it left out.

use std::io::{self, Write};
use std::path::Path;
use std::time::Instant;

use indicatif::{HumanBytes, HumanCount};
use session2vec_data::Kind;
use session2vec_format::Collections;

use super::write_held_back;
use crate::Model;

/// Says how a newly trained model did on held-back searches, and what it left out.
pub fn write_trained(out: &mut dyn Write, model: &Model) -> io::Result<()> {
    let info = model.info();
    write_held_back(out, model)?;
    if let Some(cosine) = info.session_cosine {
        writeln!(out, "Cutting where the cosine fell below {cosine} gave {} sessions.", HumanCount(info.sessions))?;
    }
    write_left_out(out, model)
}

pub fn write_left_out(out: &mut dyn Write, model: &Model) -> io::Result<()> {
    let info = model.info();
    if let Some(rare) = list(model, &info.too_rare) {
        let cause = if info.cut_to_fit { "to fit --memory" } else { "--min-count" };
        writeln!(out, "No vector of their own for {rare} that occur less than {} times ({cause}).", info.min_count)?;
    }
    if let Some(withheld) = list(model, &info.withheld) {
        writeln!(
            out,
            "Withheld the text of {withheld} that fewer than {} people typed or opened (--min-users), or that have an \
 e-mail address, card number or phone number.",
            info.min_users
        )?;
    }
    if info.titles_withheld > 0 {
        writeln!(
            out,
            "Withheld the titles of {} documents, which too few people saw.",
            HumanCount(info.titles_withheld as u64)
        )?;
    }
    if info.titles_withheld > 0 || info.withheld.get(&Kind::Doc).is_some_and(|&docs| docs > 0) {
        writeln!(out, "A withheld document is never a result. Those of a --catalog are always held.")?;
    }
    if info.unlisted > 0 {
        let unlisted = HumanCount(info.unlisted as u64);
        writeln!(out, "{unlisted} clicked documents are not in the catalogue, so they are no results (--catalog-is).")?;
    }
    if let Some(Collections { names, left_out, examples, examples_left_out, .. }) =
        model.collections().map_err(io::Error::other)?
    {
        let [learnt, used, unlearnt, unused] =
            [names.len(), examples, left_out, examples_left_out].map(|count| HumanCount(count as u64));
        writeln!(out, "It has {learnt} collections, learnt from {used} examples.")?;
        if left_out + examples_left_out > 0 {
            let why = "Left out as withheld, past the limits or without a vector";
            writeln!(out, "{why}: {unlearnt} of the collections and {unused} of the examples.")?;
        }
    }
    Ok(())
}

pub fn write_saved(out: &mut dyn Write, model: &Model, path: &Path, started: Instant) -> io::Result<()> {
    let size = HumanBytes(model.space.bytes());
    let seconds = started.elapsed().as_secs_f32();
    let held = list(model, &model.info().items).unwrap_or_else(|| "no items".into());
    writeln!(out, "Saved {} ({size}) after {seconds:.1} s: {held}.", path.display())
}

/// As in "1,200 queries, 1 site", unless every count is zero.
pub fn list<'a>(model: &Model, counts: impl IntoIterator<Item = (&'a Kind, &'a usize)>) -> Option<String> {
    let phrase = |(&kind, &count): (&Kind, &usize)| match (kind, HumanCount(count as u64)) {
        (_, HumanCount(0)) => None,
        (_, HumanCount(1)) => Some(format!("1 {}", model.label(kind))),
        (Kind::Query, count) => Some(format!("{count} queries")),
        (_, count) => Some(format!("{count} {}s", model.label(kind))),
    };
    counts.into_iter().filter_map(phrase).reduce(|list, next| format!("{list}, {next}"))
}
