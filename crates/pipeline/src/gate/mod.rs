//! The checks that an update must pass: of the new data before training, and of the new model after it.
//!
//! Each looks for a fault of the whole site's tracking, with wide margins. A sale or a launch moves a few queries, or
//! moves clicks among documents that fit their queries, and a quiet day has too few rows to judge.

mod model;
mod night;

pub(crate) use model::check_model;
pub(crate) use night::check_night;

use session2vec_data::{Error, Kind, Result};
use session2vec_format::{Link, section};
use session2vec_search::Space;
use session2vec_text::normalise;

/// A fault of tracking shows in at least this many queries, or documents.
const FEWEST_ITEMS: usize = 5;

fn refuse_if(is_broken: bool, cause: impl FnOnce() -> String) -> Result<()> {
    if is_broken { Err(Error::Refused(cause())) } else { Ok(()) }
}

/// Whether half of a query's words are in a document's `title`, or in what `old` knows of it: its title then, and the
/// queries that led to it.
fn is_related(old: &Space, query: &str, doc: &str, title: &str) -> Result<bool> {
    let mut texts = normalise(title);
    if let Some(doc) = old.items(Kind::Doc)?.keys.find(doc) {
        let queries = old.items(Kind::Query)?.keys;
        texts.extend([" ", &normalise(old.titles()?.get(doc))]);
        let sources = old.file().lists::<Link>(&section::sources(Kind::Doc))?.get(doc);
        texts.extend(sources.iter().filter(|link| link.people > 1).flat_map(|link| [" ", queries.get(link.item)]));
    }
    let analyser = old.info().analyser;
    let known = analyser.tokens(&texts);
    let typed = analyser.tokens(query);
    Ok(2 * typed.iter().filter(|token| known.contains(token)).count() >= typed.len().max(1))
}
