//! The words for the findings, which the page, the CSV and the terminal share.

use std::fmt;

use session2vec_reports::grouped;

use crate::{Action, Cause, Figures, Symptom};

/// A longer text is cut where a sentence quotes it.
const QUOTED_CHARS: usize = 100;

pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(QUOTED_CHARS) {
        Some((end, _)) => format!("“{}…”", &text[..end]),
        None => format!("“{text}”"),
    }
}

pub(crate) fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share).replace(".0%", "%")
}

pub(crate) fn times(count: u64, of: u64) -> String {
    format!("{} times out of {}", grouped(count), grouped(of))
}

/// As in "a, b or c".
pub(crate) fn list(items: impl Iterator<Item = String>, conjunction: &str) -> String {
    let items: Vec<String> = items.collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} {conjunction} {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

impl fmt::Display for Action {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Action::Synonym { from, to, .. } => write!(out, "Let {} also find {}", quoted(from), quoted(to)),
            Action::Pin { query, doc, title: Some(title) } => {
                write!(out, "Pin {} ({doc}) for {}", quoted(title), quoted(query))
            }
            Action::Pin { query, doc, title: None } => write!(out, "Pin {doc} for {}", quoted(query)),
            Action::Stock { query } => {
                write!(out, "Offer {}, or add those words to what meets the need", quoted(query))
            }
            Action::CheckEngine { query } => write!(out, "Check the index, filters and stemming for {}", quoted(query)),
        }
    }
}

impl Cause {
    /// Its name for people.
    pub fn label(self) -> &'static str {
        match self {
            Cause::Misspelling => "Misspelling",
            Cause::MissingSynonym => "Missing synonym",
            Cause::RankedLow => "Ranked too low",
            Cause::OtherWords => "Words that products lack",
            Cause::NotInCatalog => "Not in the catalogue",
            Cause::OutOfStock => "Out of stock",
            Cause::NotFound => "Missed by the engine",
            Cause::Intermittent => "Only at times",
            Cause::Unknown => "No clear cause",
        }
    }
}

impl Symptom {
    pub(crate) fn heading(self) -> &'static str {
        match self {
            Symptom::NoResults => "Queries that find nothing",
            Symptom::NoClicks => "Queries that get no click",
            Symptom::Retyped => "Queries that people retype",
            Symptom::RankedLow => "Results that stand too low",
            Symptom::Unmatched => "Queries that no product matches",
        }
    }

    /// What its list has, and what counts as lost there.
    pub(crate) fn explanation(self) -> &'static str {
        match self {
            Symptom::NoResults => "Every search that found nothing counts as lost.",
            Symptom::NoClicks => {
                "These get fewer clicks than the site's other queries, where they are not known to find nothing. Lost searches are those beyond the usual share with no click."
            }
            Symptom::Retyped => {
                "After these, people click nothing and type another query. Lost searches are those beyond the usual share that is retyped."
            }
            Symptom::RankedLow => {
                "The result that people choose most stands third or lower, and gets more clicks than the first two together. Each time that someone had to look past the others counts as lost."
            }
            Symptom::Unmatched => {
                "The log does not say which searches failed, so these are only at risk: an engine that needs every word finds nothing for them, and yours may do better. All their searches count."
            }
        }
    }
}

impl Figures {
    /// Each one's name and value, where the log tells it.
    pub fn labelled(&self) -> [(&'static str, Option<String>); 7] {
        [
            ("Searches", Some(grouped(self.searches))),
            ("No results", self.no_results_share.map(percent)),
            ("No click", self.no_clicks_share.map(percent)),
            ("Retyped", self.retyped_share.map(percent)),
            ("Click position", self.click_position.map(|rank| format!("{rank:.1}"))),
            ("To a cart", self.cart_share.map(percent)),
            ("To a purchase", self.purchase_share.map(percent)),
        ]
    }
}
