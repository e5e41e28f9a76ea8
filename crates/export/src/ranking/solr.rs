//! The ranking for Solr: commands for its Schema API, atomic updates, and a query in its JSON DSL.

use serde_json::{Map, Value, json};
use session2vec_data::RuleAction;
use session2vec_search::PLACE_SCORE;

use super::compounds::{JOINED_WEIGHT, NUMBER_WEIGHT};
use super::queries::Mark;
use super::words::{EXTRA_WEIGHTS, WORD_WEIGHT, extra_field};
use super::{Fields, Layout, OWN_QUERY_WEIGHT, Syntax, TEXT};

pub(super) struct Solr;

impl Syntax for Solr {
    const EXTENSION: &str = "json";
    const FRAME: [&str; 3] = ["[", ",\n", "]\n"];
    const KEEPS_CHARACTERS: bool = true;

    fn files(layout: &Layout<'_>) -> [(&'static str, String); 3] {
        [
            ("schema.json", schema(layout)),
            ("query.json", format!("{:#}", query(layout))),
            ("cleanup.json", format!("{:#}", cleanup(layout))),
        ]
    }

    fn update(layout: &Layout<'_>, id: &str, fields: &Fields) -> String {
        let mut update = changes(layout, fields, |value| value);
        update.insert(layout.id.name.into(), id.into());
        Value::Object(update).to_string()
    }
}

/// Sets each field to what `value` makes of it. The version 1 means that the document must exist.
fn changes(layout: &Layout<'_>, fields: &Fields, value: fn(Value) -> Value) -> Map<String, Value> {
    let Value::Object(fields) = json!(fields) else { unreachable!("a struct is an object") };
    let sets = fields.into_iter().map(|(field, own)| (format!("{}_{field}", layout.name), json!({"set": value(own)})));
    sets.chain([("_version_".into(), json!(1))]).collect()
}

fn schema(layout: &Layout<'_>) -> String {
    let name = layout.name;
    let cut_by = |tokeniser: &str| json!({"tokenizer": {"name": tokeniser}, "filters": [{"name": "lowercase"}]});
    let text = |kind: &str, indexed: Value, asked: Value| {
        json!({
            "name": format!("{name}_{kind}"),
            "class": "solr.TextField",
            "positionIncrementGap": "100",
            "omitNorms": true,
            "indexAnalyzer": indexed,
            "queryAnalyzer": asked,
            "similarity": {"class": "solr.BooleanSimilarityFactory"},
        })
    };
    // They are stored, or the site's own atomic updates would lose them.
    let field = |field: &str, kind: &str| {
        json!({
            "name": format!("{name}_{field}"),
            "type": format!("{name}_{kind}"),
            "stored": true,
            "multiValued": field == "queries",
        })
    };
    let mut fields = vec![field("exported", "time"), field("queries", "phrase"), field("words", "text")];
    fields.extend([field("joined", "phrase"), field("numbers", "spaced")]);
    fields.extend(EXTRA_WEIGHTS.map(|weight| field(&extra_field(weight), "text")));
    let time = json!({"name": format!("{name}_time"), "class": "solr.LongPointField", "docValues": true});
    let types = json!([
        time,
        text("phrase", cut_by("standard"), cut_by("standard")),
        text("text", cut_by("whitespace"), if layout.is_paired { characters_and_pairs() } else { cut_by("standard") }),
        text("spaced", cut_by("whitespace"), cut_by("whitespace")),
    ]);
    // Solr obeys commands in their order, which a `Value` would not keep.
    format!("{{\"add-field-type\": {types:#}, \"add-field\": {:#}}}", json!(fields))
}

/// An analyser that gives each Chinese or Japanese character, each pair of them, and other words much as the standard
/// one does. `cjkBigram` would give them as a graph, whose paths pass the limit of clauses from eight characters on.
fn characters_and_pairs() -> Value {
    const PAIRED: &str = r"[\p{IsHan}\p{IsHiragana}\p{IsKatakana}ー]";
    let letters = format!(r"[\p{{L}}\p{{M}}\p{{N}}_&&[^{PAIRED}]]+");
    let before_another = format!("({PAIRED})(?=({PAIRED}))");
    json!({
        "charFilters": [{"name": "patternReplace", "pattern": before_another, "replacement": "$1 $1$2 "}],
        "tokenizer": {"name": "pattern", "pattern": format!("{PAIRED}+|{letters}(?:['’.]{letters})*"), "group": "0"},
        "filters": [{"name": "lowercase"}],
    })
}

fn query(layout: &Layout<'_>) -> Value {
    let Layout { name, exported, .. } = *layout;
    // The fields of a later export count too, so that this query goes on working while they are loaded.
    let fresh = |query: Value| json!({"bool": {"must": query, "filter": format!("{name}_exported:[{exported} TO *]")}});
    // With no operators, the simple parser takes everything for text. The full stop keeps a lone * from matching all.
    let text = format!("{TEXT} .");
    let words = |qf: String| json!({"simple": {"query": text, "qf": qf, "q.operators": "WHITESPACE", "q.op": "OR"}});
    let marked = |mark: Mark| json!({"field": {"f": format!("{name}_queries"), "query": mark.phrase(TEXT)}});
    let scored = |query: Value, score: usize| json!({"boost": {"b": score.to_string(), "query": query}});

    let weighted = [("words", WORD_WEIGHT), ("joined", JOINED_WEIGHT), ("numbers", NUMBER_WEIGHT)];
    let mut matching = vec![words(weighted.map(|(field, weight)| format!("{name}_{field}^{weight}")).join(" "))];
    matching.extend(
        (1..=layout.places).map(|rank| scored(marked(Mark::Rank(rank)), (layout.places + 1 - rank) * PLACE_SCORE)),
    );
    let mut found = vec![fresh(json!({"bool": {"should": matching}}))];
    if !layout.own_fields.is_empty() {
        found.insert(
            0,
            json!({"boost": {"b": OWN_QUERY_WEIGHT.to_string(), "query": words(layout.own_fields.join(" "))}}),
        );
    }
    let extras = EXTRA_WEIGHTS.map(|weight| format!("{name}_{}^{weight}", extra_field(weight)));

    let by_rule = |action| fresh(marked(Mark::Rule(action)));
    let with_ids = |action, ids: &[&str]| {
        Vec::from_iter((!ids.is_empty()).then(|| layout.id.any_of(ids)).into_iter().chain([by_rule(action)]))
    };
    let buried = json!({"should": with_ids(RuleAction::Bury, &layout.buried), "must_not": by_rule(RuleAction::Pin)});
    json!({"bool": {
        "must": {"bool": {"should": found}},
        "should": [
            fresh(words(extras.join(" "))),
            {"bool": {"must": format!("*:*^={PLACE_SCORE}"), "must_not": {"bool": buried}}},
        ],
        "must_not": with_ids(RuleAction::Hide, &layout.hidden),
    }})
}

/// The query of the documents that this export did not reach, and the update that takes our fields from one.
fn cleanup(layout: &Layout<'_>) -> Value {
    let Layout { name, exported, .. } = *layout;
    let weights = EXTRA_WEIGHTS.map(|weight| (extra_field(weight), String::new())).into();
    json!({
        "query": format!("+{name}_exported:[* TO *] -{name}_exported:{exported}"),
        "update": changes(layout, &Fields { weights, ..Fields::default() }, |_| Value::Null),
    })
}
