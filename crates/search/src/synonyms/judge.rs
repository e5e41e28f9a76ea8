//! Decides whether a pair of phrases makes a rule: as it is, or only with the words around it.

use super::behaviour::Behaviour;
use super::evidence::{Context, Evidence, ONE_MEANING, reach};
use super::phrases::{Phrase, Phrases, place};
use super::propose::Candidate;
use super::prune::Found;
use super::{Relation, Synonym, form};

/// The commoner of two synonyms is in many queries that the rarer never was, so it is held to less.
const NOT_BROADER: f32 = 0.4;
/// A word is this many times as common as its misspelling, at least.
const COMMONER: u64 = 3;
/// A misspelling is corrected at least once in this many uses. A rare word beside a common one is not.
const USES_A_CORRECTION: u64 = 5;

/// The first side is the misspelling, or the less usual phrase.
#[derive(Clone, Debug)]
pub(super) struct Rule {
    pub sides: [Phrase; 2],
    pub relation: Relation,
    pub evidence: Evidence,
    /// Whether a title has the second side.
    pub is_titled: bool,
}

pub(super) struct Judge<'j> {
    pub phrases: &'j Phrases<'j>,
    pub behaviour: &'j Behaviour<'j>,
}

impl Judge<'_> {
    pub fn found(&self, candidate: Candidate) -> impl Iterator<Item = Found> {
        self.rules(candidate).into_iter().filter_map(|Rule { sides, relation, evidence, is_titled }| {
            let queries = evidence.best()?.queries;
            let example = queries.map(|query| self.phrases.keys.get(query));
            let synonym = Synonym {
                from: self.phrases.as_typed(&sides[0], example[0])?,
                to: self.phrases.as_typed(&sides[1], example[1])?,
                relation,
                clicks: evidence.clicks(),
                overlap: evidence.overlap(),
                rewrites: evidence.rewrites().iter().sum(),
                contexts: evidence.agreeing().count(),
                example: example.map(String::from),
            };
            Some(Found { sides, is_titled, synonym })
        })
    }

    fn rules(&self, Candidate { sides, relation }: Candidate) -> Vec<Rule> {
        let bare = self.rule(sides, relation);
        if !bare.evidence.do_clicks_agree() && !bare.evidence.do_rewrites_agree() && relation != Relation::Numeral {
            return Vec::new();
        }
        if self.holds(&bare, &bare) && self.stands_alone(&bare) {
            return vec![bare];
        }
        // Two words that both name products stay different, whatever stands beside them.
        if relation == Relation::Synonym && bare.sides.iter().all(|side| self.phrases.is_in_titles(side)) {
            return Vec::new();
        }
        let mut longer: Vec<_> = bare.evidence.agreeing().filter_map(|context| self.widened(&bare, context)).collect();
        longer.sort_unstable();
        longer.dedup();
        longer.into_iter().map(|sides| self.rule(sides, relation)).filter(|rule| self.holds(rule, &bare)).collect()
    }

    /// The more established side goes second: the one in titles, else the one that people turn to, else the commoner.
    fn rule(&self, mut sides: [Phrase; 2], relation: Relation) -> Rule {
        let mut evidence = Evidence::of(self.phrases, self.behaviour, &sides);
        let standing = |side: usize| {
            let searches =
                evidence.contexts.iter().map(|it| u64::from(self.phrases.searches[it.queries[side] as usize]));
            let turned_to = if relation == Relation::Spelling { evidence.rewrites()[1 - side] } else { 0 };
            (self.phrases.is_in_titles(&sides[side]), turned_to, searches.sum::<u64>())
        };
        let [first, second] = [0, 1].map(standing);
        if first > second {
            sides.reverse();
            for context in &mut evidence.contexts {
                context.queries.reverse();
                context.rewrites.reverse();
            }
        }
        Rule { sides, relation, evidence, is_titled: first.0 || second.0 }
    }

    /// The phrases with the word on each side of them. A numeral takes the name before it.
    fn widened(&self, rule: &Rule, context: &Context) -> Option<[Phrase; 2]> {
        const NAME_WORDS: usize = 3;
        let [before, after] = context.around;
        let [left, right] = match rule.relation {
            Relation::Numeral if before > 0 => [before.min(NAME_WORDS), 0],
            _ => [before.min(1), after.min(1)],
        };
        let widen = |query: u32| {
            let words = &self.phrases.queries[query];
            words[before - left..words.len() - after + right].to_vec()
        };
        (left + right > 0).then(|| context.queries.map(widen))
    }

    /// Whether the sides of `rule`, which is `bare` or a widening of it, mean the same where they were seen.
    fn holds(&self, rule: &Rule, bare: &Rule) -> bool {
        let is_supported = rule.evidence.do_clicks_agree() || rule.evidence.do_rewrites_agree();
        is_supported
            && match rule.relation {
                Relation::Spelling => self.is_misspelling(rule, bare),
                Relation::Synonym => self.are_interchangeable(rule, bare),
                Relation::Spacing | Relation::Abbreviation | Relation::Numeral => true,
            }
    }

    fn is_misspelling(&self, rule: &Rule, bare: &Rule) -> bool {
        let mut words = bare.sides.each_ref();
        if place(&rule.sides[0], words[0]).is_none() {
            words.reverse();
        }
        let [wrong, right] = words.map(|words| self.phrases.uses(words));
        let [forward, back] = rule.evidence.rewrites().map(u64::from);
        let is_corrected = forward > 1 && forward > COMMONER * back && forward * USES_A_CORRECTION >= wrong;
        let is_commoner = right >= COMMONER * wrong;
        let is_clicked = rule.evidence.do_clicks_agree();
        if rule.is_titled {
            !self.phrases.is_in_titles(&rule.sides[0]) && (is_clicked || is_corrected)
        } else {
            let is_plain_slip = form::is_plain_slip(&self.phrases.spelt(words[0]), &self.phrases.spelt(words[1]));
            !self.phrases.is_in_titles(words[0])
                && (is_commoner && is_clicked || is_corrected && right >= if is_plain_slip { wrong } else { 2 * wrong })
        }
    }

    /// Whether a search engine can apply the rule to every query.
    fn stands_alone(&self, rule: &Rule) -> bool {
        let spelt = rule.sides.each_ref().map(|side| self.phrases.spelt(side));
        let lengths = spelt.each_ref().map(|words| form::letters(words).len());
        let reach = |from: usize| reach(self.phrases, self.behaviour, &rule.sides[from], &rule.sides[1 - from]);
        let is_general = rule.evidence.is_general();
        // Where people rewrite a text, its own few clicks are mostly strays.
        let has_one_meaning = || !rule.evidence.do_clicks_agree() || reach(0) >= ONE_MEANING;
        match rule.relation {
            Relation::Numeral => false,
            Relation::Spacing => lengths[0] > 2 && has_one_meaning(),
            Relation::Spelling => (is_general || form::is_plain_slip(&spelt[0], &spelt[1])) && has_one_meaning(),
            Relation::Abbreviation => {
                let short = usize::from(lengths[1] < lengths[0]);
                (is_general || lengths[short] > 2) && reach(short) >= ONE_MEANING
            }
            Relation::Synonym => {
                let [first, second] = [0, 1].map(reach);
                is_general
                    && !lengths.contains(&1)
                    && first.max(second) >= ONE_MEANING
                    && first.min(second) >= NOT_BROADER
            }
        }
    }
}
