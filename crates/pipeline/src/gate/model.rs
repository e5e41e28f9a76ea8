//! Compares a new model with the one that it would replace.

use std::collections::BTreeMap;

use session2vec_data::{Kind, Result, excerpt};
use session2vec_format::{Link, section};
use session2vec_search::{Question, Space};

use super::{FEWEST_ITEMS, is_related, refuse_if};

/// How many of the most frequent queries are asked.
const HEAD_QUERIES: usize = 200;
/// With fewer queries or items, a large share of them can change by chance.
const FEWEST: usize = 20;

pub(crate) fn check_model(old: &Space, new: &Space) -> Result<()> {
    let queries = |model: &Space| model.info().items.get(&Kind::Query).copied().unwrap_or(0);
    refuse_if(queries(old) >= FEWEST && 2 * queries(new) < queries(old), || {
        format!(
            "the new model holds {} queries where this one holds {}. Either most of the history has passed the retention \
             period, which --retain lengthens, or the new rows have ids and the earlier ones none",
            queries(new),
            queries(old)
        )
    })?;
    if queries(old) < FEWEST || !old.holds(Kind::Doc) || !new.holds(Kind::Doc) {
        return Ok(());
    }
    let head = old.most_frequent(Kind::Query, HEAD_QUERIES)?;
    let head: Vec<&str> = head.iter().map(|query| query.key.as_str()).collect();
    let results = new.items(Kind::Doc)?.keys;
    let before = old.answer(&head, &Question::search())?;
    let after = new.answer(&head, &Question::search())?;
    let mut asked = 0;
    let mut lost = 0;
    // For each document that comes from nowhere to the first place: for how many queries, and how many unrelated ones.
    let mut risen = BTreeMap::<&str, [usize; 2]>::new();
    for ((query, before), after) in head.iter().zip(&before).zip(&after) {
        // A withdrawn document is meant to go.
        let Some(first) = before.first().filter(|first| results.find(&first.key).is_some()) else { continue };
        asked += 1;
        lost += usize::from(after.iter().all(|hit| hit.key != first.key));
        if let Some(now) = after.first().filter(|now| before.iter().all(|hit| hit.key != now.key)) {
            let is_known = old.items(Kind::Doc)?.keys.find(&now.key).is_some();
            let [all, unrelated] = risen.entry(&now.key).or_default();
            *all += 1;
            *unrelated +=
                usize::from(is_known && !is_related(old, query, &now.key, now.title.as_deref().unwrap_or(""))?);
        }
    }
    for (doc, [all, unrelated]) in risen {
        let is_stray = unrelated >= FEWEST_ITEMS && !is_sought_by_name(old, new, doc)?;
        refuse_if(is_stray || asked >= FEWEST && 2 * all > asked, || {
            format!(
                "\"{}\" would become the first result of {all} of the {asked} most frequent queries, which suggests that \
                 clicks were logged against the wrong document",
                excerpt(doc)
            )
        })?;
    }
    refuse_if(asked >= FEWEST && 2 * lost > asked, || {
        format!("the first result of {lost} of the {asked} most frequent queries would leave their first ten")
    })
}

/// Whether most of a document's recent clicks are for queries that are related to it. A product that is launched also
/// takes the first place of broad queries, but most people ask for it by name.
fn is_sought_by_name(old: &Space, new: &Space, doc: &str) -> Result<bool> {
    let Some(id) = new.items(Kind::Doc)?.keys.find(doc) else { return Ok(false) };
    let queries = new.items(Kind::Query)?.keys;
    let mut balance = 0.0;
    for link in new.file().lists::<Link>(&section::sources(Kind::Doc))?.get(id) {
        let is_related = is_related(old, queries.get(link.item), doc, new.titles()?.get(id))?;
        balance += if is_related { link.strength.recent } else { -link.strength.recent };
    }
    Ok(balance > 0.0)
}
