//! Pairs of phrases worth examining: all that differs between two queries that share clicks or follow each other.

use rayon::prelude::*;

use super::behaviour::Behaviour;
use super::evidence::{ALIKE, SAME, SEVERAL};
use super::phrases::{Phrase, Phrases};
use super::{Relation, form};

/// A query is compared with this many others for each document, so that time stays linear.
const CO_CLICKED: usize = 24;
const MOST_WORDS: usize = 5;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Candidate {
    pub sides: [Phrase; 2],
    pub relation: Relation,
}

/// Each once, in an order that depends on the model alone.
pub(super) fn candidates(phrases: &Phrases<'_>, behaviour: &Behaviour<'_>) -> Vec<Candidate> {
    let of_query = |&query: &u32| {
        let next = behaviour.next_queries(query).iter().map(|link| link.item);
        let others = behaviour.co_clicked(query, CO_CLICKED).into_iter().chain(next);
        others.filter_map(move |other| candidate(phrases, behaviour, [query, other]))
    };
    let mut found: Vec<Candidate> = phrases.distinct.par_iter().flat_map_iter(of_query).collect();
    found.par_sort_unstable();
    found.dedup();
    found
}

fn candidate(phrases: &Phrases<'_>, behaviour: &Behaviour<'_>, queries: [u32; 2]) -> Option<Candidate> {
    let mut sides = difference(&phrases.queries[queries[0]], &phrases.queries[queries[1]])?;
    let shared = behaviour.shared(queries);
    if shared.overlap < ALIKE && behaviour.rewrites(queries[0], queries[1]) == 0 {
        return None;
    }
    let relation = form::relation(phrases.analyser, &phrases.spelt(sides[0]), &phrases.spelt(sides[1]))?;
    sides.sort_unstable();
    let is_worth_it = relation != Relation::Synonym || shared.overlap >= SAME && shared.people >= SEVERAL;
    is_worth_it.then(|| Candidate { sides: sides.map(<[u32]>::to_vec), relation })
}

/// What is left without the words that both start and end with. If one has nothing left, the other is narrower.
fn difference<'w>(first: &'w [u32], second: &'w [u32]) -> Option<[&'w [u32]; 2]> {
    let start = first.iter().zip(second).take_while(|(a, b)| a == b).count();
    let end = first[start..].iter().rev().zip(second[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let sides = [first, second].map(|words| &words[start..words.len() - end]);
    let are_apart = sides[0].iter().all(|word| !sides[1].contains(word));
    (are_apart && sides.iter().all(|side| (1..=MOST_WORDS).contains(&side.len()))).then_some(sides)
}
