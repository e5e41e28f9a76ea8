//! `search` and `similar`: ranked results for a text.

use session2vec::{Kind, Question, Space, Variant};

use crate::asking::{Asking, ContextFlags};
use crate::choice::one_of;
use crate::ranking::{self, Length};

#[derive(clap::Args)]
pub struct SearchArgs {
    #[command(flatten)]
    asking: Asking,
    #[command(flatten)]
    length: Length,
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

pub fn search(args: &SearchArgs) -> anyhow::Result<()> {
    run(args, Question::search())
}

pub fn similar(args: &SimilarArgs) -> anyhow::Result<()> {
    run(&args.search, Question::similar(args.kind, args.to.unwrap_or(args.kind)))
}

fn run(args: &SearchArgs, kinds: Question) -> anyhow::Result<()> {
    let question = Question {
        k: args.length.k,
        variant: args.variant,
        explain: args.explain,
        vectors_only: args.vectors_only,
        context: args.context.context(),
        ..kinds
    };
    let space = Space::open(&args.asking.model)?;
    args.asking.for_each_batch(|texts, out| {
        Ok(ranking::write(out, &args.asking, &question.to.to_string(), texts, &space.answer(texts, &question)?)?)
    })
}
