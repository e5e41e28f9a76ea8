//! What is forgotten goes from the model and its history, and stays gone.

use crate::harness::Folder;
use crate::traffic::{HEADER, at, days};

fn three_people(query: &str, doc: &str) -> String {
    (0..3).map(|user| format!("{},z{user},{query},{doc}\n", at(user, 600))).collect()
}

#[test]
fn a_model_that_forgot_a_person_is_one_that_never_knew_them() {
    let secret = three_people("qzjxwv", "PAGE-QZ");
    let shop = Folder::with_traffic(&secret, "--user-profiles");
    shop.night(&days(10..11), "");
    assert!(shop.shows("qzjxwv") && shop.shows("PAGE-QZ"));
    let done = shop.json("forget m --user z0 --user v3x3");
    assert_eq!((&done["erased_rows"], &done["removed"]["user"]), (&2.into(), &2.into()));
    assert!(!shop.shows("qzjx") && !shop.shows("PAGE-QZ"));
    shop.fails("rollback m", 1, "no previous model");

    let everything = format!("{HEADER}{}{secret}", days(0..11));
    let others = everything.lines().filter(|row| !row.contains(",z0,") && !row.contains(",v3x3,"));
    shop.write("others.csv", others.collect::<Vec<_>>().join("\n"));
    shop.ok("train others.csv -o whole --dim 16 --epochs 1");
    shop.write("old.csv", &everything);
    assert_eq!(shop.json("update m old.csv -o m")["changed"], false);
    assert_eq!(shop.sections("m")["doc.links"], shop.sections("whole")["doc.links"]);
    shop.ok("train old.csv -o m --dim 16 --epochs 1");
    shop.assert_same_counts("m", "whole", "trained again");
}

#[test]
fn a_person_goes_under_all_their_ids_and_others_on_their_device_stay() {
    let rows = [
        ("", "laptop", "q1", "kayak", ""),
        ("", "", "q1", "", "KAYAK-1"),
        ("kim", "laptop", "q2", "duvet", "DUVET-1"),
        ("kim", "phone", "q3", "easel", "EASEL-1"),
        ("", "phone", "q4", "candle", "CANDLE-1"),
        ("lee", "phone", "q5", "mirror", "MIRROR-1"),
        ("", "tablet", "q2", "ladder", "LADDER-1"),
    ];
    let row = |(n, (user, client, id, query, doc)): (u32, _)| {
        format!("{},{user},{client},{id},{query},{doc}\n", at(0, 3000 * n))
    };
    for id in ["kim", "laptop"] {
        let shop = Folder::new();
        shop.write(
            "log.csv",
            format!("time,user,client,query_id,query,doc\n{}", (0..).zip(rows).map(row).collect::<String>()),
        );
        shop.ok("train log.csv -o m --min-users 1 --dim 8 --epochs 1");
        assert_eq!(shop.json(&format!("forget m --user {id}"))["erased_rows"], 5);
        assert_eq!(shop.json("info m")["items"]["query"], 2);
        assert!(shop.shows("mirror") && shop.shows("ladder"));
    }
}

#[test]
fn a_forgotten_querys_clicks_and_keystrokes_go_to_no_other_search() {
    let visit = |user: u32| {
        let steps = [(0, "duvet", ""), (60, "qzjx", ""), (61, "qzjxwv", ""), (70, "", "KAYAK-1")];
        steps.map(|(second, query, doc)| format!("{},z{user},{query},{doc}\n", at(user, second))).concat()
    };
    let shop = Folder::with_traffic(&(0..9).map(visit).collect::<String>(), "");
    let clicks = shop.json("info m")["clicks"].as_u64().unwrap();
    shop.ok("forget m --query ' QZJXWV'");
    shop.night(&(10..14).map(visit).collect::<String>(), "");
    assert!(!shop.shows("qzjx"));
    assert_eq!(shop.json("info m")["clicks"], clicks - 9);
}

#[test]
fn a_forgotten_document_stays_out_though_the_catalogue_lists_it() {
    let shop = Folder::with_traffic("", "--catalog catalog.csv");
    shop.ok("forget m --doc KAYAK-0");
    assert_eq!(shop.json("info m")["searches"], 1500);
    assert!(!shop.shows("KAYAK-0"));
    shop.night(&days(10..11), "--catalog catalog.csv");
    assert!(!shop.shows("KAYAK-0") && shop.shows("KAYAK-1"));
    shop.fails("forget m", 2, "--user, --query or --doc");
    shop.fails("forget m --user ' '", 2, "none of them empty");
}
