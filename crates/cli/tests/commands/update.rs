//! Folding new days into a model.

use serde_json::{Value, json};

use crate::harness::{Folder, assert_close};

const HEADER: &str = "time,user,query,doc,rank,dwell,event\n";

/// The shop's first two weeks in `a.csv` and `m.s2v`, and the rest in `b.csv`.
fn halves(flags: &str) -> Folder {
    let shop = Folder::shop();
    let log = String::from_utf8(shop.read("log.csv")).unwrap();
    let (early, late): (Vec<_>, Vec<_>) = log.lines().skip(1).partition(|row| *row < "2026-03-15");
    shop.write("a.csv", format!("{HEADER}{}\n", early.join("\n")));
    shop.write("b.csv", format!("{HEADER}{}\n", late.join("\n")));
    shop.ok(&format!("train a.csv --catalog catalog.csv -o m.s2v --dim 64 {flags}"));
    shop
}

/// Rows in which these users search for `query` on a later day, and click `doc`.
fn day(users: std::ops::Range<u32>, query: &str, doc: &str) -> String {
    users.map(|user| format!("2026-04-01 10:{user:02}:07,n{user},{query},{doc},1,60,click\n")).collect()
}

fn counts(shop: &Folder, model: &str) -> [Value; 3] {
    let info = shop.json(&format!("info {model} --verify"));
    ["sessions", "searches", "clicks"].map(|name| info[name].clone())
}

fn cosine(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[test]
fn two_halves_count_and_rank_as_the_whole_does_and_the_drift_is_true() {
    ["", "--no-history"].into_iter().for_each(rank_as_the_whole);
}

fn rank_as_the_whole(flags: &str) {
    let shop = halves(flags);
    let done = shop.json("update m.s2v b.csv -o both.s2v");
    shop.ok("train log.csv --catalog catalog.csv -o whole.s2v --dim 64");
    assert_eq!(counts(&shop, "both.s2v")[1..], counts(&shop, "whole.s2v")[1..]);
    for query in ["wellies", "couch", "torch", "poncho", "slippres"] {
        let best = shop.keys(&format!("search whole.s2v {query} -k 2")).join("|");
        shop.first_is(&format!("search both.s2v {query}"), &best);
    }
    shop.first_is("classify both.s2v tent", "camping");

    let catalog = String::from_utf8(shop.read("catalog.csv")).unwrap();
    let moved = |row: &str| {
        let vector = |model| shop.vector(&format!("embed {model} {} --kind doc", row.split(',').next().unwrap()));
        cosine(&vector("m.s2v"), &vector("both.s2v"))
    };
    let mean = catalog.lines().skip(1).map(moved).sum::<f32>() / 60.0;
    let reported = done["drift"]["doc"]["mean"].as_f64().unwrap() as f32;
    assert!((reported - mean).abs() < 1e-3 && (0.9..0.9999).contains(&mean), "{reported} {mean}");
}

#[test]
fn a_new_product_and_its_new_collection_are_found_and_old_answers_hold() {
    let shop = halves("");
    shop.write("new.csv", "doc,title,site,collection\nZ1,Soprano ukulele,Twangle,music\nZ2,Ukulele strings,Twangle,music\nE1,Corduroy sofa,,\n");
    shop.write("day.csv", format!("{HEADER}{}", day(0..4, "tiny guitar", "Z1")));
    let old = shop.vector("embed m.s2v 'rain jaket'");
    let collections = shop.keys("classify m.s2v tent -k 2");
    let done = shop.json("update m.s2v day.csv --catalog new.csv -o m.s2v");
    assert_eq!((&done["added"]["doc"], &done["added"]["site"], &done["searches"]), (&json!(2), &json!(1), &json!(4)));
    shop.first_is("search m.s2v 'tiny guitar'", "Z1");
    shop.first_is("search m.s2v 'ukelele strings'", "Z2");
    shop.first_is("search m.s2v corduroy", "E1");
    shop.first_is("search m.s2v wellies", "B5|B6");
    shop.first_is("classify m.s2v ukulele", "music");
    shop.first_is("classify m.s2v tent", &collections[0]);
    assert!(cosine(&old, &shop.vector("embed m.s2v 'rain jaket'")) > 0.97);
}

#[test]
fn without_training_an_update_gives_back_the_vectors_that_it_was_given() {
    let shop = halves("--learning-rate 0.000001 --user-profiles --catalog-is additions");
    shop.write("day.csv", format!("{HEADER}{}{}", day(0..4, "tiny guitar", "Z9"), day(4..8, "sofa", "E1")));
    shop.ok("update m.s2v day.csv -o next.s2v");
    shop.ok("update next.s2v b.csv -o last.s2v");
    for item in ["sofa --kind term", "'rain jacket'", "'waterprof boots'"] {
        assert_close(&shop.vector(&format!("embed next.s2v {item}")), &shop.vector(&format!("embed m.s2v {item}")));
    }
    for (item, earlier) in
        [("Z9 --kind doc", "next.s2v"), ("n5 --kind user", "next.s2v"), ("Woolmere --kind site", "m.s2v")]
    {
        let [then, now] = [earlier, "last.s2v"].map(|model| shop.vector(&format!("embed {model} {item}")));
        assert!(cosine(&then, &now) > 0.995, "{item}");
    }
}

#[test]
fn the_same_searches_count_once_however_they_come_again() {
    ["", "--no-history"].into_iter().for_each(count_once);
}

fn count_once(flags: &str) {
    let shop = halves(flags);
    shop.ok("update m.s2v b.csv -o m.s2v");
    let model = shop.read("m.s2v");
    let once = counts(&shop, "m.s2v");
    let late = String::from_utf8(shop.read("b.csv")).unwrap();
    shop.write("copy.csv", &late);
    shop.write("resaved.tsv", late.replace(',', "\t").replace('\n', "\r\n"));
    shop.write("empty.csv", "");
    shop.write("header.csv", HEADER);
    for logs in
        ["b.csv", "a.csv", "copy.csv a.csv", "resaved.tsv", "log.csv", "empty.csv", "header.csv --catalog catalog.csv"]
    {
        let (_, said) = shop.ok(&format!("update m.s2v {logs} -o again.s2v"));
        assert!(said.contains("Nothing is new") && shop.read("again.s2v") == model, "{logs}: {said}");
    }
    assert!(shop.run("update m.s2v - -o again.s2v", &late).status.success() && shop.read("again.s2v") == model);

    shop.write("b.csv", late + &day(0..5, "sofa", "E1"));
    assert_eq!(shop.json("update m.s2v a.csv b.csv -o m.s2v")["searches"], 5);
    assert_eq!(
        counts(&shop, "m.s2v").map(|count| count.as_u64().unwrap() - 5),
        once.map(|count| count.as_u64().unwrap())
    );
}

#[test]
fn other_searches_at_the_same_times_are_new_and_so_are_logs_without_times() {
    let shop = halves("");
    let early = String::from_utf8(shop.read("a.csv")).unwrap();
    let other = early.lines().skip(1).map(|row| {
        format!("{},more {}\n", &row[..row.match_indices(',').nth(1).unwrap().0], row.splitn(3, ',').last().unwrap())
    });
    shop.write("other.csv", HEADER.to_string() + &other.collect::<String>());
    assert_eq!(shop.json("update m.s2v other.csv -o m.s2v")["repeated_searches"], 0);
    for (name, count) in [("monday.csv", 3), ("tuesday.csv", 4)] {
        shop.write(name, format!("query,doc,count\nsofa,E1,{count}\n"));
        assert_eq!(shop.json(&format!("update m.s2v monday.csv {name} -o m.s2v"))["searches"], count);
    }
}

#[test]
fn with_no_history_new_text_needs_enough_people_within_one_update() {
    let shop = halves("--no-history");
    let holds = |text: &str| shop.read("m.s2v").windows(text.len()).any(|bytes| bytes == text.as_bytes());
    for users in [0..2, 2..4] {
        shop.write("day.csv", format!("{HEADER}{}", day(users, "sofa qzjxwv", "E1")));
        shop.ok("update m.s2v day.csv -o m.s2v");
        assert!(!holds("qzjx") && !holds("jxwv"));
    }
    shop.write("day.csv", format!("{HEADER}{}", day(4..7, "sofa qzjxwv", "E1")));
    shop.ok("update m.s2v day.csv -o m.s2v");
    assert!(holds("sofa qzjxwv"));
}

#[test]
fn what_cannot_be_updated_says_why_and_changes_nothing() {
    let shop = halves("--model s2v+ --epochs 1");
    shop.fails("update m.s2v b.csv -o m.s2v", 2, "only the default model");
    shop.fails("update missing.s2v b.csv -o next.s2v", 1, "cannot read missing.s2v");
    shop.fails("update a.csv b.csv -o next.s2v", 1, "not a session2vec model");
    shop.ok("train a.csv -o m.s2v --dim 8");
    let mut model = shop.read("m.s2v");
    shop.fails("update m.s2v -o m.s2v", 2, "nothing to add");
    shop.fails("update m.s2v missing.csv -o m.s2v", 1, "missing.csv");
    shop.fails("update m.s2v catalog.csv -o m.s2v", 1, "query");
    shop.fails("update m.s2v b.csv -o b.csv", 2, "is not a model");
    assert!(shop.read("m.s2v") == model);
    model[200] ^= 1;
    shop.write("m.s2v", model);
    shop.fails("update m.s2v b.csv -o next.s2v", 1, "damaged");
    assert_eq!(shop.names(), ["a.csv", "b.csv", "catalog.csv", "log.csv", "m.s2v", "m.s2v.history"]);
}
