//! `search` and `similar`: ranked results for a text.

use std::io::{self, Write};

use serde::Serialize;
use session2vec_core::{Hit, Kind, Part, Question, Space, Variant};
use session2vec_logs::printable;
use strum::VariantArray;

use crate::flags::{Asking, ContextFlags, one_of, write_json};
use crate::table::Table;

#[derive(clap::Args)]
pub struct SearchArgs {
    #[command(flatten)]
    asking: Asking,
    /// How many results to give
    #[arg(short, default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    k: u32,
    /// For s2v+: an element's own vector (a), that plus its terms (b), or its terms (c) [default: c; a between sites]
    #[arg(long, value_parser = one_of::<Variant>(), ignore_case = true)]
    variant: Option<Variant>,
    /// Show what each score is made of
    #[arg(long)]
    explain: bool,
    /// Rank by the cosine alone, without word matching, clicks or popularity
    #[arg(long)]
    vectors_only: bool,
    #[command(flatten)]
    context: ContextFlags,
}

#[derive(clap::Args)]
pub struct SimilarArgs {
    #[command(flatten)]
    search: SearchArgs,
    /// What the text is
    #[arg(long, default_value_t, value_parser = one_of::<Kind>(), ignore_case = true)]
    kind: Kind,
    /// What the results are [default: the same kind]
    #[arg(long, value_name = "KIND", value_parser = one_of::<Kind>(), ignore_case = true)]
    to: Option<Kind>,
}

#[derive(Serialize)]
struct Answer<'a> {
    query: &'a str,
    results: &'a [Hit],
}

pub fn search(args: &SearchArgs) -> anyhow::Result<()> {
    run(args, Question::search())
}

pub fn similar(args: &SimilarArgs) -> anyhow::Result<()> {
    run(&args.search, Question::similar(args.kind, args.to.unwrap_or(args.kind)))
}

fn run(args: &SearchArgs, kinds: Question) -> anyhow::Result<()> {
    let question = Question {
        k: args.k as usize,
        variant: args.variant,
        explain: args.explain,
        vectors_only: args.vectors_only,
        context: args.context.context(),
        ..kinds
    };
    let space = Space::open(&args.asking.model)?;
    args.asking.for_each_batch(|texts, out| {
        for (query, results) in texts.iter().zip(&space.answer(texts, &question)?) {
            if args.asking.json {
                write_json(out, &Answer { query, results })?;
                continue;
            }
            if args.asking.text.is_none() {
                writeln!(out, "\n> {}", printable(query))?;
            }
            if results.is_empty() {
                out.flush()?;
                writeln!(io::stderr(), "No results: the model has no evidence about {query:?}.")?;
            } else {
                write_results(out, question.to, results)?;
            }
        }
        Ok(())
    })
}

fn write_results(out: &mut dyn Write, kind: Kind, results: &[Hit]) -> io::Result<()> {
    let names: Vec<String> = Part::VARIANTS.iter().map(Part::to_string).chain([kind.to_string()]).collect();
    let mut table = Table::new(["score"].into_iter().chain(names.iter().map(String::as_str)).chain(["title"]));
    for hit in results {
        let parts = Part::VARIANTS.iter().map(|part| hit.parts.as_ref()?.get(part).map(|value| format!("{value:+.3}")));
        let numbers = [Some(format!("{:.3}", hit.score))].into_iter().chain(parts);
        table.push(numbers.chain([Some(hit.key.clone()), hit.title.clone()]).map(Option::unwrap_or_default));
    }
    table.write(out)
}
