//! A model's answers as the rules leave them.

use session2vec_data::{Kind, Result, Rule, RuleAction};

use super::{Placements, Ruled};
use crate::space::Allowed;
use crate::{Context, Hit, Part, Question};

impl Ruled<'_> {
    /// [`Space::answer`](crate::Space::answer) under the rules.
    pub fn answer(&self, texts: &[&str], question: &Question) -> Result<Vec<Vec<Hit>>> {
        let mut answers = self.space.answer(texts, question)?;
        if self.has_rules() {
            for (&text, hits) in texts.iter().zip(&mut answers) {
                let placements = self.placements((question.kind == Kind::Query).then_some(text))?;
                let more = |k| Ok(self.space.answer(&[text], &Question { k, ..question.clone() })?.concat());
                *hits = self.sifted(std::mem::take(hits), question.k, &placements, more)?;
                if question.to == Kind::Doc {
                    self.pin(hits, &placements, question)?;
                }
            }
        }
        Ok(answers)
    }

    /// The rules that bear on the answer about `text`, in the file's order.
    pub fn rules_of(&self, text: &str, question: &Question) -> Result<Vec<Rule>> {
        if !self.has_rules() {
            return Ok(Vec::new());
        }
        let placements = self.placements((question.kind == Kind::Query).then_some(text))?;
        let mut rules = Vec::new();
        for hit in [self.space.answer(&[text], question)?, self.answer(&[text], question)?].concat().concat() {
            rules.extend(self.rule_of(&hit, &placements)?.cloned());
        }
        rules.sort_by_key(|rule| rule.line);
        rules.dedup();
        Ok(rules)
    }

    /// [`Space::complete`](crate::Space::complete) under the rules.
    pub fn complete(&self, prefixes: &[&str], context: &Context, k: usize) -> Result<Vec<Vec<Hit>>> {
        self.each_sifted(prefixes, k, |prefixes, k| self.space.complete(prefixes, context, k))
    }

    /// [`Space::related`](crate::Space::related) under the rules.
    pub fn related(&self, queries: &[&str], context: &Context, k: usize) -> Result<Vec<Vec<Hit>>> {
        self.each_sifted(queries, k, |queries, k| self.space.related(queries, context, k))
    }

    /// [`Space::analogies`](crate::Space::analogies) under the rules.
    pub fn analogies(&self, questions: &[[&str; 3]], kind: Kind, k: usize) -> Result<Vec<Vec<Hit>>> {
        self.each_sifted(questions, k, |questions, k| self.space.analogies(questions, kind, k))
    }

    /// [`Space::correct`](crate::Space::correct) under the rules.
    pub fn correct(&self, queries: &[&str]) -> Result<Vec<Option<String>>> {
        let allowed = |corrected: Option<String>| match &corrected {
            Some(text) if self.objection(text)?.is_some() => Ok(None),
            _ => Ok(corrected),
        };
        self.space.correct(queries)?.into_iter().map(allowed).collect()
    }

    /// The answers of `ask`, under the rules that need no query.
    fn each_sifted<T: Copy>(
        &self,
        asked: &[T],
        k: usize,
        ask: impl Fn(&[T], usize) -> Result<Vec<Vec<Hit>>>,
    ) -> Result<Vec<Vec<Hit>>> {
        let answers = ask(asked, k)?;
        if !self.has_rules() {
            return Ok(answers);
        }
        let placements = self.placements(None)?;
        let sifted = |(&one, hits)| self.sifted(hits, k, &placements, |k| Ok(ask(&[one], k)?.concat()));
        asked.iter().zip(answers).map(sifted).collect()
    }

    fn rule_of<'r>(&'r self, hit: &Hit, placements: &Placements<'r>) -> Result<Option<&'r Rule>> {
        match hit.kind {
            Kind::Doc => Ok(placements.of(&hit.key)),
            Kind::Query | Kind::Term => self.objection(&hit.key),
            Kind::Site | Kind::User => Ok(None),
        }
    }

    /// `k` results with none hidden or blocked, and the buried last. `more` gives a longer list to fill the gaps from.
    fn sifted(
        &self,
        mut hits: Vec<Hit>,
        k: usize,
        placements: &Placements<'_>,
        more: impl Fn(usize) -> Result<Vec<Hit>>,
    ) -> Result<Vec<Hit>> {
        let mut asked = k;
        loop {
            let is_all = hits.len() < asked;
            let mut kept = Vec::new();
            let mut buried = Vec::new();
            for hit in hits {
                match self.rule_of(&hit, placements)?.map(|rule| rule.action) {
                    None | Some(RuleAction::Pin) => kept.push(hit),
                    Some(RuleAction::Bury) => buried.push(hit),
                    Some(RuleAction::Hide | RuleAction::Block) => {}
                }
            }
            if is_all || kept.len() >= k {
                for hit in buried {
                    let score = hit.score.min(kept.last().map_or(hit.score, |last| last.score) - 1.0);
                    kept.push(moved(hit, score));
                }
                kept.truncate(k);
                return Ok(kept);
            }
            asked = asked.saturating_mul(4);
            hits = more(asked)?;
        }
    }

    /// Puts the pinned documents that the model holds and the filters pass first, each a point ahead of the next.
    fn pin(&self, hits: &mut Vec<Hit>, placements: &Placements<'_>, question: &Question) -> Result<()> {
        let allowed = self.space.allowed(&question.filters, Kind::Doc)?;
        let is_allowed = Allowed::test(allowed.as_ref());
        let mut score = hits.first().map_or(0.0, |first| first.score);
        for doc in placements.own(RuleAction::Pin).into_iter().rev() {
            let Some(id) = self.space.find(doc, Kind::Doc)?.filter(|&id| is_allowed(id)) else { continue };
            let hit = match hits.iter().position(|hit| hit.key == doc) {
                Some(at) => hits.remove(at),
                None => {
                    Hit { parts: question.explain.then(Default::default), ..self.space.hits(Kind::Doc)?((0.0, id)) }
                }
            };
            score += 1.0;
            hits.insert(0, moved(hit, score));
        }
        hits.truncate(question.k);
        Ok(())
    }
}

/// `hit` with a score that a rule gives it.
fn moved(mut hit: Hit, score: f32) -> Hit {
    if let Some(parts) = &mut hit.parts {
        parts.insert(Part::Rule, score - hit.score);
    }
    Hit { score, ..hit }
}
