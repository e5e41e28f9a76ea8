//! A broken night is refused and changes nothing. An unusual one passes.

use crate::harness::Folder;
use crate::traffic::{HEADER, THINGS, at, days, days_with, product};

/// `rows` with each one's query replaced.
fn with_queries(rows: &str, query: impl Fn(usize) -> String) -> String {
    let replaced = |(number, row): (usize, &str)| {
        let [time, user, _, doc] = row.split(',').collect::<Vec<_>>()[..] else { panic!("{row}") };
        format!("{time},{user},{},{doc}\n", query(number))
    };
    rows.lines().enumerate().map(replaced).collect()
}

#[test]
fn a_broken_night_names_its_cause_and_leaves_every_file_and_the_next_night_works() {
    for flags in ["--catalog catalog.csv", "", "--no-history"] {
        let shop = Folder::with_traffic("", flags);
        shop.night(&days(10..11), "");
        let before = shop.model_files();
        let busy = |click: &dyn Fn(usize, usize) -> String| days_with(11..12, 600, click);
        let broken = [
            (busy(&|_, _| product(11, 7)), "wrong document"),
            (busy(&|thing, colour| product((thing + 1) % 12, colour)), "wrong document"),
            (busy(&|thing, colour| format!("{}", 8 * thing + colour)), "other ids"),
            (busy(&|thing, colour| if colour < 4 { "0".into() } else { product(thing, colour) }), "wrong document"),
            (busy(&|_, _| String::new()), "click tracking"),
            (with_queries(&busy(&product), |_| "[object Object]".into()), "query seems to be logged wrongly"),
            (with_queries(&busy(&product), |number| format!("x{number}")), "query seems to be logged wrongly"),
            (busy(&product).replace("2026-", "2099-"), "over a year from now"),
        ];
        for (rows, cause) in broken {
            shop.write("night.csv", format!("{HEADER}{rows}"));
            shop.fails("update m night.csv -o m", 1, cause);
            assert!(shop.model_files() == before, "{cause}");
        }
        assert_eq!(shop.night(&days(11..12), "")["searches"], 150);
        assert_eq!(shop.night(&busy(&|_, _| product(11, 7)), "--force")["changed"], true);
    }
}

#[test]
fn a_document_that_takes_over_is_caught_in_the_new_model_though_its_title_fits() {
    let shop = Folder::with_traffic("", "--catalog catalog.csv");
    let before = shop.model_files();

    let things = THINGS.join(" ");
    let rows = days_with(10..11, 20_000, |_, _| "SALE".into());
    shop.write("night.csv", format!("{HEADER}{rows}"));
    shop.write("new.csv", format!("doc,title\nSALE,{things}\n"));
    shop.fails("update m night.csv --catalog new.csv -o m", 1, "\"SALE\" would become the first result");
    assert!(shop.model_files() == before);
}

#[test]
fn a_fault_in_a_few_frequent_queries_is_caught_once_it_would_change_their_results() {
    let shop = Folder::with_traffic("", "--catalog catalog.csv");
    let wrong = |day: u32, clicks: u32| -> String {
        let row = |n: u32| format!("{},w{day}x{n},{},MIRROR-7\n", at(day, 20 * n), THINGS[n as usize % 6]);
        days_with(day..day + 1, 1500, product) + &(0..clicks).map(row).collect::<String>()
    };
    shop.write("night.csv", format!("{HEADER}{}", wrong(10, 3000)));
    shop.fails("update m night.csv -o m", 1, "\"MIRROR-7\" would become the first result");
    // The same clicks are a launch's if more people ask for the product by name.
    let by_name: String = (0..4000).map(|n| format!("{},l{n},olive mirror,MIRROR-7\n", at(10, 20 * n))).collect();
    assert_eq!(shop.night(&(wrong(10, 3000) + &by_name), "")["changed"], true);
}

#[test]
fn traffic_after_a_long_pause_does_not_silently_empty_the_model() {
    let shop = Folder::with_traffic("", "");
    let rows = with_queries(&days(200..201), |number| THINGS[number % 2].into());
    let rows: String = rows.lines().map(|row| format!("{},\n", row.rsplit_once(',').unwrap().0)).collect();
    shop.write("night.csv", format!("{HEADER}{rows}"));
    shop.fails("update m night.csv -o m", 1, "--retain");
    assert_eq!(shop.json("update m night.csv -o m --retain 365")["expired_rows"], 0);
}

#[test]
fn a_sale_a_launch_a_campaign_and_a_quiet_day_pass() {
    let shop = Folder::with_traffic("", "--catalog catalog.csv");
    let crowd = |day, query: &str, doc: &str| -> String {
        (0..3000).map(|n| format!("{},c{day}x{n},{query},{doc}\n", at(day, 20 * n))).collect()
    };
    shop.night(&days_with(10..11, 2000, |thing, _| product(thing, 7)), "");
    shop.write("new.csv", "doc,title\nN1,soprano ukulele\n");
    shop.night(&(days(11..12) + &crowd(11, "tiny lute", "N1")), "--catalog new.csv");
    shop.night(&(days(12..13) + &crowd(12, "kayak", "N1")), "");
    shop.night(&days_with(13..14, 5, product), "");
    let new_range = |thing, colour| if colour < 3 { format!("NEW-{thing}") } else { product(thing, colour) };
    shop.night(&days_with(14..15, 600, new_range), "");
    shop.night("", "");
    shop.first_is("search m 'tiny lute'", "N1");
    assert_eq!(shop.json("info m")["updates"], 5);
}
