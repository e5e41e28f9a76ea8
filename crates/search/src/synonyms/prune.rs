//! Drops the rules that a better rule covers or contradicts. Pairs are never chained into groups.

use std::cmp::Reverse;

use hashbrown::HashSet;

use super::phrases::{Phrase, Phrases, runs};
use super::{Relation, Synonym};

/// A rule that has passed on its own evidence.
pub(super) struct Found {
    /// The words of `from` and `to`.
    pub sides: [Phrase; 2],
    /// Whether a title has the second side.
    pub is_titled: bool,
    pub synonym: Synonym,
}

/// What is left, best supported first.
pub(super) fn pruned(mut found: Vec<Found>, phrases: &Phrases<'_>) -> Vec<Synonym> {
    let people = |synonym: &Synonym| Reverse(synonym.clicks + synonym.rewrites);
    // A pair of queries says more than a title does.
    found.sort_by_cached_key(|Found { sides, is_titled, synonym }| {
        let is_by_title = synonym.overlap.is_none() && synonym.rewrites == 0;
        (!is_titled, is_by_title, people(synonym), Reverse(phrases.uses(&sides[1])), sides.clone())
    });
    let mut seen = HashSet::new();
    found.retain(|Found { sides, synonym, .. }| {
        let is_of_letters = matches!(synonym.relation, Relation::Spelling | Relation::Spacing);
        let mut pair = if is_of_letters { sides.clone() } else { sides.each_ref().map(|side| phrases.stemmed(side)) };
        pair.sort_unstable();
        seen.insert((is_of_letters, pair))
    });

    let first_sides = |relation| -> HashSet<Phrase> {
        found.iter().filter(|it| it.synonym.relation == relation).map(|it| it.sides[0].clone()).collect()
    };
    let misspelt = first_sides(Relation::Spelling);
    let oddly_spaced = first_sides(Relation::Spacing);
    let is_odd = |run: &[u32]| misspelt.contains(run) || oddly_spaced.contains(run);
    let pairs: HashSet<[Phrase; 2]> = found.iter().map(|it| it.sides.clone()).collect();
    // With another rule inside it, a pair says the same again, or adds a word to one side.
    let has_rule_inside = |from: &[u32], to: &[u32]| {
        let is_rule = |a: &[u32], b: &[u32]| pairs.contains(&[a.to_vec(), b.to_vec()]);
        runs(from).any(|a| runs(to).any(|b| (a, b) != (from, to) && (is_rule(a, b) || is_rule(b, a))))
    };
    let mut corrected = HashSet::new();
    found.retain(|Found { sides: [from, to], synonym, .. }| match synonym.relation {
        Relation::Spelling => {
            let is_covered = runs(from).any(|run| run != from && misspelt.contains(run)) || oddly_spaced.contains(from);
            !is_covered && !runs(to).any(is_odd) && corrected.insert(from.clone())
        }
        Relation::Spacing => !runs(to).any(is_odd) && !runs(from).any(|run| run != from && is_odd(run)),
        _ => !runs(from).chain(runs(to)).any(is_odd) && !has_rule_inside(from, to),
    });
    found.sort_by_key(|it| people(&it.synonym));
    found.into_iter().map(|it| it.synonym).collect()
}
