//! Makes a file of an older format read as one of the present format. The file itself is never changed.

use hashbrown::HashMap;

use crate::container::Section;
use crate::section;

const RENAMED_SINCE_1: [(&str, &str); 3] =
    [("mixes", section::RANKERS), ("token.rarities", section::TOKEN_IDFS), ("gram.rarities", section::GRAM_IDFS)];

/// What the program that wrote format 1 had in its code. These never change.
const SUPPLIED_TO_1: [(&str, &str); 3] = [
    (section::REQUIRES, "[]"),
    (
        section::PARAMETERS,
        r#"{"session_decay": 0.6, "context_weight": 0.5, "candidates": 50, "popular_candidates": 10,
            "chance_cosine": 0.5, "half_confidence_clicks": 10, "click_precedence": 0.9, "known_gram_share": 0.6666667,
            "correction_weight": 0.7, "joined_match": 0.85, "split_match": 0.35, "split_likeness": 0.8,
            "completion_cosine_weight": 15, "completion_profile_weight": 0.5, "compound_match": 0,
            "chance_query_cosine": 0.5, "least_token_share": 0, "least_known_share": 0, "depth_growth": 0,
            "source_share": 1, "common_token_texts": 1e30}"#,
    ),
    (
        section::PRIOR_RANKER,
        r#"{"cosine": 6, "soft_coverage": 4, "own_share": 4, "need": 2, "need_if_plausible": 6, "own_log_share": 3,
            "profile": 3, "coverage": 1, "grams": 1, "bm25_gap": 1, "likeness": 1, "popularity": 0.3,
            "numbers_missed": -1}"#,
    ),
];

/// Renames the `sections` of a file of this `version`, and gives the JSON sections that it lacks.
pub(crate) fn migrate(
    version: u32,
    sections: &mut HashMap<String, Section>,
) -> &'static [(&'static str, &'static str)] {
    if version > 1 {
        return &[];
    }
    for (old, new) in RENAMED_SINCE_1 {
        if let Some(section) = sections.remove(old) {
            sections.insert(new.into(), section);
        }
    }
    &SUPPLIED_TO_1
}
