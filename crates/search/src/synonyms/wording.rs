//! The stricter test of phrases that nothing in their letters links.

use super::evidence::{Context, SAME, SEVERAL};
use super::judge::{Judge, Rule};
use super::phrases::{Phrase, place, runs};
use super::{Relation, form};

/// Phrases are seldom typed together if that happens less than once in this many searches.
const SELDOM: u64 = 20;
/// The overlap over all contexts where several of them agree closely. Those with few clicks pull it down by chance.
const MOSTLY_SAME: f32 = 0.7;
/// A thing has fewer names than this, besides those in its title. They are looked for among its commonest queries.
const HUB_STRANGERS: usize = 5;
const HUB_QUERIES_READ: usize = 32;

impl Judge<'_> {
    /// One shared document is too little, because its maker, its kind and each half of its name all lead to it.
    pub(super) fn are_interchangeable(&self, rule: &Rule, bare: &Rule) -> bool {
        let evidence = &rule.evidence;
        let overlap = evidence.overlap().unwrap_or(0.0);
        if overlap < MOSTLY_SAME {
            return false;
        }
        let is_telling = |context: &&Context| {
            let shared = context.shared;
            shared.overlap >= SAME
                && shared.people >= SEVERAL
                && !shared.favourite.is_some_and(|doc| self.does_title_part(bare, context, doc))
                && !shared.favourite.is_some_and(|doc| self.is_hub(context, doc))
                && !self.is_idle(bare, context.queries[0])
                && !self.are_combined(bare, context)
        };
        let telling: Vec<&Context> = evidence.contexts.iter().filter(is_telling).collect();
        let is_strong = |context: &&Context| {
            context.shared.people >= 2 * SEVERAL
                && (context.shared.docs > 1 || context.rewrites[0] + context.rewrites[1] > 1)
        };
        (telling.len() >= SEVERAL as usize || overlap >= SAME && (telling.len() > 1 || telling.iter().any(is_strong)))
            && !self.are_typed_together(&bare.sides)
            && !self.is_one_within(&bare.sides)
    }

    /// Whether `doc` is where people end up whatever they asked, as "Contact us" is, so that sharing it shows nothing.
    ///
    /// It is if many queries lead to it that have no word in common with each other or with its title. Two are enough
    /// where nothing else links them: no word beside them, no rewrite, and no word of a title that they lead to.
    fn is_hub(&self, context: &Context, doc: u32) -> bool {
        let phrases = self.phrases;
        let is_named =
            |query: u32, doc: u32| phrases.queries[query].chunks(1).any(|word| phrases.is_in_title(word, doc));
        let leads_to_its_name =
            |&query: &u32| self.behaviour.clicks(query).iter().any(|link| is_named(query, link.item));
        let [first, second] = context.queries.map(|query| &phrases.queries[query]);
        if first.iter().any(|word| second.contains(word)) || context.rewrites != [0, 0] {
            return false;
        }
        if !phrases.titles[doc].is_empty() && !context.queries.iter().any(leads_to_its_name) {
            return true;
        }
        let mut stems = Vec::new();
        let mut strangers = 0;
        for &query in self.behaviour.leading_to(doc).iter().take(HUB_QUERIES_READ) {
            let own = phrases.stemmed(&phrases.queries[query]);
            strangers += usize::from(!is_named(query, doc) && own.iter().all(|stem| !stems.contains(stem)));
            stems.extend(own);
        }
        strangers >= HUB_STRANGERS
    }

    /// Whether one phrase is another form of a part of the other, and so broader: "tv" and "television stand".
    fn is_one_within(&self, [first, second]: &[Phrase; 2]) -> bool {
        let are_alike = |a, b| {
            form::relation(self.phrases.analyser, &self.phrases.spelt(a), &self.phrases.spelt(b))
                .is_some_and(|it| it != Relation::Synonym)
        };
        runs(first).any(|a| runs(second).any(|b| are_alike(a, b)))
    }

    /// Whether `query` leads to the same documents without its side of `rule`, as "red kettle" may.
    fn is_idle(&self, rule: &Rule, query: u32) -> bool {
        let words = &self.phrases.queries[query];
        let without = |side: &Phrase| place(words, side).map(|at| [&words[..at], &words[at + side.len()..]].concat());
        let mut rests = rule.sides.iter().filter_map(without).filter(|rest| !rest.is_empty());
        rests.any(|rest| match self.phrases.query(&rest) {
            Some(rest) => self.behaviour.shared([query, rest]).overlap >= SAME,
            None => !self.is_a_name(rule, query) && self.do_titles_suffice(&rest, query),
        })
    }

    /// Whether a side of `rule` is in most of the titles that `query` led to, as "running" is for "jogging shoes".
    fn is_a_name(&self, rule: &Rule, query: u32) -> bool {
        let clicks = self.behaviour.clicks(query);
        let titles = |side: &Phrase| clicks.iter().filter(|link| self.phrases.is_in_title(side, link.item)).count();
        rule.sides.iter().any(|side| 2 * titles(side) > clicks.len())
    }

    /// Whether `words`, which nobody typed alone, would find what `query` led to and little else.
    fn do_titles_suffice(&self, words: &[u32], query: u32) -> bool {
        let clicks = self.behaviour.all_clicks(query);
        let Some(first) = clicks.first() else { return false };
        let named = Vec::from_iter(words.iter().copied().filter(|&word| self.phrases.is_in_title(&[word], first.item)));
        let found = self.phrases.titles_with_all(&named);
        let clicked = clicks.iter().filter(|link| found.binary_search(&link.item).is_ok()).count();
        2 * clicked > found.len().max(clicks.len())
    }

    /// Whether the title of `doc` shows that the sides say different things about it: it has both, or the longer side
    /// adds one of its words to something else. Where nobody rewrote one as the other, a word from each is enough.
    fn does_title_part(&self, rule: &Rule, context: &Context, doc: u32) -> bool {
        let whole = rule.sides.each_ref().map(|side| self.phrases.is_in_title(side, doc));
        let partly = rule.sides.each_ref().map(|side| side.chunks(1).any(|word| self.phrases.is_in_title(word, doc)));
        let adds_a_word =
            |side: usize| rule.sides[side].len() > rule.sides[1 - side].len() && partly[side] && !whole[side];
        whole == [true; 2] || adds_a_word(0) || adds_a_word(1) || partly == [true; 2] && context.rewrites == [0, 0]
    }

    /// Whether other people reach the same documents with words from both sides, which are then parts of one need.
    fn are_combined(&self, rule: &Rule, context: &Context) -> bool {
        const CO_CLICKED: usize = 64;
        let searches = |query: u32| u64::from(self.phrases.searches[query as usize]);
        let has_both = |&query: &u32| {
            let stems = self.phrases.stemmed(&self.phrases.queries[query]);
            rule.sides.iter().all(|side| self.phrases.stemmed(side).iter().any(|stem| stems.contains(stem)))
        };
        context.queries.iter().any(|&query| {
            let combined: u64 =
                self.behaviour.co_clicked(query, CO_CLICKED).into_iter().filter(has_both).map(searches).sum();
            combined * SELDOM > searches(query)
        })
    }

    /// People seldom say one thing twice, so phrases that often share a query add to each other.
    fn are_typed_together(&self, [first, second]: &[Phrase; 2]) -> bool {
        let is_often_with = |phrase: &Phrase, other: &Phrase| {
            let mut together = 0;
            let mut all = 0;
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
