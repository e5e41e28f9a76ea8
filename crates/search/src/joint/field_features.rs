//! How well the fields of each candidate match a query, and what its numbers and its stock say.

use session2vec_data::FieldType;
use session2vec_format::{FIELD_SLOTS, FieldInfo, FieldLevels, FieldToken, Necessity};

use super::features::{Feature, Features};
use super::matches::Matches;
use super::parser::ParsedQuery;
use super::text_features::{Need, needs};

/// A near spelling that is worth less than this does not name a token of a keyword.
const NAMED: f32 = 0.5;

pub(crate) fn set_levels(FieldLevels { levels, out_of_stock }: FieldLevels, features: &mut Features) {
    features.0[Feature::Ordered0 as usize..][..FIELD_SLOTS].copy_from_slice(&levels);
    features[Feature::OutOfStock] = out_of_stock;
}

/// The known tokens that match those of one query.
pub(crate) struct FieldMatcher<'a> {
    fields: &'a [FieldInfo],
    /// For each of the query's tokens, its share of their IDFs.
    shares: Vec<f32>,
    needs: Vec<Need>,
    matches: &'a Matches,
}

impl<'a> FieldMatcher<'a> {
    pub fn new(parsed: &'a ParsedQuery, fields: &'a [FieldInfo], necessity: &[Necessity]) -> Self {
        let idf: f32 = parsed.tokens.iter().map(|token| token.idf).sum();
        FieldMatcher {
            fields,
            needs: needs(parsed, necessity),
            shares: parsed.tokens.iter().map(|token| token.idf / idf.max(f32::EPSILON)).collect(),
            matches: &parsed.matches,
        }
    }

    /// Fills in the features of a document with this `title` and these tokens in its fields.
    pub fn measure(&self, title: &[u32], tokens: &[FieldToken], features: &mut Features) {
        let length = self.shares.len();
        // For each of the query's tokens, its best match anywhere, in the field at hand and in a whole keyword.
        let mut worths = vec![0.0_f32; 4 * length];
        let (anywhere, rest) = worths.split_at_mut(length);
        let (in_field, rest) = rest.split_at_mut(length);
        let (in_values, after_previous) = rest.split_at_mut(length);
        let raise = |best: &mut [f32], token: u32| {
            self.matches.of(token).for_each(|(at, worth)| best[at] = best[at].max(worth))
        };
        title.iter().for_each(|&token| raise(anywhere, token));

        for field in tokens.chunk_by(|a, b| a.field() == b.field()) {
            let info = &self.fields[field[0].field()];
            in_field.fill(0.0);
            for (place, token) in field.iter().enumerate() {
                for (at, worth) in self.matches.of(token.token()) {
                    in_field[at] = in_field[at].max(worth);
                    let previous = field[..place].last().filter(|_| !token.starts_value());
                    for (_, before) in
                        previous.into_iter().flat_map(|it| self.matches.of(it.token())).filter(|it| it.0 + 1 == at)
                    {
                        after_previous[at] = after_previous[at].max(before * worth);
                    }
                }
            }
            anywhere.iter_mut().zip(&*in_field).for_each(|(best, &worth)| *best = best.max(worth));
            let coverage = self.coverage(in_field);
            info.slot
                .filter(|_| info.field_type.is_searched())
                .inspect(|slot| features.0[Feature::Searched0 as usize + slot] = coverage);
            let values = field
                .chunk_by(|_, next| !next.starts_value())
                .filter(|_| coverage > 0.0 && info.field_type == FieldType::Keyword);
            for value in
                values.filter(|value| value.iter().all(|token| self.matches.of(token.token()).any(|it| it.1 > NAMED)))
            {
                value.iter().for_each(|token| raise(in_values, token.token()));
                if length > 1 && value.len() == length {
                    let worth = |(at, token): (usize, &FieldToken)| {
                        self.matches.of(token.token()).find(|it| it.0 == at).map_or(0.0, |it| it.1)
                    };
                    let worst = value.iter().enumerate().map(worth).fold(1.0, f32::min);
                    features[Feature::NamesValue] = features[Feature::NamesValue].max(worst);
                }
            }
        }
        features[Feature::TokenShare] = anywhere.iter().sum::<f32>() / length as f32;
        features[Feature::FieldMissing] =
            anywhere.iter().zip(&self.needs).map(|(worth, need)| (1.0 - worth) * need.missing / 4.0).sum();
        features[Feature::FieldCoverage] = self.coverage(anywhere);
        features[Feature::FieldFullCoverage] = anywhere.iter().map(|worth| 0.4 + 0.6 * worth).product();
        features[Feature::FieldAdjacency] = after_previous.iter().sum::<f32>() / (length.max(2) - 1) as f32;
        features[Feature::ValueCoverage] = self.coverage(in_values);
    }

    fn coverage(&self, worths: &[f32]) -> f32 {
        worths.iter().zip(&self.shares).map(|(worth, share)| worth * share).sum()
    }
}
