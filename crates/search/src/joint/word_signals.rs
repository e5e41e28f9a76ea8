//! What one token of a query says of one document: the ranker's features, as far as they are sums over tokens.

use session2vec_data::{Kind, Result};
use session2vec_kernels::{dot, normalise};
use session2vec_store::{NONE, Ragged};

use super::click_features;
use super::features::{Feature, Features};
use super::field_features::set_levels;
use super::index::Index;
use super::parser::{QueryParser, Token};
use super::ranker::FittedRanker;
use crate::Space;

/// Only this many tokens of a title are read.
const TITLE_TOKENS: usize = 96;
pub(super) const SIGNALS: usize = 23;

pub(super) type Signals = [f32; SIGNALS];

/// The documents of a model, as the signals need them.
pub(super) struct Docs<'a> {
    pub index: Index<'a>,
    pub ranker: &'a FittedRanker,
    parser: QueryParser<'a>,
    /// For each document, the tokens of the queries that led to it, in order and with their impacts.
    expansions: Ragged<(u32, f32)>,
}

pub(super) struct Doc<'a> {
    id: u32,
    pub vector: Vec<f32>,
    pub title: &'a [u32],
    /// The tokens of its title, of its fields and of the queries that led to it, in order.
    pub tokens: Vec<u32>,
    /// The unit vectors of its title's tokens, one after another.
    title_vectors: Vec<f32>,
    title_idf: f32,
    /// The log of the chance that a query for it has none of its title's tokens.
    unasked: f32,
    /// What the ranker gives it for any query.
    prior: f32,
}

impl<'a> Docs<'a> {
    pub fn open(space: &'a Space, parser: QueryParser<'a>) -> Result<Self> {
        let index = Index::open(space, Kind::Doc)?;
        let by_token = index.expansions.into_iter().flat_map(|postings| (0..).zip(postings.iter()));
        let by_doc = by_token.flat_map(|(token, own)| own.iter().map(move |it| (it.item, (token, it.impact))));
        let expansions = Ragged::grouped(index.vectors.len(), by_doc);
        Ok(Docs { index, ranker: FittedRanker::saved(space, Kind::Doc)?, parser, expansions })
    }

    pub fn get(&self, id: u32) -> Doc<'a> {
        let title = self.index.tokens.get(id);
        let title = &title[..title.len().min(TITLE_TOKENS)];
        let mut tokens = title.to_vec();
        tokens.extend(self.index.fields.iter().flat_map(|fields| fields.tokens.get(id)).map(|it| it.token()));
        tokens.extend(self.expansions[id].iter().map(|&(token, _)| token));
        tokens.sort_unstable();
        tokens.dedup();
        let unit = |&token: &u32| {
            let mut vector = self.parser.token_vectors.get(token);
            normalise(&mut vector);
            vector
        };
        let mut features = Features::default();
        click_features::measure_item(self.index.sources.get(id), self.index.popularity[id as usize], &mut features);
        features[Feature::Length] = (title.len() as f32 / 8.0 + 0.125).ln();
        self.index.levels.get(id as usize).inspect(|&&levels| set_levels(levels, &mut features));
        let necessities = title.iter().filter_map(|&token| self.index.necessity.get(token as usize));
        Doc {
            id,
            vector: self.index.vectors.get(id),
            title,
            tokens,
            title_vectors: title.iter().flat_map(unit).collect(),
            title_idf: title.iter().map(|&token| self.parser.token_idfs[token as usize]).sum(),
            unasked: necessities.map(|it| (-it.in_query).ln_1p()).sum(),
            prior: self.ranker.linear.score(&features),
        }
    }

    /// `length` is that of the token's vector.
    pub fn signals(&self, token: &Token, length: f32, doc: &Doc<'_>) -> Signals {
        let cosine = dot(&token.vector, &doc.vector);
        let found = token
            .matches
            .iter()
            .find_map(|&(id, worth)| doc.title.iter().position(|&other| other == id).map(|place| (id, worth, place)));
        let (id, worth, place) = found.unwrap_or((NONE, 0.0, 0));
        let soft = doc.title_vectors.chunks(doc.vector.len()).map(|other| dot(&token.vector, other));
        let soft = token.idf * soft.fold(worth, f32::max);
        let matched = token.idf * worth;
        let subject = self.index.subjects.get(doc.id as usize);
        let is_aside = subject.is_some_and(|subject| {
            subject.accessory != NONE && subject.accessory != id
                || (subject.purpose[0].into()..subject.purpose[1].into()).contains(&place)
        });
        let own = token.matches.first().map(|&(id, _)| id);
        let necessity = own.and_then(|own| self.index.necessity.get(own as usize));
        let (needed, asked) = necessity.map_or((0.0, 0.0), |it| (it.in_item, it.in_query));
        let missing = (-needed).ln_1p();
        let field_impact = own.and_then(|own| self.field_impact(own, doc));
        let anywhere = field_impact.map_or(worth, |_| 1.0);
        [
            1.0,
            length * cosine,
            token.idf * cosine,
            soft,
            soft * needed,
            worth,
            worth * missing,
            worth * (-asked).ln_1p(),
            worth * f32::from(token.is_number),
            matched,
            matched * (1.0 + doc.title.len() as f32).ln(),
            matched / (1.0 + place as f32).sqrt(),
            matched / doc.title_idf.max(1.0),
            matched * f32::from(subject.is_some_and(|subject| subject.head == id)),
            matched * f32::from(is_aside),
            matched * doc.prior,
            doc.prior,
            doc.unasked,
            anywhere,
            anywhere * token.idf,
            anywhere * missing,
            token.idf * field_impact.unwrap_or(0.0),
            token.idf * own.and_then(|own| self.expansion_impact(own, doc)).unwrap_or(0.0),
        ]
    }

    fn field_impact(&self, token: u32, doc: &Doc<'_>) -> Option<f32> {
        let postings = self.index.fields?.postings.get(token);
        Some(postings[postings.binary_search_by_key(&doc.id, |posting| posting.item).ok()?].impact)
    }

    fn expansion_impact(&self, token: u32, doc: &Doc<'_>) -> Option<f32> {
        let expansions = &self.expansions[doc.id];
        Some(expansions[expansions.binary_search_by_key(&token, |&(token, _)| token).ok()?].1)
    }
}
