//! What must never change the sessions or their order.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use session2vec_logs::ReadOptions;

use crate::support::*;

const HEADER: &str = "time,user,session,query_id,query,doc,title,rank,dwell,event\n";

/// Few values in each column, so that ties, duplicates, bursts and joins are common.
fn row() -> impl Strategy<Value = String> {
    let time =
        (select(&["03/04", "13/04"][..]), select(&["10:00:00", "10:00:01", "10:00:03", "10:00:30", "11:00:00"][..]));
    let cells = [
        &["", "a", "a", "b"][..],
        &["", "", "s1", "s2"],
        &["", "", "q1", "q2"],
        &["", "h", "hat", "Hat", "pot"],
        &["", "H1", "H2"],
        &["", "Hat", "Cap"],
        &["", "1", "2"],
        &["", "5", "9"],
        &["", "search", "click", "cart", "view"],
    ];
    (time, cells.map(select)).prop_map(|((date, clock), cells)| format!("{date}/2026 {clock},{}\n", cells.join(",")))
}

fn bare_pair() -> impl Strategy<Value = String> {
    [&["hat", "pot"][..], &["", "H1", "H2"], &["", "Hat"], &["", "1", "2"]]
        .map(select)
        .prop_map(|cells| format!(",,,,{},,\n", cells.join(",")))
}

fn rows_and_shuffled() -> impl Strategy<Value = (Vec<String>, Vec<String>)> {
    let rows = prop_oneof![4 => prop::collection::vec(row(), 1..60), 1 => prop::collection::vec(bare_pair(), 1..30)];
    rows.prop_flat_map(|mut rows| {
        // One row settles the dates and keeps the log from being empty.
        rows.push("14/04/2026 10:00:00,,,,mug,,,,,\n".to_owned());
        (Just(rows.clone()), Just(rows).prop_shuffle())
    })
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn row_order_files_threads_and_memory_change_nothing(
        (rows, shuffled) in rows_and_shuffled(),
        rows_a_file in 5..70_usize,
        threads in 1..4_usize,
        memory in select(&[0, 4_000, 1 << 20][..]),
    ) {
        let whole = read(HEADER.to_owned() + &rows.concat());
        let files: Vec<_> = shuffled.chunks(rows_a_file).map(|rows| HEADER.to_owned() + &rows.concat()).collect();
        let split = read_with(&files, &ReadOptions { threads, memory, ..ReadOptions::default() }).unwrap();
        prop_assert_eq!(&split.details, &whole.details);
        prop_assert_eq!(&split.audit.counts, &whole.audit.counts);

        let mut persons: Vec<_> = whole.people.iter().map(|(person, _)| person).collect();
        persons.dedup();
        let distinct: std::collections::BTreeSet<_> = persons.iter().collect();
        prop_assert_eq!(distinct.len(), persons.len(), "a person's sessions are not consecutive");
    }
}

#[test]
fn a_log_many_times_the_memory_gives_the_same_sessions_and_audit_on_any_threads() {
    let time =
        |n: u64| if n.is_multiple_of(997) { "never".to_owned() } else { (1_772_618_400 + n * 7 % 50_000).to_string() };
    let rows = (0..30_000).map(|n| format!("{},u{},{} hats,H{}\n", time(n), n % 900, n % 13, n % 5));
    let timed = "time,user,query,doc\n".to_owned() + &rows.collect::<String>();
    for log in [timed.replacen("time", "note", 1), timed] {
        let (_folder, paths) = write(&[log]);
        let plain = read_paths(&paths, &ReadOptions { threads: 1, ..ReadOptions::default() }).unwrap();
        let spilled =
            read_paths(&paths, &ReadOptions { threads: 3, memory: 100_000, ..ReadOptions::default() }).unwrap();
        assert!(plain.details == spilled.details);
        assert_eq!(format!("{:?}", plain.audit), format!("{:?}", spilled.audit));
    }
}
