use session2vec_logs::ReadOptions;

use crate::support::*;

/// 2026-03-14 15:04:05 UTC.
const MOMENT: &str = "time: Some(1773500645000000)";

fn log(times: &[&str]) -> String {
    times.iter().fold("time\tquery\n".to_owned(), |log, time| log + time + "\that\n")
}

fn with(format: &str) -> ReadOptions {
    ReadOptions { time_format: Some(format.parse().unwrap()), ..ReadOptions::default() }
}

#[test]
fn spellings_of_one_moment_agree() {
    for time in [
        "2026-03-14 15:04:05",
        "2026-03-14T15:04:05.000Z",
        "2026-03-14T20:34:05+05:30",
        "2026-03-14T10:04:05-0500",
        "2026-03-14 16:04:05+01",
        "2026-03-14 15:04:05.000000 UTC",
        "2026/3/14 15:04:05",
        "20260314T150405Z",
        "20260314150405",
        "14.03.2026 15:04:05",
        "3/14/26 3:04:05 PM",
        "14-Mar-2026 15:04:05",
        "March 14th, 2026 at 3:04:05 pm",
        "Sat, 14 Mar 2026 15:04:05 GMT",
        "Sat Mar 14 15:04:05 UTC 2026",
        "Sat Mar 14 2026 16:04:05 GMT+0100 (Central European Standard Time)",
        "14/Mar/2026:16:04:05 +0100",
        "2026年3月14日 15:04:05",
        "1773500645",
        "1773500645.0",
        "1773500645000",
        "1773500645000000",
        "1773500645000000000",
        "1.773500645E+09",
        "46095.627835648",
    ] {
        assert!(read(log(&[time])).shows(MOMENT), "{time}");
    }
}

#[test]
fn what_is_no_time_is_refused_with_the_flag() {
    for time in ["yesterday", "2026-02-30", "2026-03-14 25:00", "15:04:05", "120", "1.7735E+12", "2026-03-14 15:04 IST"]
    {
        assert_refused(log(&[time]), &["line 2", time, "--time-format"]);
    }
}

#[test]
fn day_or_month_first_is_settled_by_any_row_or_file_and_never_guessed() {
    let march_4 = "Some(1772582400000000)";
    let april_3 = "Some(1775174400000000)";
    assert!(read(log(&["04/03/2026", "14/03/2026"])).shows(march_4));
    assert!(read(log(&["04/03/2026", "03/14/2026"])).shows(april_3));
    assert!(read_with(&[log(&["04/03/2026"]), log(&["14/03/2026"])], &ReadOptions::default()).unwrap().shows(march_4));
    assert!(read_with(&[log(&["04/03/2026"])], &with("day-first")).unwrap().shows(march_4));
    assert!(read_with(&[log(&["04/03/2026"])], &with("%m/%d/%Y")).unwrap().shows(april_3));
    assert_refused(log(&["03/03/2026", "04/03/2026"]), &["line 3", "04/03/2026", "--time-format"]);
    assert_refused(log(&["14/03/2026", "03/14/2026"]), &["line 2", "line 3", "--time-format"]);
}

#[test]
fn relative_times_are_read_when_named() {
    assert!(read_with(&[log(&["1970.002 00:00"])], &with("%Y.%j %H:%M")).unwrap().shows("time: Some(86400000000)"));
    assert!(read_with(&[log(&["1.5"])], &with("seconds")).unwrap().shows("time: Some(1500000)"));
    assert!(read_with(&[log(&["00:00:02"])], &with("%H:%M:%S")).unwrap().shows("time: Some(2000000)"));
}
