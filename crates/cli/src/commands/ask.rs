//! The commands that put a question to a model, such as `search`, `complete` and `correct`.

use std::io::{self, Write};

use session2vec::{Model, Question};

use crate::answers::Answer;
use crate::asking::Asking;
use crate::output::write_json;

#[derive(clap::Args)]
pub struct Args<Q: clap::Args> {
    #[command(flatten)]
    asking: Asking,
    #[command(flatten)]
    question: Q,
}

pub fn run<Q: clap::Args + Question<Answer: Answer>>(args: &Args<Q>) -> anyhow::Result<()> {
    let model = Model::open(&args.asking.model)?;
    args.asking.for_each_batch(|texts, out| {
        let answers = model.ask_each(texts, &args.question)?;
        Ok(texts.iter().zip(&answers).try_for_each(|(text, answer)| write::<Q>(out, &args.asking, text, answer))?)
    })
}

/// Writes the answer about `text`, as JSON or for people.
pub fn write<Q: Question<Answer: Answer>>(
    out: &mut dyn Write,
    asking: &Asking,
    text: &str,
    answer: &Q::Answer,
) -> io::Result<()> {
    if asking.json { write_json(out, &Q::reply(text, answer)) } else { answer.write(out, text, asking.text.is_none()) }
}
