use session2vec_logs::Reason;
use session2vec_logs::limits::{FIELD_BYTES, JSON_DEPTH, LINE_BYTES, QUERY_CHARS, RECORD_BYTES};

use crate::support::*;

#[test]
fn a_line_may_reach_its_limit_and_not_pass_it() {
    let log = |bytes: usize| format!("query,note\nhat,{}\n", "x".repeat(bytes - 4));
    assert_eq!(read(log(LINE_BYTES)).sessions, ["hat"]);
    assert_refused(log(LINE_BYTES + 1), &["line 2", "limit of 4 MiB"]);
}

#[test]
fn a_long_query_or_document_costs_its_row() {
    let (query, doc) = ("茶".repeat(QUERY_CHARS), "d".repeat(FIELD_BYTES));
    let title = "t".repeat(100_000);
    let log =
        read(format!("query,doc,title\n{query}茶,H1\nhat,{doc}d\n{query},{doc},{title}\n{}", "hat,H1\n".repeat(50)));
    assert_eq!((log.lines(Reason::TooLong), log.sessions.len()), (vec![2, 3], 51));
}

#[test]
fn json_may_nest_to_its_limit_and_not_past_it() {
    let nested =
        |depth: usize| format!("{{\"query\":\"hat\",\"a\":{}{}}}", "[".repeat(depth - 1), "]".repeat(depth - 1));
    assert_eq!(read(nested(JSON_DEPTH)).sessions, ["hat"]);
    assert_refused(nested(JSON_DEPTH + 1), &["limit of 100 levels"]);
    assert_refused("[".repeat(100_000), &["limit of 100 levels"]);
}

#[test]
fn an_endless_record_is_refused() {
    let endless = "x".repeat(RECORD_BYTES + 1);
    assert_refused(format!("{{\"query\":\"{endless}"), &["limit of 64 MiB"]);
    assert_refused(format!("<sessiontrack2013>{endless}"), &["limit of 64 MiB"]);
}
