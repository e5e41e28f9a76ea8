//! `compare` and its report.

use serde_json::Value;

use crate::harness::Folder;

fn report(folder: &Folder) -> String {
    String::from_utf8(folder.read("report.html")).unwrap()
}

fn score(task: &Value, ranker: &str) -> f64 {
    let row = task["rows"].as_array().unwrap().iter().find(|row| row["name"] == ranker).expect(ranker);
    row["scores"][0]["mean"].as_f64().unwrap()
}

#[test]
fn every_model_and_baseline_is_scored_and_the_report_repeats() {
    let shop = Folder::shop();
    shop.write("judged.csv", "query,candidate,grade\nsofa,couch,3\nsofa,tent,1\n");
    let line = "compare log.csv --catalog catalog.csv --judged-queries judged.csv -o report.html";
    let found = shop.json(line);
    let clicks = &found["tasks"][0];
    for ranker in ["s2v", "s2v+ A", "s2v+ B", "s2v+ C", "query2vec", "cbow", "plsa", "popularity", "BM25"] {
        assert!(score(clicks, ranker) < score(clicks, "joint (default)"), "{ranker}");
    }
    assert!(score(clicks, "popularity") < 0.2 && score(clicks, "click counts") > 0.8);
    assert!(score(&found["tasks"][1], "rewrite counts") > 0.3);
    assert_eq!(found["judged"][0]["rows"][0][1][0], 1.0);

    let first = report(&shop);
    for part in [
        "Click ranking:",
        "Next query:",
        "Rows read",
        "largest collections",
        "as a term and as a query",
        "Loss by epoch",
    ] {
        assert!(first.contains(part), "{part}");
    }
    assert!(shop.ok(line).0.contains("BM25 with click counts"));
    let map = |page: &str| page.split("<svg class=\"map\"").nth(1).unwrap().split("</svg>").next().unwrap().to_string();
    assert!(map(&first) == map(&report(&shop)) && map(&first).matches("<circle").count() > 100);
}

#[test]
fn no_interval_is_wider_than_the_scale() {
    let folder = Folder::new();
    // Of the two held-out queries, one's click is ranked first and the other's is not.
    let rows = (0..50).map(|n| {
        let (query, doc) = [("hat", "H"), ("cap", if n < 40 { "C" } else { "H" })][n % 2];
        format!("2026-03-01 10:{n:02}:00,u{n},{query},{doc}\n")
    });
    folder.write("log.csv", format!("time,user,query,doc\n{}", String::from_iter(rows)));
    let found = folder.json("compare log.csv -o report.html");
    let all = &found["tasks"][0]["rows"][0]["scores"][0];
    assert!(all["cases"] == 2 && all["mean"].as_f64() < Some(0.9) && all["margin"].is_null(), "{all}");
}

#[test]
fn rare_queries_and_user_ids_stay_out_of_the_report() {
    let shop = Folder::shop();
    // Held out, and found by no baseline, so it would be the first example of a win.
    let rows = (20..29).flat_map(|day| {
        (0..9).map(move |hour| format!("2026-03-{day} 0{hour}:00:00,visitor-one,qzxwv zlippers,B7,1,40,click\n"))
    });
    shop.write("log.csv", [shop.read("log.csv"), rows.skip(54).collect::<String>().into()].concat());
    let (printed, _) = shop.ok("compare log.csv --catalog catalog.csv -o report.html");
    assert!(["qzxwv", "visitor-one"].iter().all(|text| !report(&shop).contains(text) && !printed.contains(text)));
    shop.ok("compare log.csv --catalog catalog.csv -o report.html --min-users 1");
    assert!(report(&shop).contains("qzxwv zlippers"));
}

#[test]
fn a_baselines_win_is_called_one() {
    // One person typed each query, so the models withhold it, while click counts remember it.
    let folder = Folder::new();
    let row = |n: usize| format!("{},u{user},shared x{user},d{user}\n", 1_772_323_200 + 3600 * n, user = n % 200);
    folder.write("log.csv", format!("time,user,query,doc\n{}", (0..1000).map(row).collect::<String>()));
    let (printed, _) = folder.ok("compare log.csv -o report.html");
    let is_a_loss =
        |text: &str| ["counts", "boosts"].iter().any(|name| text.contains(&format!("{name} beats the default")));
    assert!(is_a_loss(&printed) && is_a_loss(&report(&folder)), "{printed}");
}

/// Each of 600 searches is a new query for one of 20 things. Each thing has two listings, and people choose the one
/// with the longer title.
fn shop_of_new_queries(title: &str, query: &str) -> Folder {
    let folder = Folder::new();
    let name = |n: usize| format!("zor{0}{0}{0}ak", char::from(b'a' + (n % 20) as u8));
    let listings = |n: usize| format!("short{n},{0}\nlong{n},{0} deluxe\n", title.replace('*', &name(n)));
    folder.write("catalog.csv", format!("doc,title\n{}", (0..20).map(listings).collect::<String>()));
    let row =
        |n: usize| format!("{},u{n},{} {n},long{}\n", 1_772_323_200 + 3600 * n, query.replace('*', &name(n)), n % 20);
    folder.write("log.csv", format!("time,user,query,doc\n{}", (0..600).map(row).collect::<String>()));
    folder
}

#[test]
fn the_baselines_stem_and_boost_and_the_verdict_is_against_the_best() {
    let folder = shop_of_new_queries("*s", "*");
    let line = "compare log.csv --catalog catalog.csv -o report.html";
    let clicks = &folder.json(line)["tasks"][0];
    // Words alone put the chosen listing second.
    assert!((score(clicks, "BM25") - 1.0 / 3_f64.log2()).abs() < 1e-9, "{clicks}");
    assert_eq!(score(clicks, "BM25 with boosts"), 1.0);
    let (printed, _) = folder.ok(line);
    assert!(printed.contains("1.000 for the best baseline, BM25 with boosts"), "{printed}");
    assert!(!printed.contains("beats every baseline"), "{printed}");

    folder.ok("train log.csv --catalog catalog.csv -o m.s2v");
    let held_back = &folder.json("info m.s2v")["held_back"]["doc"];
    assert!(held_back["bm25_with_clicks"].as_f64().unwrap() < 0.7, "{held_back}");
    assert_eq!(held_back["bm25_with_boosts"], 1.0);
}

#[test]
fn the_boosts_find_a_document_by_the_queries_that_led_to_it() {
    let folder = shop_of_new_queries("thing", "*");
    let clicks = &folder.json("compare log.csv --catalog catalog.csv -o report.html")["tasks"][0];
    assert_eq!([score(clicks, "BM25"), score(clicks, "BM25 with boosts")], [0.0, 1.0]);
}

#[test]
fn a_log_with_nothing_to_hold_out_and_a_path_in_use_are_refused() {
    let folder = Folder::new();
    folder.write("log.csv", "query,doc\nsofa,E1\n");
    folder.fails("compare log.csv -o report.html", 1, "nothing to compare on");
    folder.fails("compare log.csv -o log.csv", 2, "is not a report");
    folder.fails("compare log.csv -o nowhere/report.html", 2, "folder");
}
