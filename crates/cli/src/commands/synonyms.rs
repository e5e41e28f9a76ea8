//! `synonyms`: a synonym file for a search engine, and the evidence for each line of it.

use std::io::{self, Write};
use std::path::PathBuf;

use session2vec_data::printable;
use session2vec_export::{Decision, Entry, SynonymsOptions, write_synonyms};

use crate::host::Host;
use crate::json::write_json;
use crate::table::{Table, figure};

#[derive(clap::Args)]
pub struct Args {
    /// A default model that `train` made
    model: PathBuf,
    /// Where to write the rules, for Solr, Elasticsearch or OpenSearch
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// A CSV file in which you accept and reject pairs; it is created if need be, and new pairs are added to it
    #[arg(long, value_name = "FILE")]
    review: Option<PathBuf>,
    /// Words that your analyser removes before it applies synonyms, one a line; pairs that have one are skipped
    #[arg(long, value_name = "FILE", alias = "stopwords")]
    stop_words: Option<PathBuf>,
    /// Print the pairs and their evidence as one line of JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, host: &dyn Host) -> anyhow::Result<()> {
    let options = SynonymsOptions { review: args.review.clone(), stop_words: args.stop_words.clone() };
    let synonyms = write_synonyms(&*host.open(&args.model)?, &options, &args.output)?;
    let out = &mut *host.out();
    let errors = &mut *host.log();
    let entries = &synonyms.results;
    if args.json {
        write_json(out, &synonyms)?;
    } else if entries.is_empty() {
        writeln!(errors, "No pair has enough evidence: several people must click alike, or make the same correction.")?;
    } else {
        write_table(out, entries)?;
    }
    for Entry { synonym, skipped, .. } in entries {
        if let Some(fault) = skipped {
            let warning =
                format!("Skipped \"{}\" and \"{}\", which could fail the file: {fault}.", synonym.from, synonym.to);
            writeln!(errors, "{}", printable(&warning))?;
        }
    }
    if let Some(review) = &args.review {
        let [accepted, rejected] = [Decision::Accept, Decision::Reject]
            .map(|decision| entries.iter().filter(|entry| entry.decision == Some(decision)).count());
        let added = synonyms.added_to_review;
        writeln!(errors, "{}: {added} new, {accepted} accepted, {rejected} rejected.", review.display())?;
    }
    let written = entries.iter().filter(|entry| entry.rule.is_some()).count();
    Ok(writeln!(
        errors,
        "Wrote {written} {} to {}.",
        if written == 1 { "rule" } else { "rules" },
        args.output.display()
    )?)
}

fn write_table(out: &mut dyn Write, entries: &[Entry]) -> io::Result<()> {
    let mut table = Table::new(["from", "to", "type", "clicks", "overlap", "rewrites", "contexts", "decision"]);
    for Entry { synonym, decision, .. } in entries {
        table.push([
            synonym.from.clone(),
            synonym.to.clone(),
            synonym.relation.to_string(),
            synonym.clicks.to_string(),
            figure(synonym.overlap.map(f64::from)),
            synonym.rewrites.to_string(),
            synonym.contexts.to_string(),
            decision.map(|decision| decision.to_string()).unwrap_or_default(),
        ]);
    }
    table.write(out)
}
