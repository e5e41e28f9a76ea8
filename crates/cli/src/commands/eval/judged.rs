//! `eval similarity`, `eval ranking` and `eval sites`.

use std::io::{self, Write};
use std::path::PathBuf;

use serde::Serialize;
use session2vec::{Error, Kind, Question, Variant, write_whole};
use session2vec_export::check_output;
use session2vec_logs::Judged;
use session2vec_reports::{Breakdown, JudgedSet, Ndcg, Run, Scorer, TTest};

use super::{Common, Options, show};
use crate::choice::one_of;
use crate::host::Host;
use crate::json::write_json;
use crate::table::{Table, figure};

#[derive(clap::Args)]
#[group(id = "judged-args")]
pub struct Args {
    /// A table of graded candidates; with --topics, TREC qrels
    #[arg(long, value_name = "FILE")]
    judged: PathBuf,
    /// Lines of a topic's id, a tab and its text, for qrels
    #[arg(long, value_name = "FILE")]
    topics: Option<PathBuf>,
    /// Every grade above 0 is a good answer, even the file's lowest
    #[arg(long)]
    positives: bool,
    /// Rank documents by the cosine even where the default model could use its ranker
    #[arg(long)]
    vectors_only: bool,
    /// Also score another model, and test the difference
    #[arg(long, value_name = "MODEL")]
    against: Option<PathBuf>,
    /// The other model's variant; without --against, another variant of the same model
    #[arg(long, value_name = "VARIANT", value_parser = one_of::<Variant>(), ignore_case = true)]
    against_variant: Option<Variant>,
    /// Also score the paper's BM25 and one with stemming, and test the differences
    #[arg(long)]
    bm25: bool,
    /// Write the model's ranking as a TREC run; without --topics, FILE.topics says which number is which text
    #[arg(long, value_name = "FILE")]
    run: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    common: Common,
}

#[derive(Serialize)]
struct Scores {
    #[serde(flatten)]
    all: Ndcg,
    without_gain: usize,
    without_vector: usize,
    unknown: usize,
    positives_only: usize,
    #[serde(flatten)]
    by_frequency: Option<Breakdown>,
    #[serde(skip_serializing_if = "Option::is_none")]
    against: Option<Rival>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bm25: Option<Rival>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stemmed_bm25: Option<Rival>,
}

#[derive(Serialize)]
struct Rival {
    #[serde(flatten)]
    all: Ndcg,
    /// At depths 1, 3 and 5.
    t_tests: [TTest; 3],
}

pub fn run(args: &Args, judged: Judged, host: &dyn Host) -> anyhow::Result<()> {
    if args.bm25 && judged == Judged::Sites {
        return Err(Error::WrongCall("--bm25 ranks text, and a site has none".into()).into());
    }
    let space = host.open(&args.common.model)?;
    let reading = args.common.read.options();
    let set = match &args.topics {
        Some(topics) => JudgedSet::read_qrels(&args.judged, topics, judged, &reading)?,
        None if args.positives => JudgedSet::read_positives(&args.judged, judged, &reading)?,
        None => JudgedSet::read(&args.judged, judged, &reading)?,
    };
    show(&set.audit, host)?;
    let vectors_only = args.vectors_only;
    let run = Run::of(&set, Scorer::Model { space: &space, variant: args.options.variant, vectors_only })?;
    if let Some(path) = &args.run {
        let topics = args.topics.is_none().then(|| path.with_added_extension("topics"));
        check_output(path, "a TREC run", |start| start.split(' ').nth(1) == Some("Q0"))?;
        if let Some(topics) = topics {
            check_output(&topics, "a list of topics", |start| {
                start.split('\t').next().is_some_and(|id| id.parse::<u64>().is_ok())
            })?;
            write_whole(&topics, set.topics().as_bytes())?;
        }
        write_whole(path, run.trec(&set).as_bytes())?;
    }

    let rival = |scorer| Run::of(&set, scorer).map(|other| Rival { all: other.ndcg(), t_tests: run.against(&other) });
    let other = args.against.as_deref().map(|path| host.open(path)).transpose()?;
    let against =
        Scorer::Model { space: other.as_ref().unwrap_or(&space), variant: args.against_variant, vectors_only };
    let scores = Scores {
        all: run.ndcg(),
        without_gain: set.without_gain,
        without_vector: run.without_vector(),
        unknown: set.unknown_to(&space)?,
        positives_only: set.positives_only(),
        by_frequency: args.options.frequencies(&reading, host)?.map(|log| log.breakdown(&set, &run)),
        against: (other.is_some() || args.against_variant.is_some()).then(|| rival(against)).transpose()?,
        bm25: args.bm25.then(|| rival(Scorer::Bm25(&space))).transpose()?,
        stemmed_bm25: args.bm25.then(|| rival(Scorer::StemmedBm25(&space))).transpose()?,
    };
    let question = Question { variant: args.options.variant, vectors_only, ..Question::search() };
    let uses_ranker = judged == Judged::Docs && space.holds(Kind::Doc) && space.uses_ranker(&question);
    write_notes(&mut *host.log(), &scores, &set, uses_ranker)?;
    let out = &mut *host.out();
    Ok(if args.common.json { write_json(out, &scores) } else { write_tables(out, &scores) }?)
}

/// Says what was scored, and what could not be.
fn write_notes(log: &mut dyn Write, scores: &Scores, set: &JudgedSet, uses_ranker: bool) -> io::Result<()> {
    writeln!(log, "Ranked {}.", if uses_ranker { "as `search` ranks" } else { "by the cosine" })?;
    if let Some(grade) = set.bad_grade.filter(|&grade| grade > 0.0) {
        writeln!(log, "The lowest grade, {grade}, counts as a bad answer. If it is a good one, give --positives.")?;
    }
    let without_vector = if uses_ranker {
        "Candidates not found, for want of a known word"
    } else {
        "Candidates ranked last for want of a vector"
    };
    let counts = [
        ("Lists left out for having no gain", scores.without_gain),
        ("Lists of good answers only, looked for among all that the model holds", scores.positives_only),
        ("Candidates that the model does not hold", scores.unknown),
        (without_vector, scores.without_vector),
    ];
    counts.iter().filter(|(_, count)| *count > 0).try_for_each(|(what, count)| writeln!(log, "{what}: {count}."))
}

fn write_tables(out: &mut dyn Write, scores: &Scores) -> io::Result<()> {
    let mut table = Table::new(["ranker", "NDCG@1", "NDCG@3", "NDCG@5", "cases"]);
    let mut push = |name: &str, figures: [Option<f64>; 3], cases: Option<usize>| {
        let cases = cases.map(|cases| cases.to_string()).unwrap_or_default();
        table.push([name.into()].into_iter().chain(figures.map(figure)).chain([cases]));
    };
    push("model", scores.all.figures(), Some(scores.all.cases));
    if let Some(Breakdown { observed, unobserved, .. }) = &scores.by_frequency {
        push("  observed", observed.figures(), Some(observed.cases));
        push("  unobserved", unobserved.figures(), Some(unobserved.cases));
    }
    let rivals = [
        ("other model", &scores.against),
        ("the paper's BM25", &scores.bm25),
        ("BM25 with stemming", &scores.stemmed_bm25),
    ];
    for (name, rival) in rivals {
        if let Some(rival) = rival {
            push(name, rival.all.figures(), Some(rival.all.cases));
            push("  p, by paired t-test", rival.t_tests.map(|test| test.p), None);
        }
    }
    table.write(out)?;

    let Some(split) = scores.by_frequency.as_ref().filter(|split| split.observed.cases > 0) else { return Ok(()) };
    writeln!(
        out,
        "\nNDCG@1 (cases) of the observed lists, by their frequency (A is the top fifth) and their candidates':"
    )?;
    let mut grid = Table::new(["fifth", "A'", "B'", "C'", "D'", "E'"]);
    for (name, row) in ('A'..).zip(&split.grid) {
        let cells = row.map(|cell| cell.at_1.map_or("–".into(), |score| format!("{score:.3} ({})", cell.cases)));
        grid.push([name.to_string()].into_iter().chain(cells));
    }
    grid.write(out)
}
