//! Drops the rules that a better rule covers or contradicts. Pairs are never chained into groups.

use std::cmp::Reverse;

use hashbrown::HashSet;

use super::Relation;
use super::judge::Rule;
use super::phrases::Phrase;

/// What is left, best supported first.
pub(super) fn pruned(mut rules: Vec<Rule>) -> Vec<Rule> {
    rules.sort_by_cached_key(|rule| (!rule.is_titled, Reverse(rule.evidence.people()), rule.sides.clone()));
    let mut seen = HashSet::new();
    rules.retain(|rule| seen.insert(rule.sides.clone()));

    let first_sides = |relation| -> HashSet<Phrase> {
        rules.iter().filter(|rule| rule.relation == relation).map(|rule| rule.sides[0].clone()).collect()
    };
    let (misspelt, oddly_spaced) = (first_sides(Relation::Spelling), first_sides(Relation::Spacing));
    let is_odd = |run: &[u32]| misspelt.contains(run) || oddly_spaced.contains(run);
    let mut corrected = HashSet::new();
    rules.retain(|Rule { sides: [from, to], relation, .. }| match relation {
        Relation::Spelling => {
            let is_covered = runs(from).any(|run| run != from && misspelt.contains(run)) || oddly_spaced.contains(from);
            !is_covered && !runs(to).any(is_odd) && corrected.insert(from.clone())
        }
        Relation::Spacing => !runs(to).any(is_odd) && !runs(from).any(|run| run != from && is_odd(run)),
        _ => !runs(from).chain(runs(to)).any(is_odd),
    });
    rules.sort_by_cached_key(|rule| Reverse(rule.evidence.people()));
    rules
}

/// Every run of words in `phrase`, itself included.
fn runs(phrase: &[u32]) -> impl Iterator<Item = &[u32]> {
    (1..=phrase.len()).flat_map(|length| phrase.windows(length))
}
