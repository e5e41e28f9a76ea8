//! Logs in which a click is a row of its own.

use serde_json::{Value, json};
use session2vec_logs::{ReadOptions, Reason};

use crate::support::*;

fn query(id: &str, text: &str, second: u32) -> Value {
    let time = format!("2026-03-04T10:00:{second:02}.000+0000");
    json!({"query_id": id, "client_id": "c", "user_query": text, "timestamp": time, "query": "{\"match\":{}}"})
}

fn event(action: &str, id: &str, doc: Value, second: u64) -> Value {
    json!({"action_name": action, "query_id": id, "client_id": "c", "session_id": "s", "user_id": "",
           "timestamp": 1_772_618_400_000 + second * 1000,
           "event_attributes": {"object": {"object_id": doc}, "position": {"ordinal": 2}}})
}

fn lines(records: impl IntoIterator<Item = Value>) -> String {
    records.into_iter().map(|record| format!("{record}\n")).collect()
}

fn ubi() -> Vec<Value> {
    vec![
        event("purchase", "q1", json!("H1"), 9_000),
        event("item_click", "q1", json!("H1"), 40),
        event("impression", "q1", json!("H2"), 1),
        event("click", "q2", json!(77), 35),
        query("q2", "cap", 30),
        query("q1", "hat", 0),
        query("q3", "pot", 50),
    ]
}

#[test]
fn ubi_is_read_in_every_envelope() {
    let hit = |record: Value| json!({"_index": "ubi", "_id": "x", "_source": record});
    let reply = |records: &[Value]| json!({"took": 1, "hits": {"total": {"value": 7}, "hits": Value::from_iter(records.iter().cloned().map(hit))}});
    for form in [
        lines(ubi()),
        lines(ubi().into_iter().flat_map(|record| [json!({"delete": {"_id": "y"}}), json!({"index": {}}), record])),
        lines(ubi().into_iter().map(hit)),
        lines(ubi().chunks(2).map(Value::from)),
        format!("{:#}{:#}", reply(&ubi()[..3]), reply(&ubi()[3..])),
    ] {
        let log = read(&form);
        assert_eq!(log.sessions, ["hat>H1+purchase | cap>77 | pot"], "{form}");
        assert_eq!((log.dropped(), log.audit.warnings.len()), (vec![], 0));
        assert_eq!(log.pages, ["hat: H2@2 H1@2"]);
    }
    assert!(read(reply(&ubi()[3..]).to_string()).audit.warnings[0].contains("4 of 7 hits"));
}

#[test]
fn a_click_finds_its_query_in_a_later_file() {
    let files = [lines(ubi().drain(..4)), lines(ubi().drain(4..))];
    assert_eq!(read_with(&files, &ReadOptions::default()).unwrap().details, read(lines(ubi())).details);
    let tables = ["query_id,doc\nq1,H1\n", "query_id,user,query\nq1,a,hat\n"];
    assert_eq!(read_with(&tables, &ReadOptions::default()).unwrap().sessions, ["hat>H1"]);
}

#[test]
fn a_click_on_an_unknown_query_is_an_orphan_unless_it_has_the_text() {
    let mut with_text = event("click", "q9", json!("P1"), 20);
    with_text["user_query"] = json!("pot");
    let log = read(lines([query("q1", "hat", 0), event("click", "q8", json!("H1"), 10), with_text]));
    assert_eq!(log.sessions, ["hat | pot>P1"]);
    assert_eq!((log.lines(Reason::Orphan), log.audit.counts.share_of_clicks_joined()), (vec![2], Some(0.5)));
}

#[test]
fn an_id_shared_by_all_searches_for_a_text_keeps_users_apart() {
    let rows = ["0,a,1,hat,,search", "5,b,1,hat,,search", "9,a,1,,H1,click", "9,b,1,,H2,click"];
    assert_eq!(read(timed_with("user,query_id,query,doc,event", rows)).sessions, ["hat>H1", "hat>H2"]);
}

#[test]
fn events_in_a_table_join_the_search_before_them() {
    let rows = [
        "0,a,hat,,search",
        "5,a,,H1,Click",
        "20,a,cap,,search",
        "25,a,hat,H2,click",
        "30,a,,H1,addToCart",
        "31,a,,H2,remove_from_cart",
        "40,a,,X9,page_view",
        "50,a,,X9,purchase",
        "60,a,,C1,tile",
    ];
    let log = timed_with("user,query,doc,event", rows);
    assert_eq!(read(&log).sessions, ["hat>H1+cart>H2 | cap"]);
    let options = ReadOptions { events: "click=tile".parse().unwrap(), ..ReadOptions::default() };
    assert_eq!(read_with(&[log], &options).unwrap().sessions, ["hat>H1+cart>H2 | cap>C1"]);
}

#[test]
fn an_unknown_event_is_a_search_without_a_document_and_a_warning_with_one() {
    let log =
        read(timed_with("user,query,doc,event", ["0,a,hat,,Suche", "5,a,hat,H1,Treffer", "9,a,hat,H2,ＣＬＩＣＫ"]));
    assert_eq!(log.sessions, ["hat>H2"]);
    assert!(log.audit.warnings[0].contains("--events"));
}

#[test]
fn clicks_with_no_column_for_their_documents_are_a_warning() {
    let rows = ["0,a,hat,,search", "5,a,hat,H1,click"];
    assert!(read(timed_with("user,query,thing,event", rows)).audit.warnings[0].contains("--columns doc="));
    assert!(read(timed_with("user,query,doc,event", rows)).audit.warnings.is_empty());
}

#[test]
fn an_event_can_be_named_as_an_impression() {
    let log = timed_with("user,query,doc,rank,event", ["0,a,hat,H1,1,tile", "0,a,hat,H2,2,tile"]);
    let options = ReadOptions { events: "impression=tile".parse().unwrap(), ..ReadOptions::default() };
    assert_eq!(read_with(&[log], &options).unwrap().pages, ["hat: H1@1 H2@2"]);
}

#[test]
fn a_position_is_read_as_each_version_of_ubi_writes_it() {
    for position in
        [json!({"ordinal": 7}), json!({"ordinal": "7"}), json!({"ordinal": {"index": 7}}), json!({"index": 7})]
    {
        let mut click = event("click", "q1", json!("H1"), 5);
        click["event_attributes"]["position"] = position;
        assert!(read(lines([query("q1", "hat", 0), click])).shows("rank: Some(7)"));
    }
}

#[test]
fn a_back_end_that_logs_queries_is_no_person() {
    let mut records = vec![query("q8", "pot", 40), query("q9", "tent", 50)];
    for n in 0..3 {
        let mut click = event("click", &format!("q{n}"), json!("H1"), 30);
        click["client_id"] = json!(format!("browser{n}"));
        click["session_id"] = json!(format!("visit{n}"));
        records.extend([query(&format!("q{n}"), "hat", n * 5), click]);
    }
    let log = read(lines(records));
    assert_eq!(log.sessions, ["hat>H1", "hat>H1", "hat>H1", "pot", "tent"]);
    assert_eq!((log.audit.counts.people, log.audit.counts.sessions_unidentified), (Some(3), 2));
}
