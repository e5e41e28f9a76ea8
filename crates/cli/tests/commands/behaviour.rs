//! What the default model makes of dwell time, click order, rank, conversions, the session and the user, on
//! simulated logs where the right answer is known. `--nocapture` prints the figures, as docs/benchmarks.md says.

use std::fmt::Write;

use fastrand::Rng;
use serde_json::Value;

use crate::harness::Folder;

const QUERIES: usize = 60;

/// The share of "need 0", "need 1" and so on whose first result is `right` followed by the same number.
fn share_right(folder: &Folder, flags: &str, right: &str) -> f64 {
    let input: String = (0..QUERIES).map(|query| format!("need {query}\n")).collect();
    let lines =
        String::from_utf8(folder.run(&format!("search m.s2v --input - --json {flags}"), &input).stdout).unwrap();
    let first = |line: &str| serde_json::from_str::<Value>(line).unwrap()["results"][0]["key"].take();
    lines.lines().enumerate().filter(|(query, line)| first(line) == format!("{right}{query}")).count() as f64
        / QUERIES as f64
}

fn clock(second: usize) -> usize {
    1_772_323_200 + second
}

/// Twenty people search each query. `clicks` gives one person's clicks, in order, as a document and a cell.
fn log_with(column: &str, mut clicks: impl FnMut(&mut Rng) -> Vec<(&'static str, &'static str)>) -> String {
    let mut log = format!("time,user,query,doc,{column}\n");
    let mut rng = Rng::with_seed(1);
    for user in 0..20 * QUERIES {
        for (place, (doc, cell)) in clicks(&mut rng).into_iter().enumerate() {
            writeln!(
                log,
                "{},u{user},need {query},{doc}{query},{cell}",
                clock(600 * user + 20 * place),
                query = user % QUERIES
            )
            .unwrap();
        }
    }
    log
}

fn share_right_after_training(log: &str, flags: &str) -> f64 {
    let folder = Folder::new();
    folder.write("log.csv", log);
    folder.ok(&format!("train log.csv -o m.s2v --dim 64 {flags}"));
    share_right(&folder, "", "good")
}

#[track_caller]
fn assert_helps(evidence: &str, without: f64, with: f64) {
    println!("{evidence}: {without:.2} without, {with:.2} with");
    assert!(with >= 0.75 && with >= without + 0.25, "{evidence}: {without} without, {with} with");
}

#[test]
fn dwell_rank_and_conversions_tell_a_good_result_from_bait() {
    // The bait gets 60% of the clicks. People leave it at once, or it is first on the page, or nobody buys it.
    for (column, bait, good) in
        [("dwell", "4", ["45"; 2]), ("rank", "1", ["6"; 2]), ("event", "click", ["purchase", "cart"])]
    {
        let log =
            log_with(column, |rng| vec![if rng.f64() < 0.6 { ("bait", bait) } else { ("good", good[rng.usize(..2)]) }]);
        let [without, with] =
            [format!("--columns {column}="), String::new()].map(|flags| share_right_after_training(&log, &flags));
        assert_helps(column, without, with);
    }
}

#[test]
fn the_last_click_of_a_search_counts_most() {
    // Everyone tries the bait and goes on to the good result. Shuffling the two hides that.
    let [without, with] = [true, false].map(|is_shuffled| {
        let clicks = |rng: &mut Rng| {
            if is_shuffled && rng.bool() { vec![("good", ""), ("bait", "")] } else { vec![("bait", ""), ("good", "")] }
        };
        share_right_after_training(&log_with("note", clicks), "")
    });
    assert_helps("click order", without, with);
}

/// Every query has a meaning for drivers and one for naturalists. A person has one interest, and starts a session
/// with a search that shows it.
fn two_interests(flags: &str) -> Folder {
    let folder = Folder::new();
    let mut rng = Rng::with_seed(1);
    let mut log = String::from("time,user,query,doc\n");
    let mut catalog = String::from("doc,title\n");
    let interests = [("car", "used cars", "saloon motor"), ("cat", "big cats", "wild animal")];
    for (doc, _, title) in interests {
        (0..=QUERIES).for_each(|query| writeln!(catalog, "{doc}{query},{title} {query}").unwrap());
    }
    for session in 0..1500 {
        let user = rng.usize(..100);
        let query = rng.usize(..QUERIES);
        let (doc, opening, _) = interests[user % 2];
        writeln!(log, "{},person-{user},{opening},{doc}{QUERIES}", clock(2000 * session)).unwrap();
        writeln!(log, "{},person-{user},need {query},{doc}{query}", clock(2000 * session + 60)).unwrap();
    }
    folder.write("log.csv", log);
    folder.write("catalog.csv", catalog);
    folder.ok(&format!("train log.csv --catalog catalog.csv -o m.s2v --dim 64 {flags}"));
    folder
}

fn mean_share(folder: &Folder, driver: &str, naturalist: &str) -> f64 {
    (share_right(folder, driver, "car") + share_right(folder, naturalist, "cat")) / 2.0
}

#[test]
fn the_session_settles_an_ambiguous_query() {
    let folder = two_interests("");
    let without = mean_share(&folder, "", "");
    assert_helps("--after", without, mean_share(&folder, "--after 'used cars'", "--after 'big cats'"));
    assert_helps("--clicked", without, mean_share(&folder, "--clicked car60", "--clicked cat60"));
    assert_eq!(mean_share(&folder, "--after zzqx", "--clicked 'wild animal'"), without);
    folder.fails("search m.s2v 'need 1' --user person-0", 1, "--user-profiles");

    let shop = Folder::trained("");
    shop.first_is("search m.s2v mouse --after keyboard", "F1");
    shop.first_is("search m.s2v mouse --after 'pest control'", "E11");
    shop.first_is("search m.s2v filter --clicked C7", "C9");
    shop.first_is("search m.s2v filter --clicked D5", "D6");
}

#[test]
fn a_profile_settles_it_too_and_is_stored_under_a_hash() {
    let folder = two_interests("--user-profiles");
    let without = mean_share(&folder, "", "");
    assert_helps("--user", without, mean_share(&folder, "--user person-0", "--user person-1"));
    assert_eq!(mean_share(&folder, "--user newcomer", "--user newcomer"), without);
    assert!(folder.keys("similar m.s2v person-1 --kind user --to doc").iter().all(|doc| doc.starts_with("cat")));

    assert!(!folder.read("m.s2v").windows(7).any(|bytes| bytes == b"person-"));
    // printf person-0 | sha256sum
    assert!(folder.json("embed m.s2v daad99532bd23da1dd4bbbe92f2a7aef --kind user")["vector"].is_null());
}

#[test]
fn after_a_frequent_querys_own_clicks_come_related_documents_not_popular_ones() {
    let mut log = String::from("query,doc,title,count\nred kettle,K1,Red kettle,5000\nblue teapot,K2,Blue kettle,3\n");
    log.push_str("sofa,S1,Grey sofa,1000000\n");
    (0..80).for_each(|n| writeln!(log, "part {n},P{n},Part {n},3").unwrap());
    let folder = Folder::new();
    folder.write("log.csv", &log);
    folder.ok("train log.csv -o m.s2v --dim 64 --min-users 1");
    assert_eq!(folder.keys("search m.s2v 'red kettle' -k 2"), ["K1", "K2"]);
}
