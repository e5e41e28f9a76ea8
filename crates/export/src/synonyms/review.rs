//! The review file. It is only ever added to, so a person's rows, columns, notes and order stay as they saved them.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::Write;
use std::path::Path;

use session2vec_data::{Error, Result, printable};
use session2vec_logs::{REVIEW_COLUMNS, ReviewTable, read_review};
use session2vec_search::{Relation, Synonym};
use session2vec_store::WholeFile;
use session2vec_text::{Analyser, normalise};

use super::Decision;
use super::rows::appended;
use crate::output::{check_output, failed};

/// Without it, Excel does not read a CSV file as UTF-8.
const BOM: &str = "\u{feff}";

/// Two texts, whichever comes first and however they are punctuated.
type Pair = [String; 2];

struct Decided {
    line: u64,
    decision: Decision,
    from: String,
    to: String,
    relation: Option<Relation>,
}

pub(super) struct Review<'p> {
    path: &'p Path,
    next: WholeFile,
    contents: Vec<u8>,
    table: ReviewTable,
    listed: HashSet<Pair>,
    /// In the file's order.
    decided: Vec<Decided>,
}

impl<'p> Review<'p> {
    pub fn open(path: &'p Path) -> Result<Self> {
        if path == Path::new("-") {
            return Err(Error::WrongCall("--review must be a file, since rows are added to it".into()));
        }
        let is_compressed =
            |start: &str| start.starts_with("\u{1f}\u{fffd}") || start.starts_with("(\u{fffd}/\u{fffd}");
        check_output(path, "a review file in plain CSV", |start| !is_compressed(start))?;
        let next = WholeFile::create(path)?;
        let read = if path.exists() { read_review(path)? } else { None };
        let (contents, table) = match read {
            Some(table) => (fs::read(path).map_err(failed("read", path))?, table),
            None => {
                let columns = (0..REVIEW_COLUMNS.len()).map(Some).collect();
                let header = format!("{BOM}{}\r\n", REVIEW_COLUMNS.join(","));
                (header.into_bytes(), ReviewTable { separator: b',', columns, rows: Vec::new() })
            }
        };
        let mut listed = HashSet::new();
        let mut decided = Vec::<Decided>::new();
        let mut first = HashMap::new();
        for (line, cells) in &table.rows {
            let fault = |problem: String| {
                let file = path.display().to_string();
                let problem = printable(&problem).into_owned();
                Error::Input(session2vec_logs::Error::Content { file, line: Some(*line), problem })
            };
            let cells = cells.each_ref().map(|cell| normalise(cell.strip_prefix('\'').unwrap_or(cell)));
            let pair = pair(&cells[1], &cells[2]);
            listed.insert(pair.clone());
            let Some(row) = Decided::of(*line, cells).map_err(fault)? else { continue };
            let (other, decision) = *first.entry(pair).or_insert((row.line, row.decision));
            if decision != row.decision {
                return Err(fault(format!(
                    "line {other} says to {decision} the same pair. Keep one of the two decisions"
                )));
            }
            decided.push(row);
        }
        Ok(Review { path, next, contents, table, listed, decided })
    }

    /// Each pair of `found` with its decision, then the other accepted pairs. Accepted pairs follow their rows.
    pub fn decide(&self, found: &[Synonym]) -> Vec<(Synonym, Option<Decision>)> {
        let mut all: Vec<_> = found.iter().map(|synonym| (synonym.clone(), None)).collect();
        let places: HashMap<Pair, usize> = found.iter().map(|it| pair(&it.from, &it.to)).zip(0..).collect();
        let mut seen = HashSet::new();
        for row in self
            .decided
            .iter()
            .filter(|row| seen.insert((&row.from, &row.to, row.relation == Some(Relation::Spelling))))
        {
            let at = places.get(&pair(&row.from, &row.to)).copied().filter(|&at| all[at].1.is_none());
            match (at, row.decision) {
                (Some(at), Decision::Reject) => all[at].1 = Some(Decision::Reject),
                (Some(at), Decision::Accept) => all[at] = (row.as_synonym(Some(&found[at])), Some(Decision::Accept)),
                (None, Decision::Accept) => all.push((row.as_synonym(None), Some(Decision::Accept))),
                (None, Decision::Reject) => {}
            }
        }
        all
    }

    /// Adds the pairs that the file lacks, undecided, and says how many they were.
    pub fn add(self, found: &[Synonym]) -> Result<usize> {
        let new: Vec<&Synonym> = found.iter().filter(|it| !self.listed.contains(&pair(&it.from, &it.to))).collect();
        if new.is_empty() && self.path.metadata().is_ok_and(|old| old.len() > 0) {
            return Ok(0);
        }
        let write = || self.next.file().write_all(&appended(&self.contents, &self.table, &new)?);
        write().map_err(failed("write", self.path))?;
        self.next.commit().map(|()| new.len())
    }
}

impl Decided {
    /// `None` for an undecided row, which may be a note.
    fn of(line: u64, [decision, from, to, relation]: [String; 4]) -> Result<Option<Self>, String> {
        let decision = match decision.as_str() {
            // A heading or a total.
            _ if from.is_empty() && to.is_empty() => return Ok(None),
            "" | "?" | "undecided" => return Ok(None),
            "accept" | "accepted" | "yes" | "y" | "true" => Decision::Accept,
            "reject" | "rejected" | "no" | "n" | "false" => Decision::Reject,
            _ => {
                return Err(format!(
                    "the decision \"{decision}\" is unclear. Write accept or reject, or leave it empty"
                ));
            }
        };
        if from.is_empty() || to.is_empty() {
            return Err("a decision needs both a from and a to. Fill them in, or clear the decision".into());
        }
        let relation = match relation.as_str() {
            "" => None,
            "misspelling" => Some(Relation::Spelling),
            "equivalent" => Some(Relation::Synonym),
            name => {
                Some(name.parse().map_err(|_| format!("the type \"{name}\" is unclear. Write spelling or synonym"))?)
            }
        };
        Ok(Some(Decided { line, decision, from, to, relation }))
    }

    fn as_synonym(&self, found: Option<&Synonym>) -> Synonym {
        let from = self.from.clone();
        let to = self.to.clone();
        let relation = self.relation.unwrap_or(Relation::Synonym);
        match found {
            // With no type, the row's order says nothing about which side is the misspelling.
            Some(found) if self.relation.is_none() => found.clone(),
            Some(found) => Synonym { from, to, relation, ..found.clone() },
            None => Synonym {
                from,
                to,
                relation,
                clicks: 0,
                overlap: None,
                rewrites: 0,
                contexts: 0,
                example: Default::default(),
            },
        }
    }
}

fn pair(from: &str, to: &str) -> Pair {
    let mut pair = [from, to].map(|text| match Analyser::default().words(text).join(" ") {
        words if words.is_empty() => text.into(),
        words => words,
    });
    pair.sort_unstable();
    pair
}
