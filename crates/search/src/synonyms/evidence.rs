//! All that the log says about two phrases: every pair of queries that differ in them alone, for and against.

use hashbrown::HashSet;

use super::behaviour::{Behaviour, Shared, total};
use super::phrases::{Phrase, Phrases};

/// The overlap of clicks that bears out phrases which also look alike,
pub(super) const ALIKE: f32 = 0.5;
/// and the overlap that phrases need when nothing else links them.
pub(super) const SAME: f32 = 0.85;
/// Below this [`reach`], a phrase means something else too often for a rule.
pub(super) const ONE_MEANING: f32 = 0.7;
/// How many people's clicks count as evidence.
pub(super) const SEVERAL: u32 = 3;

/// Two queries, one with each phrase, that are otherwise the same.
#[derive(Clone, Copy, Debug)]
pub(super) struct Context {
    pub queries: [u32; 2],
    /// How many words come before the phrase, and after it.
    pub around: [usize; 2],
    pub shared: Shared,
    /// People who went from the first query to the second, and back.
    pub rewrites: [u32; 2],
}

#[derive(Clone, Debug)]
pub(super) struct Evidence {
    pub contexts: Vec<Context>,
}

impl Evidence {
    pub fn of(phrases: &Phrases<'_>, behaviour: &Behaviour<'_>, sides: &[Phrase; 2]) -> Self {
        // The rarer phrase has fewer queries to try.
        let own = usize::from(phrases.uses(&sides[1]) < phrases.uses(&sides[0]));
        let context = |(query, at): (u32, usize)| {
            let words = &phrases.queries[query];
            let before = &words[..at];
            let after = &words[at + sides[own].len()..];
            let mut queries = [query; 2];
            queries[1 - own] = phrases.query(&[before, &sides[1 - own], after].concat())?;
            let rewrites = [0, 1].map(|from| behaviour.rewrites(queries[from], queries[1 - from]));
            Some(Context { queries, around: [before.len(), after.len()], shared: behaviour.shared(queries), rewrites })
        };
        Evidence { contexts: phrases.queries_with(&sides[own]).into_iter().filter_map(context).collect() }
    }

    pub fn agreeing(&self) -> impl Iterator<Item = &Context> + Clone {
        self.contexts.iter().filter(|context| context.shared.overlap >= ALIKE || context.rewrites != [0, 0])
    }

    pub fn best(&self) -> Option<&Context> {
        self.agreeing().max_by_key(|context| total(context.rewrites.into_iter().chain([context.shared.people])))
    }

    pub fn clicks(&self) -> u32 {
        total(self.agreeing().map(|context| context.shared.people))
    }

    pub fn rewrites(&self) -> [u32; 2] {
        [0, 1].map(|from| total(self.contexts.iter().map(|context| context.rewrites[from])))
    }

    /// The mean over all contexts, weighted by their people.
    pub fn overlap(&self) -> Option<f32> {
        let shares = || self.contexts.iter().map(|context| context.shared);
        let weight: f32 = shares().map(|shared| shared.weight as f32).sum();
        (weight > 0.0).then(|| shares().map(|shared| shared.overlap * shared.weight as f32).sum::<f32>() / weight)
    }

    /// Whether several people clicked alike.
    pub fn do_clicks_agree(&self) -> bool {
        self.clicks() >= SEVERAL && self.overlap().is_some_and(|overlap| overlap >= ALIKE)
    }

    /// Whether more than one person made the rewrite, and the clicks are too few or too alike to contradict them.
    pub fn do_rewrites_agree(&self) -> bool {
        let rewrites: u32 = self.rewrites().iter().sum();
        let clicked = total(self.contexts.iter().map(|context| context.shared.weight));
        rewrites > 1 && (clicked <= rewrites || self.overlap().is_some_and(|overlap| overlap >= ALIKE))
    }

    /// Whether the phrases have been seen to agree on their own, or beside different words.
    pub fn is_general(&self) -> bool {
        self.agreeing().count() > 1 || self.agreeing().any(|context| context.around == [0, 0])
    }
}

/// The share of all clicks after `phrase`, in any query, that went to documents which `other` also leads to or names.
/// It is low where `phrase` has a second meaning.
pub(super) fn reach(phrases: &Phrases<'_>, behaviour: &Behaviour<'_>, phrase: &[u32], other: &[u32]) -> f32 {
    let clicks = |phrase| phrases.queries_with(phrase).into_iter().flat_map(|(query, _)| behaviour.clicks(query));
    let led_to: HashSet<u32> = clicks(other).map(|link| link.item).collect();
    let mut reached = 0.0;
    let mut all = 0.0;
    for link in clicks(phrase) {
        all += link.people as f32;
        if led_to.contains(&link.item) || phrases.is_in_title(other, link.item) {
            reached += link.people as f32;
        }
    }
    if all > 0.0 { reached / all } else { 1.0 }
}
