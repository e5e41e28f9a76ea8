//! Compares a new model with the one that it would replace.

use std::collections::BTreeMap;

use session2vec_data::{Kind, Result, excerpt};
use session2vec_search::{Question, Space};

use super::refuse_if;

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
    let mut risen = BTreeMap::<&str, usize>::new();
    for (before, after) in before.iter().zip(&after) {
        // A withdrawn document is meant to go.
        let Some(first) = before.first().filter(|first| results.find(&first.key).is_some()) else { continue };
        asked += 1;
        lost += usize::from(after.iter().all(|hit| hit.key != first.key));
        let is_upstart = |key: &str| before.iter().all(|hit| hit.key != key);
        after.first().filter(|hit| is_upstart(&hit.key)).inspect(|hit| *risen.entry(&hit.key).or_default() += 1);
    }
    let (upstart, firsts) = risen.into_iter().max_by_key(|&(_, firsts)| firsts).unwrap_or_default();
    refuse_if(asked >= FEWEST && 2 * firsts > asked, || {
        format!(
            "\"{}\" would become the first result of {firsts} of the {asked} most frequent queries, which suggests that \
             clicks were logged against the wrong document",
            excerpt(upstart)
        )
    })?;
    refuse_if(asked >= FEWEST && 2 * lost > asked, || {
        format!("the first result of {lost} of the {asked} most frequent queries would leave their first ten")
    })
}
