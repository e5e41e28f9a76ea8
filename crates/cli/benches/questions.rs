//! Times each question through the library, one call at a time, and prints a line of JSON for each:
//! `cargo bench -p session2vec --bench questions -- MODEL QUERIES`, with absolute paths and a query a line.

use std::time::Instant;

use anyhow::{Context as _, Result, ensure};
use serde_json::json;
use session2vec::{Boost, Complete, Context, Correct, Embed, Model, Options, Question, Related, Search, Similar};

/// Prints the rate, the median and the 99th percentile of `call` on the later half of `texts`. The earlier half brings
/// the file into memory, as a server's first minutes do.
fn time(name: &str, texts: &[String], call: impl Fn(usize) -> session2vec::Result<()>) -> Result<()> {
    let half = texts.len() / 2;
    if let Err(error) = (0..half).try_for_each(&call) {
        eprintln!("{name}: {error}");
        return Ok(());
    }
    let timed = |number| {
        let started = Instant::now();
        call(number).map(|()| started.elapsed().as_secs_f64())
    };
    let mut times = (half..texts.len()).map(timed).collect::<session2vec::Result<Vec<_>>>()?;
    times.sort_by(f64::total_cmp);
    let [median, p99] = [50, 99].map(|percent| times[times.len() * percent / 100] * 1000.0);
    let rate = times.len() as f64 / times.iter().sum::<f64>();
    println!("{}", json!({"question": name, "rate": rate, "median_ms": median, "p99_ms": p99}));
    Ok(())
}

fn time_question(model: &Model, name: &str, texts: &[String], question: &impl Question) -> Result<()> {
    time(name, texts, |number| model.ask(&texts[number], question).map(drop))
}

/// `text` with one letter left out, doubled or changed.
fn with_slip(text: &str, rng: &mut fastrand::Rng) -> String {
    let mut letters: Vec<char> = text.chars().collect();
    let at = rng.usize(..letters.len());
    match rng.u8(..3) {
        0 => _ = letters.remove(at),
        1 => letters.insert(at, letters[at]),
        _ => letters[at] = rng.lowercase(),
    }
    letters.into_iter().collect()
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let [model, path] = <&[String; 2]>::try_from(&arguments[..]).context("give MODEL and QUERIES")?;
    let model = &Model::open(model)?;
    model.prepare()?;
    let lines = std::fs::read_to_string(path)?;
    let queries: Vec<String> = lines.lines().filter(|line| !line.is_empty()).map(String::from).collect();
    ensure!(queries.len() > 1, "there are too few queries");
    let mut rng = fastrand::Rng::with_seed(1);
    let misspelt: Vec<String> = queries.iter().map(|query| with_slip(query, &mut rng)).collect();
    // One prefix in five has a slip.
    let prefix = |number: usize| {
        let query = if number.is_multiple_of(5) { &misspelt[number] } else { &queries[number] };
        query.chars().take(rng.usize(1..=query.chars().count().max(1))).collect()
    };
    let prefixes: Vec<String> = (0..queries.len()).map(prefix).collect();
    let boost = Boost::from_keywords([("engine".to_owned(), vec!["opensearch"])])?;

    time_question(model, "search", &queries, &Search::default())?;
    time_question(model, "similar", &queries, &Similar::default())?;
    time_question(model, "boost", &queries, &boost)?;
    time_question(model, "related", &queries, &Related::default())?;
    time_question(model, "embed", &queries, &Embed::default())?;
    time_question(model, "correct", &queries, &Correct)?;
    time_question(model, "correct, misspelt", &misspelt, &Correct)?;
    time_question(model, "complete", &prefixes, &Complete::default())?;
    time("complete, with a session", &prefixes, |number| {
        let context = Context { after: vec![queries[(number + 1) % queries.len()].clone()], ..Context::default() };
        model.ask(&prefixes[number], &Complete { context, ..Complete::default() }).map(drop)
    })
}
