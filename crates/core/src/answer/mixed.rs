//! Answers by the default model's mix.

use rayon::prelude::*;

use super::{Context, Hit, Question};
use crate::rank::{Asked, Mix, Mixes, Part, Ranker, Reader, section};
use crate::space::remembered;
use crate::{Kind, Model, Result, Space};

impl Space {
    /// For each query, the scores that the mix gives the documents listed with it. `None` unless this is a default
    /// model that holds them all and knows something about the query.
    pub fn mixed_scores(&self, lists: &[(&str, Vec<&str>)], context: &Context) -> Result<Vec<Option<Vec<f32>>>> {
        if self.info().model != Model::Joint || !self.holds(Kind::Doc) {
            return Ok(vec![None; lists.len()]);
        }
        let ask = |(query, docs): &(&str, Vec<&str>)| {
            let ids = docs.iter().map(|doc| self.find(doc, Kind::Doc)).collect::<Result<Option<Vec<_>>>>()?;
            ids.map(|also| Ok(Asked { also, ..self.asked(query, context, Kind::Doc)? })).transpose()
        };
        let asked = lists.par_iter().map(ask).collect::<Result<Vec<_>>>()?;
        let (mix, held) = (self.mix(Kind::Doc)?, Vec::from_iter(asked.iter().flatten().cloned()));
        let mut found = Ranker::open(self, Kind::Doc)?.candidates(&held, 0).into_iter();
        let scores = |asked: Option<Asked>| {
            let (ids, found) = (asked?.also, found.next()?);
            ids.iter().map(|id| Some(mix.score(&found.signals[found.items.binary_search(id).ok()?]))).collect()
        };
        Ok(asked.into_iter().map(scores).collect())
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
