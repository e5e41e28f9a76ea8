//! Answers by the default model's mix.

use rayon::prelude::*;

use super::{Context, Hit, Question};
use crate::rank::{Asked, Mix, Mixes, Part, Ranker, Reader, section};
use crate::space::remembered;
use crate::{Kind, Model, Result, Space, Variant};

impl Space {
    /// Whether this question is answered by the default model's mix, and not by the cosine.
    pub fn is_mixed(&self, question: &Question) -> bool {
        self.info().model == Model::Joint
            && question.variant.is_none_or(|variant| variant == Variant::A)
            && !question.vectors_only
            && matches!((question.kind, question.to), (Kind::Query, Kind::Doc | Kind::Query))
    }

    pub(crate) fn mix(&self, kind: Kind) -> Result<Mix> {
        let weights = remembered(&self.memo.mix_weights[kind], || {
            Ok(self.file.json::<Mixes>(section::MIXES)?.remove(&kind).unwrap_or_default().0.into())
        })?;
        Ok(Mix(std::array::from_fn(|at| weights[at])))
    }

    /// A query as the default model's ranker takes it, to rank items of the kind `to`.
    pub(crate) fn asked(&self, text: &str, context: &Context, to: Kind) -> Result<Asked> {
        let seen = if to == Kind::Doc { &context.clicked } else { &context.after };
        Ok(Asked {
            reading: Reader::open(self)?.read(text),
            query: if self.holds(Kind::Query) { self.find(text, Kind::Query)? } else { None },
            need: self.need(context)?,
            profile: self.profile(context)?,
            seen: seen.iter().filter_map(|item| self.find(item, to).transpose()).collect::<Result<_>>()?,
            also: Vec::new(),
            new_titles: Vec::new(),
        })
    }

    /// The document whose id a query is. Where those who typed it all chose others, as with "360", it is no id.
    pub(crate) fn named_doc(&self, text: &str, asked: &Asked) -> Result<Option<u32>> {
        let keys = self.items(Kind::Doc)?.keys;
        let in_another_case = || [text.to_uppercase(), text.to_lowercase()].iter().find_map(|id| keys.find(id.trim()));
        let Some(doc) = self.find(text, Kind::Doc)?.or_else(in_another_case) else { return Ok(None) };
        let links = Ranker::open(self, Kind::Doc)?.links(asked);
        Ok((links.is_empty() || links.iter().any(|link| link.item == doc)).then_some(doc))
    }

    pub(super) fn by_mix(&self, texts: &[&str], question: &Question) -> Result<Vec<Vec<Hit>>> {
        let ranker = Ranker::open(self, question.to)?;
        let mix = self.mix(question.to)?;
        let asked = texts
            .par_iter()
            .map(|text| self.asked(text, &question.context, question.to))
            .collect::<Result<Vec<_>>>()?;
        let found = ranker.candidates(&asked, question.k);
        let results = (texts, &asked, found).into_par_iter().map(|(text, asked, candidates)| {
            let hit = |(score, place): (f32, u32)| {
                let parts = question.explain.then(|| mix.parts(&candidates.signals[place as usize]));
                Ok(Hit { parts, ..self.hit(question.to, (score, candidates.items[place as usize]))? })
            };
            let hits = mix.best(&candidates, question.k).into_iter().map(hit).collect::<Result<_>>()?;
            let named = if question.to == Kind::Doc { self.named_doc(text, asked)? } else { None };
            match named {
                Some(doc) => self.led_by(doc, hits, question),
                None => Ok(hits),
            }
        });
        results.collect()
    }

    /// Puts `doc` first, a point ahead of the others, as a match of words.
    fn led_by(&self, doc: u32, mut hits: Vec<Hit>, question: &Question) -> Result<Vec<Hit>> {
        let score = hits.first().map_or(0.0, |first| first.score) + 1.0;
        let lead = self.hit(Kind::Doc, (score, doc))?;
        if hits.first().is_none_or(|first| first.key != lead.key) {
            hits.retain(|hit| hit.key != lead.key);
            hits.insert(0, Hit { parts: question.explain.then(|| [(Part::Words, score)].into()), ..lead });
            hits.truncate(question.k);
        }
        Ok(hits)
    }
}
