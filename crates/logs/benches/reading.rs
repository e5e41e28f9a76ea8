//! Rows a second from file to sessions: `cargo bench -p session2vec-logs -- [LOG]`.
//!
//! Without a log it reads a simulated one. It prints the median of five runs for one thread and for all.

use std::error::Error;
use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::time::Instant;

use session2vec_logs::{ReadOptions, read_sessions};
use xxhash_rust::xxh3::xxh3_64;

const ROWS: u64 = 1_000_000;
const RUNS: usize = 5;

fn main() -> Result<(), Box<dyn Error>> {
    let mut simulated = tempfile::NamedTempFile::new()?;
    let path = match std::env::args().skip(1).find(|arg| !arg.starts_with('-')) {
        Some(path) => PathBuf::from(path),
        None => simulate(&mut simulated).map(|()| simulated.path().to_owned())?,
    };
    for threads in [1, ReadOptions::default().threads] {
        let options = ReadOptions { threads, ..ReadOptions::default() };
        let mut rates = Vec::new();
        for _ in 0..RUNS {
            let start = Instant::now();
            let audit = read_sessions(std::slice::from_ref(&path), &options, |session| {
                std::hint::black_box(session);
                Ok::<_, Box<dyn Error>>(())
            })?;
            rates.push(audit.counts.rows_read as f64 / start.elapsed().as_secs_f64() / 1e6);
        }
        rates.sort_by(f64::total_cmp);
        println!(
            "threads {threads}: {:.2} million rows a second ({:.2} to {:.2})",
            rates[RUNS / 2],
            rates[0],
            rates[RUNS - 1]
        );
    }
    Ok(())
}

/// Interleaved users, each with a few visits of a few clicks.
fn simulate(file: impl Write) -> std::io::Result<()> {
    let mut out = BufWriter::new(file);
    writeln!(out, "time,user,query,doc,title,rank")?;
    for row in 0..ROWS {
        let random = xxh3_64(&row.to_le_bytes());
        let time = 1_767_225_600 + row;
        let user = (row / 300 * 100 + random % 100) % 80_000;
        let need = random % 200_000;
        let site = need % 5_000;
        let rank = 1 + random % 7;
        let doc = format!("https://www.site{site}.example/p/{need}-{rank}");
        writeln!(
            out,
            "{time},u{user},topic{site} need{need},{doc},A page on topic{site} and need{need} at length,{rank}"
        )?;
    }
    out.flush()
}
