//! Judgments, in the forms that relevance tools import.

use std::io::{self, Write};
use std::path::Path;

use serde::{Serialize, Serializer};
use session2vec_data::{Judgment, Result};
use strum::{Display, EnumString, VariantNames};

use crate::output::{check_output, write_file};
use crate::spreadsheet::{on_one_line, without_formulas};

const CSV_HEADER: [&str; 7] = ["query", "doc", "score", "grade", "clicks", "impressions", "title"];
const QUEPID_HEADER: [&str; 3] = ["query", "docid", "rating"];
const LIST_NAME: &str = "Judgments from clicks, by session2vec";

/// What to write judgments as.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum JudgmentFormat {
    /// A table with the evidence.
    #[default]
    Csv,
    /// The ratings that a Quepid case imports.
    Quepid,
    /// The body of a request to OpenSearch's Search Relevance Workbench.
    Opensearch,
    /// A RankLib judgment list, to which features are yet to be added.
    Ranklib,
}

/// Refuses a path that holds anything but judgments in one of these forms.
pub fn check_judgments_output(path: &Path) -> Result<()> {
    check_output(path, "a list of judgments", |start| {
        let first = start.lines().next().unwrap_or_default();
        first == CSV_HEADER.join(",") || first == QUEPID_HEADER.join(",") || first.contains(LIST_NAME)
    })
}

/// Writes `judgments`, in which each query's come together.
pub fn write_judgments(judgments: &[Judgment<'_>], format: JudgmentFormat, path: &Path) -> Result<()> {
    write_file(path, |out| match format {
        JudgmentFormat::Csv => write_csv(out, judgments),
        JudgmentFormat::Quepid => write_quepid(out, judgments),
        JudgmentFormat::Opensearch => write_opensearch(out, judgments),
        JudgmentFormat::Ranklib => write_ranklib(out, judgments),
    })
}

fn by_query<'j, 'a>(judgments: &'j [Judgment<'a>]) -> impl Iterator<Item = &'j [Judgment<'a>]> {
    judgments.chunk_by(|a, b| a.query == b.query)
}

fn write_csv(out: &mut dyn Write, judgments: &[Judgment<'_>]) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(out);
    table.write_record(CSV_HEADER)?;
    for &Judgment { query, doc, title, score, grade, clicks, impressions } in judgments {
        let shown = impressions.map(|count| count.to_string()).unwrap_or_default();
        let [query, doc, title] = [query, doc, title.unwrap_or_default()].map(without_formulas);
        table.write_record([query, doc, score.to_string(), grade.to_string(), clicks.to_string(), shown, title])?;
    }
    table.flush()
}

fn write_quepid(out: &mut dyn Write, judgments: &[Judgment<'_>]) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(out);
    table.write_record(QUEPID_HEADER)?;
    for Judgment { query, doc, grade, .. } in judgments {
        table.write_record([without_formulas(query), without_formulas(doc), grade.to_string()])?;
    }
    table.flush()
}

fn write_opensearch(out: &mut dyn Write, judgments: &[Judgment<'_>]) -> io::Result<()> {
    /// Its members are made one at a time.
    struct Ratings<'j, 'a>(&'j [Judgment<'a>]);

    impl Serialize for Ratings<'_, '_> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            // The workbench takes a rating as a string.
            let rating = |it: &Judgment<'_>| serde_json::json!({"docId": it.doc, "rating": it.grade.to_string()});
            serializer.collect_seq(by_query(self.0).map(
                |own| serde_json::json!({"query": own[0].query, "ratings": own.iter().map(rating).collect::<Vec<_>>()}),
            ))
        }
    }

    write!(out, r#"{{"name":"{LIST_NAME}","type":"IMPORT_JUDGMENT","judgmentRatings":"#)?;
    serde_json::to_writer(&mut *out, &Ratings(judgments))?;
    writeln!(out, "}}")
}

/// The header names each query, as the Learning to Rank plug-ins' scripts expect.
fn write_ranklib(out: &mut dyn Write, judgments: &[Judgment<'_>]) -> io::Result<()> {
    writeln!(out, "# {LIST_NAME}")?;
    for (number, own) in (1..).zip(by_query(judgments)) {
        writeln!(out, "# qid:{number}: {}", on_one_line(own[0].query))?;
    }
    for (number, own) in (1..).zip(by_query(judgments)) {
        own.iter().try_for_each(|it| writeln!(out, "{} qid:{number} # {}", it.grade, on_one_line(it.doc)))?;
    }
    Ok(())
}
