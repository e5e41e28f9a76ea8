//! Times `search` as a whole process, for one query and for a batch:
//! `cargo bench -p session2vec --bench answers -- MODEL QUERIES`, with absolute paths and a query a line.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

fn median_time<'a>(runs: impl Iterator<Item = Vec<&'a str>>) -> Result<Duration> {
    let time = |arguments: Vec<&str>| {
        let mut search = Command::new(env!("CARGO_BIN_EXE_session2vec"));
        let started = Instant::now();
        ensure!(search.args(["search", "--json"]).args(arguments).stdout(Stdio::null()).status()?.success());
        Ok(started.elapsed())
    };
    let mut times = runs.map(time).collect::<Result<Vec<_>>>()?;
    times.sort();
    times.get(times.len() / 2).copied().context("there are no queries")
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let [model, path] = <&[String; 2]>::try_from(&arguments[..]).context("give MODEL and QUERIES")?;
    let queries = std::fs::read_to_string(path)?;
    let one = median_time(queries.lines().take(51).map(|query| vec![model.as_str(), "--", query]))?;
    let batch = median_time((0..5).map(|_| vec![model.as_str(), "--input", path]))?;
    println!("one query: {:.0} ms", one.as_secs_f64() * 1000.0);
    println!("a batch: {:.0} queries a second", queries.lines().count() as f64 / batch.as_secs_f64());
    Ok(())
}
