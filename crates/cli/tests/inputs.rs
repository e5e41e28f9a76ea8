//! Reading, through the real binary.

use std::io::Write;
use std::process::{Child, Command, Stdio};

const LOG: &str = "time,user,query,doc\n2026-03-04 10:00:00,7,Wool Hat,H1\n2026-03-04 10:00:00,7,wool hat,H1\n\
                   2026-03-04 10:10:00,7,beanie,\n";

fn start(flags: &[&str]) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_session2vec"));
    command.arg("sessions").args(flags).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.spawn().unwrap()
}

/// The exit code, standard output and standard error.
fn finish(mut child: Child, input: &str) -> (i32, String, String) {
    // A wrong call ends without reading.
    child.stdin.take().unwrap().write_all(input.as_bytes()).ok();
    let done = child.wait_with_output().unwrap();
    (done.status.code().unwrap(), String::from_utf8(done.stdout).unwrap(), String::from_utf8(done.stderr).unwrap())
}

#[test]
fn sessions_go_to_standard_output_and_the_audit_to_standard_error() {
    let (code, out, audit) = finish(start(&["-", "--json"]), LOG);
    let session = concat!(
        r#"{"user":"7","searches":[{"time":"2026-03-04T10:00:00Z","query":"wool hat","#,
        r#""clicks":[{"time":"2026-03-04T10:00:00Z","doc":"H1"}]},"#,
        r#"{"time":"2026-03-04T10:10:00Z","query":"beanie","clicks":[]}]}"#
    );
    assert_eq!((code, out.trim_end()), (0, session));
    for part in [
        "standard input: CSV, 3 rows",
        "columns: time, user, query, doc",
        "3 rows read = 2 used + 1 dropped",
        "1 duplicate\n      standard input, line 3: wool hat",
        "1 session, 2 searches, 1 click (100% joined to a query), 1 document (0% with a title)",
    ] {
        assert!(audit.contains(part), "{audit}");
    }
}

#[test]
fn sessions_have_the_logs_ids_times_and_counts_of_results_however_they_are_cut() {
    let log = "time,user,session,query_id,event,query,doc,num_results\n\
               2026-03-04 11:00:00.25 +01:00,u7,s1,q1,search,hat,,12\n2026-03-04 10:00:09,u7,s1,q1,click,,H1,\n\
               2026-03-04 10:01:00,u7,s1,q2,search,wool hat,,0\n";
    let session = concat!(
        r#"{"user":"u7","session":"s1","searches":[{"time":"2026-03-04T10:00:00.25Z","query_id":"q1","query":"hat","#,
        r#""results":12,"clicks":[{"time":"2026-03-04T10:00:09Z","doc":"H1"}]},"#,
        r#"{"time":"2026-03-04T10:01:00Z","query_id":"q2","query":"wool hat","results":0,"clicks":[]}]}"#
    );
    for cosine in ["--session-cosine=off", "--session-cosine=-1"] {
        let (_, out, errors) = finish(start(&["-", "--json", cosine]), log);
        assert_eq!(out.trim_end(), session, "{errors}");
    }
    let bare = finish(start(&["-", "--json"]), "query\nhat\n").1;
    assert_eq!(bare.trim_end(), r#"{"searches":[{"query":"hat","clicks":[]}]}"#);
}

#[test]
fn the_session_gap_takes_a_unit() {
    for (gap, sessions) in [("5m", 2), ("599s", 2), ("10m", 1), ("1d", 1)] {
        assert_eq!(finish(start(&["-", "--json", "--session-gap", gap]), LOG).1.lines().count(), sessions, "{gap}");
    }
}

#[test]
fn a_wrong_flag_exits_with_two_and_says_what_is_right() {
    for (flag, value, advice) in [
        ("--columns", "colour=a", "query"),
        ("--events", "tap=a", "click"),
        ("--format", "pdf", "csv"),
        ("--encoding", "ansi", "windows-1252"),
        ("--time-format", "dd/mm", "day-first"),
        ("--session-gap", "15", "15m"),
    ] {
        let (code, _, error) = finish(start(&["-", flag, value]), LOG);
        assert!(code == 2 && error.contains(advice), "{error}");
    }
}

#[test]
fn bad_input_exits_with_one_and_prints_no_session() {
    for (path, input, cause) in [("no-such.csv", "", "no-such.csv"), ("-", &format!("{LOG}soon,7,cap,\n"), "line 5")] {
        let (code, out, error) = finish(start(&[path]), input);
        assert!(code == 1 && out.is_empty() && error.contains(cause), "{error}");
    }
}

#[test]
fn text_from_a_log_never_drives_the_terminal() {
    for log in ["query,doc,title,\x1b[2J\nhat,H\x1b[31m1,T\u{9b}2J\n,X\x1b[0m\n", "a\x1b[2Jb,c\n1,2\n"] {
        let (_, out, error) = finish(start(&["-"]), log);
        let shown = out + &error;
        assert!(shown.contains("\\u{1b}") && !shown.contains(['\x1b', '\u{9b}']), "{shown:?}");
    }
}

#[test]
fn a_closed_pipe_is_silent() {
    let mut child = start(&["-", "--json"]);
    drop(child.stdout.take());
    assert_eq!(finish(child, LOG), (0, String::new(), String::new()));
}
