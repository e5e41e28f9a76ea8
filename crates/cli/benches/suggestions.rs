//! Times `complete` and `correct` one call at a time, on a model's own queries as they are and with a slip:
//! `cargo bench -p session2vec --bench suggestions -- MODEL`, with an absolute path.

use std::time::Instant;

use anyhow::{Context as _, Result};
use session2vec::{Complete, Context, Correct, Kind, Model};

const CALLS: usize = 5000;

/// Prints the median and the 99th percentile of `call`, which is given the number of each call.
fn time(name: &str, call: impl Fn(usize) -> session2vec::Result<()>) -> Result<()> {
    // The first round brings the file into memory, as a server's first minutes do.
    (CALLS..2 * CALLS).try_for_each(&call)?;
    let timed = |number| {
        let started = Instant::now();
        call(number).map(|()| started.elapsed())
    };
    let mut times = (0..CALLS).map(timed).collect::<session2vec::Result<Vec<_>>>()?;
    times.sort();
    let [median, p99] = [50, 99].map(|percent| times[CALLS * percent / 100].as_secs_f64() * 1000.0);
    println!("{name:32} median {median:.3} ms, p99 {p99:.3} ms");
    Ok(())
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
    let path = std::env::args().skip(1).find(|argument| argument != "--bench").context("give MODEL")?;
    let model = Model::open(path)?;
    model.prepare()?;
    let all: Vec<&str> = model.keys(Kind::Query)?.collect();
    println!("{} queries", all.len());
    let mut rng = fastrand::Rng::with_seed(1);
    let queries: Vec<&str> = (0..=2 * CALLS).map(|_| all[rng.usize(..all.len())]).collect();
    let misspelt: Vec<String> = queries.iter().map(|query| with_slip(query, &mut rng)).collect();
    // One prefix in five has a slip.
    let prefix = |number: usize| {
        let query = if number.is_multiple_of(5) { &misspelt[number] } else { queries[number] };
        query.chars().take(rng.usize(1..=query.chars().count().max(1))).collect()
    };
    let prefixes: Vec<String> = (0..queries.len()).map(prefix).collect();

    time("complete", |number| model.ask(&prefixes[number], &Complete::default()).map(drop))?;
    time("complete, with a session", |number| {
        let context = Context { after: vec![queries[number + 1].into()], ..Context::default() };
        model.ask(&prefixes[number], &Complete { context, ..Complete::default() }).map(drop)
    })?;
    time("correct, sound queries", |number| model.ask(queries[number], &Correct).map(drop))?;
    time("correct, misspelt queries", |number| model.ask(&misspelt[number], &Correct).map(drop))
}
