//! `analogy`: A is to B as C is to what?

use anyhow::anyhow;
use session2vec::{Kind, Space};

use crate::asking::Asking;
use crate::choice::one_of;
use crate::ranking::{self, Length};

#[derive(clap::Args)]
#[command(mut_args(describe))]
pub struct Args {
    #[command(flatten)]
    asking: Asking,
    /// is to B, as in: paris
    #[arg(required_unless_present = "input")]
    b: Option<String>,
    /// as C is to the results, as in: korea
    #[arg(required_unless_present = "input")]
    c: Option<String>,
    #[command(flatten)]
    length: Length,
    /// What the three and the results are [default: term; query in a model with no terms]
    #[arg(long, value_parser = one_of::<Kind>(), ignore_case = true)]
    kind: Option<Kind>,
}

/// Words the shared arguments for an analogy. `mut_arg` would move A behind B and C.
fn describe(arg: clap::Arg) -> clap::Arg {
    match arg.get_id().as_str() {
        "text" => arg.value_name("A").help("A, as in: france"),
        "input" => arg.help("Ask about each line of this file: A, B and C between tabs or spaces; - is standard input"),
        _ => arg,
    }
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let space = Space::open(&args.asking.model)?;
    let kind = args.kind.unwrap_or(space.analogy_kind());
    let mut lines = 0;
    args.asking.for_each_batch(|texts, out| {
        let mut questions = Vec::new();
        for text in texts {
            lines += 1;
            questions.push(match (&args.b, &args.c) {
                (Some(b), Some(c)) => [*text, b, c],
                _ => three(text).ok_or_else(|| anyhow!("--input, line {lines}: {text:?} is not three texts, A B C"))?,
            });
        }
        let asked: Vec<String> = questions.iter().map(|[a, b, c]| format!("{a} : {b} :: {c}")).collect();
        let asked: Vec<&str> = asked.iter().map(String::as_str).collect();
        let rankings = space.analogies(&questions, kind, args.length.k)?;
        Ok(ranking::write(out, &args.asking, &kind.to_string(), &asked, &rankings)?)
    })
}

/// An empty line is an empty question, which keeps the answers in step with the lines.
fn three(line: &str) -> Option<[&str; 3]> {
    let parts: Vec<&str> =
        if line.contains('\t') { line.split('\t').collect() } else { line.split_whitespace().collect() };
    if parts.is_empty() { Some([""; 3]) } else { parts.try_into().ok() }
}
