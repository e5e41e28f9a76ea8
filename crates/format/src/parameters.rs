//! The weights and thresholds that shape answers. A model keeps its own, so a later version answers as it did.

use serde::{Deserialize, Serialize};

use crate::{SpellingCosts, SuggestionParameters};

/// What is not learnt, but would change answers if it changed. [`Default`] gives those of a new model.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameters {
    /// Each step back in a session counts for this share of the one after it.
    pub session_decay: f32,
    /// How much of the session's unit vector, and of the user's, is added to the query's.
    pub context_weight: f32,
    /// The least number of candidates, where there are as many.
    pub candidates: usize,
    /// The share of that number that vectors and words each give of documents. Those further down seldom come first.
    pub source_share: f32,
    /// The number of candidates that popularity gives.
    pub popular_candidates: usize,
    /// Unrelated texts reach about this cosine. A query with no nearer item, no matching word and no clicks gets nothing.
    pub chance_cosine: f32,
    /// The same for a query among queries.
    pub chance_query_cosine: f32,
    /// A document matches a query if it has more than this share of its words, or any while the model knows that share.
    pub least_token_share: f32,
    /// It matches by its cosine alone only if the model knows this share of them.
    pub least_known_share: f32,
    /// Each run of results past the first is this many times as long, and comes from as many more candidates. With 0,
    /// all come from one set of candidates, as large as the number asked for.
    pub depth_growth: usize,
    /// The clicks at which a query's own are half trusted.
    pub half_confidence_clicks: f32,
    /// The share of the other features that fully trusted clicks replace.
    pub click_precedence: f32,
    /// An unknown token with this share of known n-grams is evidence.
    pub known_gram_share: f32,
    /// A token that is in this many texts is taken to be spelt right, and matches only tokens one edit away.
    pub common_token_texts: f32,
    /// How much of a likely correction's vector an unknown token takes, on top of its n-grams'.
    pub correction_weight: f32,
    /// What a match is worth where two tokens are written as one.
    pub joined_match: f32,
    /// What a match is worth where a token is half of what was typed.
    pub split_match: f32,
    /// What a match is worth where a token is a compound that ends with what was typed.
    pub compound_match: f32,
    /// How like a typed token its two halves are taken to be: as like as one slip in five letters.
    pub split_likeness: f32,
    /// A completion's chance follows its count times e to the power of this times its cosine with the session.
    pub completion_cosine_weight: f32,
    /// In a completion, the weight of the user's profile beside the session.
    pub completion_profile_weight: f32,
    /// For corrections. Format 1 had none, so its models take those of a new one.
    #[serde(default)]
    pub spelling: SpellingCosts,
    /// For completions and related searches, likewise.
    #[serde(default)]
    pub suggestions: SuggestionParameters,
}

impl Default for Parameters {
    fn default() -> Self {
        Parameters {
            session_decay: 0.6,
            context_weight: 0.5,
            candidates: 50,
            popular_candidates: 10,
            chance_cosine: 0.5,
            least_token_share: 0.3,
            least_known_share: 0.6,
            chance_query_cosine: 0.3,
            depth_growth: 8,
            source_share: 0.6,
            half_confidence_clicks: 10.0,
            click_precedence: 0.9,
            known_gram_share: 2.0 / 3.0,
            common_token_texts: 10.0,
            correction_weight: 0.7,
            joined_match: 0.85,
            split_match: 0.35,
            compound_match: 0.8,
            split_likeness: 0.8,
            completion_cosine_weight: 15.0,
            completion_profile_weight: 0.5,
            spelling: SpellingCosts::default(),
            suggestions: SuggestionParameters::default(),
        }
    }
}
