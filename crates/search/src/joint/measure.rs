//! Works out the features of a query's candidates.

use rapidfuzz::distance::osa;
use session2vec_data::{Kind, Result, Variant};
use session2vec_format::{Link, Parameters, Strings, section};
use session2vec_kernels::{add_scaled, dot, normalise, prefetch_slice, softmax};
use strum::VariantArray;

use super::bm25::Bm25;
use super::confidence::Evidence;
use super::features::{Candidates, Feature, Features};
use super::field_features::{FieldMatcher, set_levels};
use super::index::Index;
use super::linear::LinearRanker;
use super::parser::{ParsedQuery, QueryParser, Token, letters};
use super::query::Query;
use super::{click_features, subject_features, text_features, verbatim_features};
use crate::Space;
use crate::space::{Vectors, cached};

/// What features are worked out from.
#[derive(Clone, Copy)]
pub(super) struct Measurer<'a> {
    pub parser: QueryParser<'a>,
    index: Index<'a>,
    keys: Strings<'a>,
    /// A document's title, or a query's own text.
    titles: Strings<'a>,
    queries: Option<Vectors<'a>>,
    parameters: &'a Parameters,
    prior: &'a LinearRanker,
}

/// One query against the postings that not every model has.
pub(super) struct WordScores<'a> {
    pub field_bm25: Option<Bm25<'a>>,
    pub expanded: Option<Bm25<'a>>,
}

impl<'a> Measurer<'a> {
    pub fn open(space: &'a Space, index: Index<'a>) -> Result<Self> {
        Ok(Measurer {
            keys: space.items(index.kind)?.keys,
            titles: if index.kind == Kind::Doc { space.titles()? } else { space.items(index.kind)?.keys },
            parser: QueryParser::open(space)?,
            queries: space.holds(Kind::Query).then(|| space.vectors(Kind::Query, Variant::A)).transpose()?,
            parameters: space.parameters(),
            prior: &cached(&space.cache.prior_ranker, || space.file().json(section::PRIOR_RANKER))?.linear,
            index,
        })
    }

    /// The candidates of a query that has no words to go by, such as an emoji.
    pub fn by_clicks_alone(&self, query: &Query, mut items: Vec<u32>) -> Candidates {
        items.sort_unstable();
        let mut features = vec![Features::default(); items.len()];
        click_features::measure(self.index, self.queries, self.parameters, query, &items, &mut features);
        let evidence = Evidence::of(
            &features,
            click_features::confidence(click_features::links(self.index, query), self.parameters),
        );
        Candidates { items, features, evidence }
    }

    pub fn measure(&self, query: &Query, parsed: &ParsedQuery, items: Vec<u32>, scores: &WordScores<'_>) -> Candidates {
        let [bm25, exact] = Bm25::new(self.index.postings, parsed).scores_and_exact(&items, self.keys.len());
        let field_bm25 = scores.field_bm25.as_ref().map(|bm25| bm25.scores(&items));
        let expanded = scores.expanded.as_ref().map_or_else(Vec::new, |expanded| expanded.scores(&items));
        let titles = &query.new_titles;
        let dim = parsed.vector.len();
        let mut features = vec![Features::default(); items.len() + titles.len()];
        let texts = items.iter().map(|&item| self.index.tokens.get(item));
        let texts: Vec<&[u32]> = texts.chain(titles.iter().map(|title| &title.tokens[..])).collect();
        let written = Vec::from_iter(items.iter().map(|&item| self.titles.bytes(item)));
        texts.iter().for_each(|tokens| prefetch_slice(&tokens[..tokens.len().min(1)]));
        written.iter().for_each(|title| prefetch_slice(&title[..title.len().min(1)]));
        self.index.vectors.fetch(&items);
        text_features::measure(self.parser, self.index.necessity, parsed, &texts, &mut features);
        click_features::measure(self.index, self.queries, self.parameters, query, &items, &mut features);
        if self.index.kind == Kind::Query {
            self.measure_queries(query, parsed, &items, &mut features);
        } else if !self.index.subjects.is_empty() {
            let subjects = items.iter().map(|&item| self.index.subjects[item as usize]);
            let subjects = subjects.chain(titles.iter().map(|title| title.subject));
            subject_features::measure(parsed, subjects, &texts, &mut features);
        }
        let written = written.into_iter().chain(titles.iter().map(|title| title.text.as_bytes()));
        written
            .zip(&mut features)
            .for_each(|(text, features)| verbatim_features::measure(&parsed.words, text, features));

        let mut vectors = vec![0.0; items.len() * dim];
        items.iter().zip(vectors.chunks_mut(dim)).for_each(|(&item, vector)| self.index.vectors.read(item, vector));
        titles.iter().for_each(|title| vectors.extend(&title.vector));
        let query_idf: f32 = parsed.tokens.iter().map(|token| token.idf).sum();
        for (place, (vector, features)) in vectors.chunks(dim).zip(&mut features).enumerate() {
            let nearness = |other: &Option<Vec<f32>>| other.as_ref().map_or(0.0, |other| dot(vector, other));
            let item = items.get(place);
            features[Feature::Cosine] = dot(vector, &parsed.vector);
            features[Feature::Need] = nearness(&query.context.need);
            features[Feature::Profile] = nearness(&query.context.profile);
            features[Feature::Repeat] = f32::from(item.is_some_and(|item| query.context.seen.contains(item)));
            features[Feature::Bm25] =
                bm25.get(place).copied().unwrap_or_else(|| bm25_of_new(parsed, texts[place])) / query_idf;
        }

        if let Some((fields, bm25)) = self.index.fields.zip(field_bm25.as_ref()) {
            let matcher = FieldMatcher::new(parsed, fields.infos, self.index.necessity);
            for (place, (title, features)) in texts.iter().zip(&mut features).enumerate() {
                let item = items.get(place);
                matcher.measure(title, item.map_or(&[], |&item| fields.tokens.get(item)), features);
                features[Feature::FieldBm25] =
                    bm25.get(place).map_or(features[Feature::Bm25], |score| score / query_idf);
            }
        }
        for (&item, features) in items.iter().zip(&mut features).filter(|_| !self.index.levels.is_empty()) {
            set_levels(self.index.levels[item as usize], features);
        }

        for (score, features) in expanded.iter().zip(&mut features) {
            features[Feature::Expansion] = score / query_idf;
        }
        for (place, features) in features.iter_mut().enumerate() {
            features[Feature::ExactBm25] = exact.get(place).copied().unwrap_or(features[Feature::Bm25] * query_idf);
        }
        for (feature, rank) in [
            (Feature::ExactBm25, Feature::ExactBm25Rank),
            (Feature::FieldBm25, Feature::FieldBm25Rank),
            (Feature::Cosine, Feature::CosineRank),
        ] {
            set_ranks(&mut features, feature, rank);
        }

        let best = |feature: Feature| features.iter().map(|features| features[feature]).fold(0.0, f32::max);
        let [best_cosine, best_bm25, best_exact_bm25, best_field_bm25] =
            [Feature::Cosine, Feature::Bm25, Feature::ExactBm25, Feature::FieldBm25].map(best);
        let evidence = Evidence::of(
            &features,
            click_features::confidence(click_features::links(self.index, query), self.parameters),
        );
        let centroid = centroid(&vectors, &features, self.prior, dim);
        // The more often a query has been clicked on, the less its results need to be guessed.
        let guess = 1.0 - self.parameters.click_precedence * evidence.clicks;
        let factors = Vec::from_iter(Feature::VARIANTS.iter().map(|it| if it.is_guess() { guess } else { 1.0 }));
        for (vector, features) in vectors.chunks(dim).zip(&mut features) {
            features[Feature::Feedback] = dot(vector, &centroid);
            features[Feature::CosineIfKnown] = features[Feature::Cosine] * best_cosine;
            features[Feature::CosineGap] = (8.0 * (features[Feature::Cosine] - best_cosine)).exp();
            features[Feature::Bm25Gap] = (features[Feature::Bm25] / best_bm25.max(f32::EPSILON)).powi(3);
            features[Feature::FieldBm25Gap] =
                (features[Feature::FieldBm25] / best_field_bm25.max(f32::EPSILON)).powi(3);
            features[Feature::ExactBm25] /= best_exact_bm25.max(f32::EPSILON);
            let plausibility =
                (guess * features[Feature::CosineGap].sqrt()).max(2.0 * features[Feature::OwnLogShare]).min(1.0);
            features[Feature::NeedIfPlausible] = features[Feature::Need] * plausibility;
            features.0.iter_mut().zip(&factors).for_each(|(value, factor)| *value *= factor);
        }
        Candidates { items, features, evidence }
    }

    /// The features that only queries have.
    fn measure_queries(&self, query: &Query, parsed: &ParsedQuery, items: &[u32], features: &mut [Features]) {
        let comparer = osa::BatchComparator::new(parsed.letters.iter().copied());
        let keys: Vec<&str> = items.iter().map(|&item| self.keys.get(item)).collect();
        let links: Vec<&[Link]> = items.iter().map(|&item| self.index.links.get(item)).collect();
        links.iter().for_each(|links| prefetch_slice(&links[..links.len().min(1)]));
        for ((key, links), features) in keys.into_iter().zip(links).zip(features) {
            features[Feature::Likeness] = comparer.normalized_similarity(letters(key).iter().copied()).powi(3) as f32;
            let is_broader = features[Feature::Precision] > 0.99 && features[Feature::Coverage] < 0.99;
            features[Feature::Broader] = f32::from(is_broader);
            if query.id.is_none() {
                features[Feature::LikenessIfNew] = features[Feature::Likeness];
                features[Feature::BroaderIfNew] = features[Feature::Broader];
            }
            features[Feature::Reverse] = f32::from(links.iter().any(|link| Some(link.item) == query.id));
        }
    }
}

/// Sets `rank` to 10 / (10 + the number of candidates with more of `feature`), as in reciprocal rank fusion.
fn set_ranks(features: &mut [Features], feature: Feature, rank: Feature) {
    // The bits of positive numbers are in their order, and sort faster.
    let positive = features.iter().map(|features| features[feature]).filter(|&value| value > 0.0);
    let mut values = Vec::from_iter(positive.map(f32::to_bits));
    values.sort_unstable();
    for features in features.iter_mut().filter(|features| features[feature] > 0.0) {
        let with_more = values.len() - values.partition_point(|&other| other <= features[feature].to_bits());
        features[rank] = 10.0 / (10.0 + with_more as f32);
    }
}

/// BM25 for a title that has no postings, as if it were of the mean length.
fn bm25_of_new(parsed: &ParsedQuery, tokens: &[u32]) -> f32 {
    let part = |token: &Token| Some(token.idf * token.matches.iter().find(|(id, _)| tokens.contains(id))?.1);
    parsed.tokens.iter().filter_map(part).sum()
}

/// The mean direction of the candidates, each by the chance that the prior ranker gives it.
fn centroid(vectors: &[f32], features: &[Features], prior: &LinearRanker, dim: usize) -> Vec<f32> {
    let mut centroid = vec![0.0; dim];
    let mut chances: Vec<f32> = features.iter().map(|features| prior.score(features)).collect();
    if chances.is_empty() {
        return centroid;
    }
    softmax(&mut chances);
    vectors.chunks(dim).zip(chances).for_each(|(vector, chance)| add_scaled(&mut centroid, vector, chance));
    normalise(&mut centroid);
    centroid
}
