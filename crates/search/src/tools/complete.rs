//! The Query2Vec paper's completion, from frequency, the vectors and the session so far. It serves every model that
//! has no phrases of its own to offer.

use std::ops::Range;

use session2vec_data::{Kind, Result};
use session2vec_format::Strings;
use session2vec_kernels::softmax;
use session2vec_store::TopK;
use session2vec_text::normalise;

use crate::answer::blend;
use crate::space::scan::cosines;
use crate::{Hit, Space};

impl Space {
    /// The `k` likeliest of the model's queries that start with `typed`. Where it has none, the last word is finished
    /// with the model's terms. `need` is the unit vector of the session, and `after` has its queries.
    pub(crate) fn complete_as_typed(
        &self,
        typed: &str,
        need: Option<&[f32]>,
        after: &[String],
        k: usize,
    ) -> Result<Vec<Hit>> {
        let earlier: Vec<String> = after.iter().map(|query| normalise(query)).collect();
        let mut prefix = normalise(typed);
        if !prefix.is_empty() && typed.ends_with(char::is_whitespace) {
            prefix.push(' ');
        }
        // An earlier query is as near to the session as can be, though it is what the person has moved on from.
        let queries = match need {
            None => self.most_frequent_from(&prefix, k)?,
            Some(_) => self.starting_with(Kind::Query, &prefix, need, k, |query| {
                if earlier.iter().any(|earlier| earlier == query) { Fit::ByCount } else { Fit::ByVector }
            })?,
        };
        if queries.is_empty() { self.finish_word(&prefix, need, k) } else { Ok(queries) }
    }

    /// Completions of the last word of `prefix`, or a next word if it ends with a space.
    fn finish_word(&self, prefix: &str, need: Option<&[f32]>, k: usize) -> Result<Vec<Hit>> {
        let words = self.info().analyser.words(prefix);
        let last = words.last().copied().filter(|last| prefix.ends_with(last)).unwrap_or_default();
        let head = &prefix[..prefix.len() - last.len()];
        let topic = self.direction(head, Kind::Query)?;
        if topic.is_none() && !head.is_empty() {
            return Ok(Vec::new());
        }
        let topic = blend(topic, need, 1.0);
        let typed = self.info().analyser.words(head);
        let terms = self.starting_with(Kind::Term, last, topic.as_deref(), k, |term| {
            if term.split(' ').any(|word| typed.contains(&word)) { Fit::Never } else { Fit::ByVector }
        })?;
        Ok(terms
            .into_iter()
            .map(|term| Hit { key: format!("{head}{}", term.key), kind: Kind::Query, ..term })
            .collect())
    }

    /// The `k` likeliest queries that start with `prefix`, where nothing came before. Only their counts are read.
    fn most_frequent_from(&self, prefix: &str, k: usize) -> Result<Vec<Hit>> {
        if !self.holds(Kind::Query) {
            return Ok(Vec::new());
        }
        let items = self.items(Kind::Query)?;
        let ids = with_prefix(items.keys, prefix);
        let counts = items.counts[ids.start as usize..ids.end as usize].iter().map(|&count| count.max(1));
        let all = counts.clone().map(u64::from).sum::<u64>() as f32;
        let best = TopK::of(k, counts.map(|count| count as f32).zip(ids));
        Ok(best.into_iter().map(|(count, id)| (count / all, id)).map(self.hits(Kind::Query)?).collect())
    }

    /// The `k` likeliest items that start with `prefix`, given the unit vector of what came before.
    fn starting_with(
        &self,
        kind: Kind,
        prefix: &str,
        topic: Option<&[f32]>,
        k: usize,
        fit: impl Fn(&str) -> Fit,
    ) -> Result<Vec<Hit>> {
        if !self.holds(kind) {
            return Ok(Vec::new());
        }
        let items = self.items(kind)?;
        let vectors = topic.map(|_| self.vectors(kind, self.default_variant(kind, kind))).transpose()?;
        let mut ids = Vec::new();
        let mut chances = Vec::new();
        let matching = Vec::from_iter(with_prefix(items.keys, prefix));
        let mut cosines = vectors.zip(topic).map(|(vectors, topic)| cosines(vectors, topic, &matching));
        for &id in &matching {
            let cosine = cosines.as_mut().and_then(Iterator::next).flatten();
            let nearness = match fit(items.keys.get(id)) {
                Fit::Never => continue,
                Fit::ByVector => cosine.unwrap_or_default(),
                Fit::ByCount => 0.0,
            };
            ids.push(id);
            chances.push(
                (items.counts[id as usize].max(1) as f32).ln() + self.parameters().completion_cosine_weight * nearness,
            );
        }
        softmax(&mut chances);
        Ok(TopK::of(k, chances.into_iter().zip(ids)).into_iter().map(self.hits(kind)?).collect())
    }
}

/// The numbers of the keys that start with `prefix`.
fn with_prefix(keys: Strings<'_>, prefix: &str) -> Range<u32> {
    let first = keys.first_from(prefix);
    let mut low = first;
    let mut high = keys.len() as u32;
    while low < high {
        let middle = low.midpoint(high);
        if keys.get(middle).starts_with(prefix) { low = middle + 1 } else { high = middle }
    }
    first..low
}

/// How a candidate is scored.
enum Fit {
    ByVector,
    ByCount,
    Never,
}
