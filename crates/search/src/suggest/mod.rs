//! What is offered to a site's customers: completions and related searches.
//!
//! At training time `phrases` decides what is fit to show, from the log and from `title_phrases`, and files it by
//! `prefixes`. At question time `complete` and `related` choose among those phrases, and `endings` finishes a
//! prefix that none of them starts with.

mod complete;
mod duplicates;
mod endings;
mod phrases;
mod prefixes;
mod related;
mod subject;
mod table;
mod title_phrases;

use session2vec_data::Result;
use session2vec_format::FileWriter;

pub use title_phrases::PHRASE_TITLES;

use crate::spelling::{Deletions, HeldTexts, SpellingTables};

/// Writes all that corrections, completions and related searches read.
pub fn write_suggestions(file: &mut FileWriter<'_>, held: &HeldTexts<'_>) -> Result<()> {
    let ((tables, respelt), of_titles) = rayon::join(|| SpellingTables::of(held), || title_phrases::of(held));
    tables.write(file)?;
    phrases::write(file, held, &tables.vocabulary(&Deletions::default()), &respelt, &of_titles)
}
