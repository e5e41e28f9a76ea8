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
fn rare_queries_and_user_ids_stay_out_of_the_report() {
    let shop = Folder::shop();
    // Held out, and found by no baseline, so it would be the first example of a win.
    let rows = (20..29).flat_map(|day| {
        (0..9).map(move |hour| format!("2026-03-{day} 0{hour}:00:00,visitor-one,qzxwv slippres,B7,1,40,click\n"))
    });
    shop.write("log.csv", [shop.read("log.csv"), rows.skip(54).collect::<String>().into()].concat());
    let (printed, _) = shop.ok("compare log.csv --catalog catalog.csv -o report.html");
    assert!(["qzxwv", "visitor-one"].iter().all(|text| !report(&shop).contains(text) && !printed.contains(text)));
    shop.ok("compare log.csv --catalog catalog.csv -o report.html --min-users 1");
    assert!(report(&shop).contains("qzxwv slippres"));
}

#[test]
fn a_baselines_win_is_called_one() {
    // One person typed each query, so the models withhold it, while click counts remember it.
    let folder = Folder::new();
    let row = |n: usize| format!("{},u{user},shared x{user},d{user}\n", 1_772_323_200 + 3600 * n, user = n % 200);
    folder.write("log.csv", format!("time,user,query,doc\n{}", (0..1000).map(row).collect::<String>()));
    let (printed, _) = folder.ok("compare log.csv -o report.html");
    assert!(printed.contains("click counts beats the default model"), "{printed}");
    assert!(report(&folder).contains("click counts beats the default model"));
}

#[test]
fn a_log_with_nothing_to_hold_out_and_a_path_in_use_are_refused() {
    let folder = Folder::new();
    folder.write("log.csv", "query,doc\nsofa,E1\n");
    folder.fails("compare log.csv -o report.html", 1, "nothing to compare on");
    folder.fails("compare log.csv -o log.csv", 2, "is not a report");
    folder.fails("compare log.csv -o nowhere/report.html", 2, "folder");
}
