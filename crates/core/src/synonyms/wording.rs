//! The stricter test of phrases that nothing in their letters links.

use super::evidence::{Context, SAME, SEVERAL};
use super::judge::{Judge, Rule};
use super::phrases::{Phrase, place, runs};
use super::{Relation, form};

impl Judge<'_> {
    /// One shared document is too little, because its maker, its kind and each half of its name all lead to it.
    pub(super) fn are_interchangeable(&self, rule: &Rule, bare: &Rule) -> bool {
        let evidence = &rule.evidence;
        if evidence.overlap().is_none_or(|overlap| overlap < SAME) {
            return false;
        }
        let is_telling = |context: &&Context| {
            let is_named = |side: &Phrase, doc| match context.rewrites {
                [0, 0] => side.chunks(1).any(|word| self.phrases.is_in_title(word, doc)),
                _ => self.phrases.is_in_title(side, doc),
            };
            let are_one_name = |doc| bare.sides.iter().all(|side| is_named(side, doc));
            let shared = context.shared;
            shared.overlap >= SAME
                && shared.people >= SEVERAL
                && !shared.favourite.is_some_and(are_one_name)
                && !self.is_idle(bare, context.queries[0])
        };
        let telling: Vec<&Context> = evidence.contexts.iter().filter(is_telling).collect();
        let is_strong = |context: &&Context| {
            context.shared.people >= 2 * SEVERAL
                && (context.shared.docs > 1 || context.rewrites[0] + context.rewrites[1] > 1)
        };
        (telling.len() > 1 || telling.iter().any(is_strong))
            && !self.are_typed_together(&bare.sides)
            && !self.is_one_within(&bare.sides)
    }

    /// Whether one phrase is another form of a part of the other, and so broader: "tv" and "television stand".
    fn is_one_within(&self, [first, second]: &[Phrase; 2]) -> bool {
        let are_alike = |a, b| {
            form::relation(&self.phrases.spelt(a), &self.phrases.spelt(b)).is_some_and(|it| it != Relation::Synonym)
        };
        runs(first).any(|a| runs(second).any(|b| are_alike(a, b)))
    }

    /// Whether `query` leads to the same documents without its side of `rule`, as "red kettle" may.
    fn is_idle(&self, rule: &Rule, query: u32) -> bool {
        let words = &self.phrases.queries[query];
        let without = |side: &Phrase| place(words, side).map(|at| [&words[..at], &words[at + side.len()..]].concat());
        let mut rests = rule.sides.iter().filter_map(without).filter(|rest| !rest.is_empty());
        rests.any(|rest| {
            self.phrases.query(&rest).is_some_and(|rest| self.behaviour.shared([query, rest]).overlap >= SAME)
        })
    }

    /// People seldom say one thing twice, so phrases that often share a query add to each other.
    fn are_typed_together(&self, [first, second]: &[Phrase; 2]) -> bool {
        const SELDOM: u64 = 20;
        let is_often_with = |phrase: &Phrase, other: &Phrase| {
            let (mut together, mut all) = (0, 0);
            for (query, _) in self.phrases.queries_with(phrase) {
                let searches = u64::from(self.phrases.searches[query as usize]);
                all += searches;
                together += if place(&self.phrases.queries[query], other).is_some() { searches } else { 0 };
            }
            together * SELDOM > all
        };
        is_often_with(first, second) || is_often_with(second, first)
    }
}
