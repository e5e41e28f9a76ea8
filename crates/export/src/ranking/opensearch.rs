//! The ranking for OpenSearch and Elasticsearch.
//!
//! Our fields are one `nested` object, which a query of the site's over all fields does not see.

use serde_json::{Value, json};
use session2vec_data::RuleAction;
use session2vec_search::{PLACE_SCORE, constant_score};

use super::compounds::{JOINED_WEIGHT, NUMBER_WEIGHT};
use super::queries::Mark;
use super::words::{EXTRA_WEIGHTS, WORD_WEIGHT, extra_field};
use super::{Fields, Layout, OWN_QUERY_WEIGHT, Syntax, TEXT};

pub(super) struct OpenSearch;

impl Syntax for OpenSearch {
    const EXTENSION: &str = "ndjson";
    const FRAME: [&str; 3] = ["", "\n", "\n"];
    const KEEPS_CHARACTERS: bool = false;

    fn files(layout: &Layout<'_>) -> [(&'static str, String); 3] {
        [("mapping.json", mapping(layout)), ("query.json", query(layout)), ("cleanup.json", cleanup(layout))]
            .map(|(name, json)| (name, format!("{json:#}")))
    }

    /// An update replaces a list whole, where it would merge an object with the old one.
    fn update(layout: &Layout<'_>, id: &str, fields: &Fields) -> String {
        format!(
            "{}\n{}",
            json!({"update": {"_id": id, "retry_on_conflict": 3}}),
            json!({"doc": {layout.name: [fields]}})
        )
    }
}

fn mapping(layout: &Layout<'_>) -> Value {
    let analyser = if layout.is_paired { "cjk" } else { "standard" };
    let text = |analyser: &str| {
        json!({
            "type": "text", "analyzer": analyser, "similarity": "boolean", "norms": false, "index_options": "docs",
        })
    };
    let mut properties = json!({
        "exported": {"type": "long"},
        "queries": {"type": "text", "analyzer": "standard", "norms": false},
        "words": text(analyser),
        "joined": text("standard"),
        "numbers": text("whitespace"),
    });
    EXTRA_WEIGHTS.iter().for_each(|&weight| properties[extra_field(weight)] = text(analyser));
    json!({"properties": {layout.name: {"type": "nested", "properties": properties}}})
}

fn query(layout: &Layout<'_>) -> Value {
    let Layout { name, exported, .. } = *layout;
    // The fields of a later export count too, so that this query goes on working while they are loaded.
    let fresh = json!({"range": {format!("{name}.exported"): {"gte": exported}}});
    let nested = |query: Value| {
        let query = json!({"bool": {"must": query, "filter": fresh}});
        json!({"nested": {"path": name, "query": query, "ignore_unmapped": true}})
    };
    let marked = |mark: Mark| json!({"match_phrase": {format!("{name}.queries"): mark.phrase(TEXT)}});

    let all = ["*".to_string()];
    let own_fields = if layout.own_fields.is_empty() { &all } else { layout.own_fields };
    let own =
        json!({"query": TEXT, "fields": own_fields, "tie_breaker": 0.3, "lenient": true, "boost": OWN_QUERY_WEIGHT});
    let analysers: &[&str] = if layout.is_paired { &["standard", "cjk"] } else { &["standard"] };
    let words = |fields: &[String]| {
        // One expansion is the word itself if any document has it, so only a slip is read as another word.
        let words = |analyser| {
            json!({"multi_match": {
                "query": TEXT, "type": "most_fields", "fields": fields, "analyzer": analyser,
                "fuzziness": "AUTO:4,7", "prefix_length": 1, "max_expansions": 1,
            }})
        };
        Vec::from_iter(analysers.iter().map(words))
    };
    let exactly = |field: &str, weight| json!({"match": {format!("{name}.{field}"): {"query": TEXT, "boost": weight}}});
    let mut matching = words(&[format!("{name}.words^{WORD_WEIGHT}")]);
    matching.extend([exactly("joined", JOINED_WEIGHT), exactly("numbers", NUMBER_WEIGHT)]);
    matching.extend(
        (1..=layout.places)
            .map(|rank| constant_score(marked(Mark::Rank(rank)), (layout.places + 1 - rank) * PLACE_SCORE)),
    );
    let extras = EXTRA_WEIGHTS.map(|weight| format!("{name}.{}^{weight}", extra_field(weight)));

    let by_rule = |action| nested(marked(Mark::Rule(action)));
    let hidden = json!([layout.id.any_of(&layout.hidden), by_rule(RuleAction::Hide)]);
    let buried = [layout.id.any_of(&layout.buried), by_rule(RuleAction::Bury)];
    let buried = json!({"should": buried, "must_not": by_rule(RuleAction::Pin)});
    json!({"bool": {
        "must": {"bool": {"should": [{"multi_match": own}, nested(json!({"bool": {"should": matching}}))]}},
        "should": [
            nested(json!({"bool": {"should": words(&extras)}})),
            constant_score(json!({"bool": {"must_not": {"bool": buried}}}), PLACE_SCORE),
        ],
        "must_not": hidden,
    }})
}

/// For `_update_by_query`: it takes our fields from the documents that this export did not reach.
fn cleanup(&Layout { name, exported, .. }: &Layout<'_>) -> Value {
    let stale = json!({"bool": {"must_not": {"term": {format!("{name}.exported"): exported}}}});
    json!({
        "query": {"nested": {"path": name, "query": stale}},
        "script": {"source": "ctx._source.remove(params.field)", "params": {"field": name}},
    })
}
