//! How many results a search found.

use serde_json::{Value, json};
use session2vec_logs::{Error, ReadOptions, read_sessions};

use crate::support::*;

/// Each search, as `query=results`, in the order of the queries.
fn counts(log: &str, options: &ReadOptions) -> Vec<String> {
    let mut counts = Vec::new();
    read_sessions(&write(&[log]).1, options, |session| {
        for search in session.searches.iter().filter(|search| search.count > 0) {
            counts.push(format!("{}={}", search.query, search.results.map_or("?".into(), |count| count.to_string())));
        }
        Ok::<_, Error>(())
    })
    .unwrap();
    counts.sort();
    counts
}

#[test]
fn every_format_that_has_the_count_gives_it() {
    let records = |record: fn(&str, usize) -> Value| format!("{}\n{}\n", record("hat", 2), record("pot", 0));
    for log in [
        "query,Number of results\nhat,2\npot,0\n".into(),
        "query,count,nbHits\nhat,40,2.25\npot,7,0\n".into(),
        records(|query, count| json!({"query": query, "results": {"count": count}})),
        records(|query, count| json!({"query": query, "results": vec!["17"; count]})),
        records(|query, count| json!({"user_query": query, "query_response_hit_ids": &["A", "B"][..count]})),
        records(
            |query, count| json!({"user_query": query, "query_response_hit_ids": &["A"][..count / 2], "query_attributes": {"totalHits": count}}),
        ),
        records(|query, count| {
            let params = json!([{"key": "search_term", "value": {"string_value": query}}, {"key": "result_count", "value": {"int_value": count}}]);
            json!({"event_name": "search", "event_params": params})
        }),
        records(
            |query, count| json!({"type": "track", "event": "Products Searched", "anonymousId": query, "properties": {"query": query, "results_count": count}}),
        ),
        records(
            |query, count| json!({"answer_code": "200", "query_body": json!({"query": query}).to_string(), "query_nb_hits": count.to_string()}),
        ),
    ] {
        assert_eq!(counts(&log, &ReadOptions::default()), ["hat=2", "pot=0"], "{log}");
    }
    let named = ReadOptions { columns: "results=n".parse().unwrap(), ..ReadOptions::default() };
    assert_eq!(counts("query,n\nhat,2\npot,\n", &named), ["hat=2", "pot=?"]);
}

#[test]
fn a_search_has_the_largest_count_of_its_rows() {
    let log = timed_with("user,query,results", ["0,a,hat,", "0,a,hat,30", "20,a,hat,0", "40,a,pot,", "45,a,pot,0"]);
    assert_eq!(counts(&log, &ReadOptions::default()), ["hat=30", "pot=0"]);
}

#[test]
fn a_count_that_is_no_number_is_noted_and_its_row_is_used() {
    let log = "query,num_results\nhat,many\npot,-1\n";
    assert_eq!(counts(log, &ReadOptions::default()), ["hat=?", "pot=?"]);
    assert_eq!(read(log).audit.counts.values_ignored, 2);
}
