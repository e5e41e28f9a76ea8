//! BM25 (Robertson and Zaragoza, 2009) over the default model's postings: score = Σ IDF · a posting's impact.

use session2vec_format::Posting;
use session2vec_store::{Lists, TopK, find_each};

use super::parser::ParsedQuery;

/// Scores are summed for this many consecutive items at a time, so that the sums stay in the cache.
const WINDOW: usize = 4096;
/// A token is common if it has this many times the postings of all the rarer ones together.
const COMMON: usize = 16;

/// The items that have one match of a query's token, in order.
#[derive(Clone, Copy, Debug)]
struct Match<'a> {
    weight: f32,
    /// Whether it is the token itself, which comes first.
    is_exact: bool,
    postings: &'a [Posting],
}

/// One query. A token counts once for an item, for the likeliest of its matches.
pub(crate) struct Bm25<'a> {
    tokens: Vec<Vec<Match<'a>>>,
}

impl<'a> Bm25<'a> {
    /// Near spellings count too, for less.
    pub fn new(postings: Lists<'a, Posting>, parsed: &ParsedQuery) -> Self {
        let tokens = parsed.tokens.iter().map(|token| {
            let matches = token.matches.iter();
            matches
                .map(|&(id, worth)| Match {
                    weight: token.idf * worth,
                    is_exact: worth == 1.0,
                    postings: postings.get(id),
                })
                .collect()
        });
        Bm25 { tokens: tokens.collect() }
    }

    /// A query of known `tokens`, each with its IDF, that match only themselves.
    pub fn of_tokens(postings: Lists<'a, Posting>, tokens: impl Iterator<Item = (u32, f32)>) -> Self {
        let own = |(id, weight)| vec![Match { weight, is_exact: true, postings: postings.get(id) }];
        Bm25 { tokens: tokens.map(own).collect() }
    }

    /// The score of each of `items`, which are in order.
    pub fn scores(&self, items: &[u32]) -> Vec<f32> {
        self.scores_with(items, |_, _, _| ())
    }

    /// The same, and then each score as a search engine has it: tokens match only themselves, and IDFs are those among
    /// `all` items.
    pub fn scores_and_exact(&self, items: &[u32], all: usize) -> [Vec<f32>; 2] {
        let mut exact = vec![0.0; items.len()];
        let idf = |own: &Match<'_>| ((all as f32 + 1.0) / (own.postings.len() as f32 + 0.5)).ln();
        let idfs = Vec::from_iter(self.tokens.iter().map(|matches| matches.first().map_or(0.0, idf)));
        [self.scores_with(items, |token, place, impact| exact[place] += idfs[token] * impact), exact]
    }

    /// `exact` is called with the places of a token and of an item that has that very token, and with its impact.
    fn scores_with(&self, items: &[u32], mut exact: impl FnMut(usize, usize, f32)) -> Vec<f32> {
        let mut scores = vec![0.0; items.len()];
        let mut parts = vec![0.0; items.len()];
        for (token, matches) in self.tokens.iter().enumerate() {
            parts.fill(0.0);
            // The likeliest match is written last.
            for &Match { weight, is_exact, postings } in matches.iter().rev() {
                let mut found = |place: usize, posting: Posting| {
                    parts[place] = weight * posting.impact;
                    if is_exact {
                        exact(token, place, posting.impact);
                    }
                };
                if postings.len() < items.len() {
                    for &posting in postings {
                        _ = items.binary_search(&posting.item).map(|place| found(place, posting));
                    }
                } else {
                    find_each(postings, |posting| posting.item, items, found);
                }
            }
            scores.iter_mut().zip(&parts).for_each(|(score, part)| *score += part);
        }
        scores
    }

    /// The best `k` of the items that are `allowed`. No posting has an impact above `highest_impact`.
    pub fn best(&self, k: usize, allowed: impl Fn(u32) -> bool, highest_impact: impl FnOnce() -> f32) -> Vec<u32> {
        let best = self.best_with_rare_tokens(k, &allowed, highest_impact).unwrap_or_else(|| {
            let mut best = TopK::new(k);
            sum(self.tokens.clone(), &allowed, |score, item| {
                best.offer(score, item);
                best.floor()
            });
            best.into_sorted()
        });
        best.into_iter().map(|(_, item)| item).collect()
    }

    /// The best `k`, if they can be told without reading through the postings of the common tokens.
    fn best_with_rare_tokens(
        &self,
        k: usize,
        allowed: impl Fn(u32) -> bool,
        highest_impact: impl FnOnce() -> f32,
    ) -> Option<Vec<(f32, u32)>> {
        let length = |matches: &[Match<'_>]| matches.iter().map(|found| found.postings.len()).sum::<usize>();
        let mut rare = self.tokens.clone();
        let mut so_far = 0;
        rare.sort_by_key(|matches| length(matches));
        let first_common = rare.iter().map(|matches| length(matches)).position(|length| {
            let is_common = so_far >= k && length > COMMON * so_far;
            so_far += length;
            is_common
        })?;
        let heaviest = |matches: Vec<Match<'_>>| matches.iter().map(|found| found.weight).fold(0.0, f32::max);
        let common_weight: f32 = rare.drain(first_common..).map(heaviest).sum();
        let mut best = TopK::new(k);
        let mut items = Vec::new();
        sum(rare, allowed, |_, item| {
            items.push(item);
            0.0
        });
        items.sort_unstable();
        self.scores(&items).into_iter().zip(items).for_each(|(score, item)| best.offer(score, item));
        // An item with common tokens alone cannot reach this, however its sum is rounded.
        let best = best.into_sorted();
        let unreached = 1.001 * common_weight * highest_impact();
        (best.len() == k && best.last()?.0 > unreached).then_some(best)
    }
}

/// Calls `found` with the score and number of each `allowed` item that has any of `tokens`. It gives the score that
/// an item of a later window must beat.
fn sum(mut tokens: Vec<Vec<Match<'_>>>, allowed: impl Fn(u32) -> bool, mut found: impl FnMut(f32, u32) -> f32) {
    tokens.iter_mut().for_each(|matches| matches.retain(|found| !found.postings.is_empty()));
    tokens.retain(|matches| !matches.is_empty());
    if tokens.is_empty() {
        return;
    }
    let mut scores = [0.0_f32; WINDOW];
    // For each item, the number of the token that last added to its score.
    let mut added_by = [0_u8; WINDOW];
    let mut passed = Vec::new();
    let mut floor = 0.0;
    while let Some(first) = tokens.iter().flatten().filter_map(|next| Some(next.postings.first()?.item)).min() {
        let mut is_all_passed = true;
        for (number, matches) in (1..=u8::MAX).zip(&mut tokens) {
            for Match { weight, postings, .. } in matches {
                let weight = *weight;
                let mut unread = *postings;
                while let [posting, rest @ ..] = unread
                    && let place @ ..WINDOW = posting.item.wrapping_sub(first) as usize
                {
                    unread = rest;
                    if std::mem::replace(&mut added_by[place], number) != number {
                        scores[place] += weight * posting.impact;
                        if scores[place] > floor {
                            passed.push(place);
                        } else {
                            is_all_passed = false;
                        }
                    }
                }
                *postings = unread;
            }
        }
        for place in passed.drain(..) {
            let item = first + place as u32;
            let score = std::mem::take(&mut scores[place]);
            added_by[place] = 0;
            if score > 0.0 && allowed(item) {
                floor = found(score, item);
            }
        }
        if !is_all_passed {
            scores.fill(0.0);
            added_by.fill(0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn score(bm25: &Bm25<'_>, item: u32) -> f32 {
        let part = |found: &Match<'_>| {
            let at = found.postings.binary_search_by_key(&item, |posting| posting.item).ok()?;
            Some(found.weight * found.postings[at].impact)
        };
        bm25.tokens.iter().filter_map(|matches| matches.iter().find_map(part)).fold(0.0, |sum, part| sum + part)
    }

    #[test]
    fn the_best_are_those_that_scoring_every_item_gives() {
        const ITEMS: u32 = 3 * WINDOW as u32;
        let mut rng = fastrand::Rng::with_seed(1);
        let lists = [2, 3, 40, 300, 500, 900].map(|one_in| {
            let mut posting = |item| (rng.u32(..one_in) == 0).then(|| Posting { item, impact: rng.u8(1..5).into() });
            (0..ITEMS).filter_map(&mut posting).collect::<Vec<_>>()
        });
        let mut pruned = 0;
        for _ in 0..60 {
            let mut token = || {
                let matches = (0..rng.usize(1..3)).map(|_| &lists[rng.usize(..lists.len())]);
                matches
                    .map(|postings| Match {
                        weight: (ITEMS as f32 / postings.len() as f32).ln(),
                        is_exact: false,
                        postings,
                    })
                    .collect()
            };
            let bm25 = Bm25 { tokens: vec![token(), token(), token()] };
            let allowed = |item: u32| !item.is_multiple_of(5);
            let every = TopK::of(10, (0..ITEMS).filter(|&item| allowed(item)).map(|item| (score(&bm25, item), item)));
            let some = Vec::from_iter((0..ITEMS).step_by(rng.usize(1..500)));
            assert_eq!(bm25.scores(&some), Vec::from_iter(some.iter().map(|&item| score(&bm25, item))));
            assert_eq!(bm25.best(10, allowed, || 4.0), Vec::from_iter(every.into_iter().map(|(_, item)| item)));
            pruned += usize::from(bm25.best_with_rare_tokens(10, allowed, || 4.0).is_some());
        }
        assert!((5..55).contains(&pruned), "{pruned}");
    }
}
