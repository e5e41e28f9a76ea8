//! Adds pins to a merchandiser's rules file.

use std::collections::HashMap;
use std::path::Path;
use std::time::SystemTime;

use session2vec_data::{Result, Rule, RuleAction};
use session2vec_logs::{RULES_COLUMNS, TableShape, read_rules, shape_of_rules};
use session2vec_text::{Analyser, normalise};

use crate::edited::EditedFile;
use crate::spreadsheet::{as_text, without_formulas};

/// A document to put first for a query.
#[derive(Clone, Copy, Debug)]
pub struct Pin<'a> {
    /// The query.
    pub query: &'a str,
    /// The document's id.
    pub doc: &'a str,
    /// Why.
    pub note: &'a str,
}

/// A rules file, which no other run may write while this is open.
pub struct RulesTable<'p> {
    file: EditedFile<'p>,
    /// `None` for a new one.
    shape: Option<TableShape>,
    /// Under [`key_of`] their documents.
    rules: HashMap<String, Vec<Rule>>,
}

impl<'p> RulesTable<'p> {
    /// Reads it, if it exists. A bad row is an error.
    pub fn open(path: &'p Path) -> Result<Self> {
        let file = EditedFile::claim(path, "--add-rules", "a rules file")?;
        let mut table = RulesTable { file, shape: None, rules: HashMap::new() };
        if path.metadata().is_ok_and(|old| old.len() > 0) {
            for rule in read_rules(path)? {
                table.rules.entry(key_of(rule.doc.as_deref().unwrap_or_default())).or_default().push(rule);
            }
            table.shape = Some(shape_of_rules(path)?);
        }
        Ok(table)
    }

    /// Whether somebody has decided against this pin: `doc` is hidden or buried for `query`, or its pin has ended.
    pub fn rejects(&self, query: &str, doc: &str) -> bool {
        let now = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs() as i64);
        let has_ended = |rule: &Rule| rule.end.is_some_and(|end| end <= now);
        self.about(query, doc).any(|rule| (rule.action == RuleAction::Pin) == has_ended(rule))
    }

    /// Adds those of `pins` that the file lacks, and says how many they were.
    pub fn add_pins<'a>(self, pins: impl Iterator<Item = Pin<'a>>) -> Result<usize> {
        let is_new = |pin: &Pin<'_>| self.about(pin.query, pin.doc).all(|rule| rule.action != RuleAction::Pin);
        let cells = |Pin { query, doc, note }| {
            [RuleAction::Pin.to_string(), as_text(query), id_cell(doc), String::new(), String::new(), as_text(note)]
        };
        let new: Vec<_> = pins.filter(is_new).map(cells).collect();
        self.file.add(self.shape.as_ref(), RULES_COLUMNS, &new).map(|()| new.len())
    }

    /// The rules for `doc` that cover `query`.
    fn about(&self, query: &str, doc: &str) -> impl Iterator<Item = &Rule> {
        let words = |text: &str| Analyser::default().words(&normalise(text)).join(" ");
        let typed = words(query);
        let covers = move |rule: &&Rule| rule.query.as_deref().is_none_or(|own| words(own) == typed);
        self.rules.get(&key_of(doc)).into_iter().flatten().filter(covers)
    }
}

/// Rules name a document in any case.
fn key_of(doc: &str) -> String {
    id_cell(&doc.to_lowercase())
}

/// As text in a spreadsheet, with the semicolons that an id may need.
fn id_cell(doc: &str) -> String {
    match doc.split_once(';') {
        Some((first, rest)) => format!("{};{}", as_text(first), without_formulas(rest)),
        None => as_text(doc),
    }
}
