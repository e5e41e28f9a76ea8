use session2vec_logs::{ReadOptions, Reason};

use crate::support::*;

const RECORDS: [&str; 4] = [
    r#"{"time":"2026-03-04 10:00:00","user":7,"query":"wool hat","doc":"H1"}"#,
    r#"{"time":1772618520,"user":7.0,"query":"beanie","doc":NaN,"note":"\",}",}"#,
    r#"{"doc":"0042","query":"Tea p\u006ft","user":"8","time":"2026-03-04T10:01:00Z","note":"} \" {"}"#,
    r#"{"time":"2026-03-04 10:50:00","user":{"id":7},"search":{"query":"kettle"},"doc":["K9"]}"#,
];

#[test]
fn records_are_found_however_they_are_laid_out() {
    for form in [
        RECORDS.join("\n"),
        RECORDS.join("\r\n\r\n"),
        RECORDS.join(""),
        format!("[{}]", RECORDS.join(",")),
        format!("// exported\n[\n{},\n]\n", RECORDS.join(",\n")),
        format!("{{\"total\":4,\"data\":[\n{}]}}", RECORDS.join(",\n")),
    ] {
        assert_eq!(read(&form).details, read(LOG).details, "{form}");
    }
}

#[test]
fn nested_fields_can_be_named_and_lists_of_clicks_are_clicks() {
    let options =
        ReadOptions { columns: "user=a.b,query=a.c,doc=picks.ref".parse().unwrap(), ..ReadOptions::default() };
    let nested = r#"{"a":{"b":1,"c":"hat"},"picks":[{"ref":"H1"},{"ref":"H2"}]}"#;
    assert_eq!(read_with(&[nested], &options).unwrap().sessions, ["hat>H1>H2"]);
    assert_eq!(read(r#"{"user":1,"query":"hat","clicks":[5,6],"results":[{"doc":7}]}"#).sessions, ["hat>5>6"]);
    assert_refused(nested, &["\"a.b\", \"a.c\"", "--columns"]);
}

#[test]
fn a_broken_record_costs_only_itself() {
    for broken in [r#"{"query":"\ud83d"}"#, r#"{"query":"cut"#, r#"{"query":"#, r#"{"query":"a","#, "{", "oops"] {
        let good = "{\"query\":\"hat\"}\n".repeat(10);
        let log = read(format!("{good}{broken}\n{good}"));
        assert_eq!((log.sessions.len(), log.lines(Reason::Malformed)), (20, vec![11]), "{broken}");
    }
}

#[test]
fn an_array_that_never_closes_is_refused() {
    assert_refused(format!("[{}", RECORDS[0]), &["truncated"]);
}
