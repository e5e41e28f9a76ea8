//! `insights`, on an invented shop with planted faults.

use std::fmt::Write;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::harness::Folder;

const THINGS: [&str; 8] = ["kettle", "tent", "rain boots", "jacket", "lamp", "chair", "blanket", "hammer"];
const COLOURS: [&str; 4] = ["red", "blue", "green", "black"];
const RUN: &str = "insights log.csv --catalog catalog.csv -o report.html";
/// The first of March 2026.
const START: u64 = 1_772_323_200;
const DAY: u64 = 86_400;
const DAYS: u64 = 28;

/// A log in the making, whose searches are written as `query,doc,rank,num_results,event`.
struct Shop {
    log: String,
    people: u64,
}

impl Shop {
    /// Ordinary traffic, in which a fifth of the searches gets no click.
    fn new() -> Self {
        let mut shop = Shop { log: "time,user,query,doc,rank,num_results,event\n".into(), people: 0 };
        let mut rng = Rng::with_seed(1);
        for day in (0..DAYS).flat_map(|day| [day; 100]) {
            let thing = rng.usize(..THINGS.len());
            let colour = rng.usize(..COLOURS.len());
            let query =
                if rng.bool() { THINGS[thing].into() } else { format!("{} {}", COLOURS[colour], THINGS[thing]) };
            let click = if rng.u8(..5) == 0 { ",".into() } else { format!("P{thing}{colour},1") };
            shop.visit(day, &[&format!("{query},{click},4,")]);
        }
        shop
    }

    /// One new person's session.
    fn visit(&mut self, day: u64, searches: &[&str]) {
        self.people += 1;
        for (at, search) in (0..).zip(searches) {
            writeln!(self.log, "{},u{},{search}", START + day * DAY + self.people + 20 * at, self.people).unwrap();
        }
    }

    /// So many people's, spread over the days.
    fn with(mut self, people: u64, searches: &[&str]) -> Self {
        (0..people).for_each(|person| self.visit(person * DAYS / people, searches));
        self
    }

    fn folder(&self) -> Folder {
        let mut catalog = "doc,title,stock\nS1,Folding stool,0\nD1,Cordless drill,5\n0042,Oak shelf,5\n".to_owned();
        for (thing, colour) in (0..THINGS.len()).flat_map(|thing| (0..COLOURS.len()).map(move |colour| (thing, colour)))
        {
            writeln!(catalog, "P{thing}{colour},{} {},5", COLOURS[colour], THINGS[thing]).unwrap();
        }
        let folder = Folder::new();
        folder.write("log.csv", &self.log);
        folder.write("catalog.csv", catalog);
        folder
    }
}

fn faulty_shop() -> Shop {
    (Shop::new().with(40, &["wellies,,,0,", "rain boots,P20,1,4,"]))
        .with(30, &["kayak,,,0,"])
        .with(4, &["kayaks,,,0,"])
        .with(12, &["red jaket,,,0,"])
        .with(8, &["red jackit,,,0,"])
        .with(6, &["blue jaket,,,0,"])
        .with(10, &["drill,,,0,"])
        .with(25, &["stool,,,1,"])
        .with(15, &["shelf,0042,7,9,"])
        .with(3, &["tent,,,0,"])
}

/// The cells under `keys` of each row of a list, with spaces between.
fn rows(list: &Value, keys: &[&str]) -> Vec<String> {
    let cell = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    list.as_array()
        .unwrap()
        .iter()
        .map(|row| Vec::from_iter(keys.iter().map(|key| cell(&row[key]))).join(" "))
        .collect()
}

fn text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).unwrap()
}

#[test]
fn each_fault_gets_its_cause_and_cure_in_the_order_of_the_searches_lost() {
    let folder = faulty_shop().folder();
    let found = folder.json(RUN);
    assert_eq!(
        rows(&found["no_results"], &["query", "spellings", "lost", "cause"]),
        [
            "wellies [] 40 missing_synonym",
            r#"kayak ["kayaks"] 34 not_in_catalog"#,
            r#"red jaket ["red jackit"] 20 misspelling"#,
            "drill [] 10 not_found",
            "blue jaket [] 6 misspelling",
            "tent [] 3 intermittent",
        ]
    );
    // A fifth of its searches would have had no click anyway.
    assert_eq!(rows(&found["no_clicks"], &["query", "failed", "lost", "cause"]), ["stool 25 20 out_of_stock"]);
    assert_eq!(rows(&found["retyped"], &["query", "failed"]), ["wellies 40"]);
    assert_eq!(
        found["ranked_low"][0]["cures"],
        json!([{"action": "pin", "query": "shelf", "doc": "0042", "title": "Oak shelf"}])
    );
    assert_eq!(
        rows(&found["cures"], &["action", "lost", "rule", "query"]),
        [
            "synonym 40 wellies => wellies, rain boots null",
            "stock 34 null kayak",
            "stock 20 null stool",
            "synonym 18 jaket => jaket, jacket null",
            "pin 15 null shelf",
            "check_engine 10 null drill",
            "synonym 8 jackit => jackit, jacket null",
        ]
    );
    assert_eq!(found["coverage"]["no_results"], json!({"failed": 113, "listed": 113, "withheld": 0}));
    assert_eq!(folder.json(&format!("{RUN} --threads 1")), found);
    assert!(folder.ok(RUN).0.contains("40  Missing synonym       Let “wellies” also find “rain boots”"));
}

#[test]
fn chance_alone_fills_no_list() {
    // The model finds this slip, but the engine forgives it, and it fails hardly more than other queries do.
    let found = Shop::new().with(18, &["red kettel,P00,1,4,"]).with(9, &["red kettel,,,4,"]).folder().json(RUN);
    for list in ["cures", "no_results", "no_clicks", "retyped", "ranked_low", "unmatched", "rising", "falling"] {
        assert_eq!(found[list], json!([]), "{list}");
    }
}

#[test]
fn a_query_that_nobody_retypes_is_cured_by_the_way_that_others_write_it() {
    let shop = (Shop::new().with(30, &["rainboots,,,0,"]))
        .with(9, &["rrb,,,0,"])
        .with(20, &["wellies,,,0,", "rain boots,P20,1,4,"])
        .with(5, &["green wellies,,,0,"]);
    assert_eq!(
        rows(&shop.folder().json(RUN)["cures"], &["lost", "cause", "rule"]),
        [
            "30 misspelling rainboots => rainboots, rain boots",
            "25 missing_synonym wellies => wellies, rain boots",
            "9 missing_synonym rrb => rrb, red rain boots",
        ]
    );
}

#[test]
fn settling_for_less_or_moving_on_makes_no_synonym() {
    let mut shop =
        Shop::new().with(20, &["purple kettle,,,0,", "kettle,P00,1,4,"]).with(20, &["tent 4,,,0,", "tent 2,P10,1,4,"]);
    for thing in THINGS {
        shop = shop.with(4, &["canoe,,,0,", &format!("{thing},P00,1,4,")]);
    }
    let found = shop.folder().json(RUN);
    assert_eq!(rows(&found["cures"], &["action", "query"]), ["stock canoe", "stock purple kettle", "stock tent 4"]);
    assert_eq!(
        found["cures"][1]["evidence"],
        "No product has “purple”. It was retyped as “kettle” 20 times out of 20."
    );
}

#[test]
fn a_product_that_people_reach_only_by_retyping_is_pinned() {
    let found = Shop::new().with(20, &["oak,,,5,", "oak shelf,0042,1,1,"]).folder().json(RUN);
    assert_eq!(rows(&found["cures"], &["cause", "action", "query", "doc"]), ["ranked_low pin oak 0042"]);
}

#[test]
fn the_figures_equal_a_case_worked_on_paper() {
    let mut shop = Shop { log: "time,user,query,doc,rank,num_results,event\n".into(), people: 0 };
    shop.visit(0, &["a,,,0,", "b,P00,1,4,click", "c,,,4,", "d,P01,5,4,purchase"]);
    shop.visit(2, &["e,P00,3,4,cart", "f,,,,"]);
    let found = shop.folder().json(RUN);
    let names = [
        "searches",
        "no_results_share",
        "no_clicks_share",
        "retyped_share",
        "click_position",
        "cart_share",
        "purchase_share",
    ];
    let figures = |of: &Value| names.map(|name| of[name].as_f64().unwrap());
    assert_eq!(figures(&found["figures"]), [6.0, 1.0 / 5.0, 2.0 / 6.0, 2.0 / 6.0, 3.0, 2.0 / 6.0, 1.0 / 6.0]);
    assert_eq!(rows(&found["periods"], &["start", "days"]), ["2026-03-01 1", "2026-03-03 1"]);
    assert_eq!(figures(&found["periods"][0]), [4.0, 0.25, 0.25, 0.5, 3.0, 0.25, 0.25]);
    assert!(found["limits"].to_string().contains("Searches with no count of results: 1."));
}

#[test]
fn a_long_log_goes_by_weeks_and_a_wrong_clock_does_not_stretch_it() {
    let mut shop = Shop::new();
    (DAYS..200).for_each(|day| (0..20).for_each(|_| shop.visit(day, &["tent,P10,1,4,"])));
    shop.visit(9000, &["tent,P10,1,4,"]);
    let found = shop.folder().json(RUN);
    let periods = rows(&found["periods"], &["start", "days", "searches"]);
    assert_eq!([&periods[0], &periods[28], &periods.len().to_string()], ["2026-03-01 4 400", "2026-09-10 7 140", "29"]);
    assert!(found["limits"].to_string().contains("left out of the figures over time: 1."));
}

#[test]
fn a_trend_takes_many_people_and_one_boom_makes_nothing_fall() {
    let mut shop = Shop::new();
    (0..2000).for_each(|_| shop.visit(26, &["pumpkin lamp,P40,1,4,"]));
    (0..60).for_each(|_| shop.visit(25, &["pumpkin lamps,P40,1,4,"]));
    (0..420).for_each(|person| shop.visit(person % 21, &["sledge,P70,1,4,"]));
    shop = shop.with(4, &["shelf,0042,1,4,"]);
    for hour in 0..70 {
        writeln!(shop.log, "{},keen,shelf,,,4,", START + 24 * DAY + 3600 * hour).unwrap();
    }
    let found = shop.folder().json(RUN);
    assert_eq!(
        rows(&found["rising"], &["query", "spellings", "recent", "earlier"]),
        [r#"pumpkin lamp ["pumpkin lamps"] 2060 0"#]
    );
    assert_eq!(rows(&found["falling"], &["query", "recent", "earlier"]), ["sledge 0 420"]);
    assert_eq!(
        found["windows"],
        json!({"recent": ["2026-03-22", "2026-03-28"], "earlier": ["2026-03-01", "2026-03-21"]})
    );
    assert!(!found["no_clicks"].to_string().contains("shelf"));
}

#[test]
fn one_person_adds_at_most_five_searches_to_a_query() {
    let mut shop = Shop::new().with(4, &["kayak,,,0,"]);
    (0..70).for_each(|hour| writeln!(shop.log, "{},keen,kayak,,,0,", START + 3600 * hour).unwrap());
    let found = shop.folder().json(RUN);
    assert_eq!(found["coverage"]["no_results"], json!({"failed": 74, "listed": 9, "withheld": 0}));
}

#[test]
fn what_too_few_people_did_is_in_no_output() {
    let mut shop = Shop::new().with(2, &["zelda quillfeather,,,0,"]).with(9, &["zelda@mail.example,,,0,"]);
    // A title is public, and so is a common query, but not what two people did with them.
    shop = shop.with(2, &["oak shelf,,,0,"]).with(20, &["kayak,,,0,"]).with(2, &["kayak,,,0,", "hammer,P70,1,4,"]);
    let folder = shop.folder();
    let run = format!("{RUN} --json --csv all.csv --review review.csv --add-rules rules.csv");
    let all = |run: &str| {
        folder.ok(run).0
            + &["report.html", "all.csv", "review.csv", "rules.csv"].map(|name| text(&folder, name)).concat()
    };
    let shown = all(&run);
    assert!(
        shown.contains("kayak") && ["zelda", "oak shelf", "hammer"].iter().all(|secret| !shown.contains(secret)),
        "{shown}"
    );
    assert!(shown.contains(r#""no_results":{"failed":35,"listed":22,"withheld":11}"#));
    let shown = all(&format!("{run} --min-users 2"));
    assert!(shown.contains("quillfeather") && shown.contains("oak shelf") && !shown.contains("mail.example"));
}

#[test]
fn cures_go_into_the_review_and_rules_files_and_decisions_come_back() {
    let folder = faulty_shop().folder();
    folder.write("m.s2v.rules.csv", "Owner;doc;action;query;end\nme;P00;hide;;\n");
    let run = format!("{RUN} --review review.csv --add-rules m.s2v.rules.csv");
    let said = folder.ok(&run).1;
    assert!(said.contains("New pairs in review.csv: 3.") && said.contains("New pins in m.s2v.rules.csv: 1."), "{said}");
    let rules = "Owner;doc;action;query;end\nme;P00;hide;;\n;'0042;pin;shelf;\n";
    assert_eq!(text(&folder, "m.s2v.rules.csv"), rules);
    let review = text(&folder, "review.csv");
    folder.ok(&run);
    assert_eq!((text(&folder, "m.s2v.rules.csv"), text(&folder, "review.csv")), (rules.into(), review.clone()));

    folder.write(
        "review.csv",
        review.replace("\n,wellies,", "\naccept,wellies,").replace("\n,jaket,", "\nreject,jaket,"),
    );
    folder.ok("train log.csv --catalog catalog.csv -o m.s2v --dim 8 --epochs 1");
    folder.ok("synonyms m.s2v --review review.csv -o synonyms.txt");
    assert!(text(&folder, "synonyms.txt").contains("\nwellies => wellies, rain boots\n"));
    assert_eq!(folder.json("search m.s2v shelf --explain")["rules"][0]["doc"], "0042");

    for decided in ["pin;shelf;2020-01-01", "bury;Shelf;", "hide;;"] {
        folder.write("m.s2v.rules.csv", rules.replace("pin;shelf;", decided));
        let cures = folder.json(&run)["cures"].to_string();
        assert!(cures.contains("jackit =>") && !cures.contains("jaket =>") && !cures.contains("0042"), "{cures}");
    }
}

#[test]
fn a_log_says_what_it_cannot_tell() {
    let folder = faulty_shop().with(9, &["red hammmer,P70,1,4,"]).with(5, &["oak shelf for sale,0042,1,4,"]).folder();
    let found = folder.json(&format!("{RUN} --columns results=,rank="));
    assert!(found["figures"]["no_results_share"].is_null() && found["coverage"]["no_results"].is_null());
    assert_eq!(
        rows(&found["no_clicks"], &["query", "cause"])[..2],
        ["wellies missing_synonym", "kayak not_in_catalog"]
    );
    let limits = found["limits"].to_string();
    assert!(["no count of results", "no rank", "conversion"].iter().all(|limit| limits.contains(limit)), "{limits}");

    let log = text(&folder, "log.csv");
    folder.write(
        "log.csv",
        log.lines().filter(|row| !row.contains(",,,")).map(|row| format!("{row}\n")).collect::<String>(),
    );
    let found = folder.json(&format!("{RUN} --columns results=,rank="));
    assert!(found["figures"]["no_clicks_share"].is_null() && found["limits"].to_string().contains("leaves out those"));
    assert_eq!(
        rows(&found["unmatched"], &["query", "cause"]),
        ["red hammmer misspelling", "oak shelf for sale other_words"]
    );
    assert_eq!(rows(&found["cures"], &["action", "from", "doc"]), ["synonym red hammmer null", "pin null 0042"]);

    // A count that was never filled in is none.
    folder.write("log.csv", "user,query,doc,num_results\na,tent,P10,0\nb,tent,,0\nc,tent,,0\nd,tent,,0\n");
    assert!(folder.json(RUN)["figures"]["no_results_share"].is_null());
    folder.write("log.csv", "query,count,num_results\nkayak,50,0\n🛶,40,0\n");
    assert_eq!(
        rows(&folder.json("insights log.csv -o report.html")["no_results"], &["query", "lost"]),
        ["kayak 50", "🛶 40"]
    );
}

#[test]
fn a_wrong_output_is_refused_before_anything_is_read_or_written() {
    let folder = Shop::new().folder();
    folder.write("blocks.csv", "action,query\nblock,torch\n");
    folder.write("rules.json", r#"[{"action":"block","query":"torch"}]"#);
    let before = folder.names();
    for (flags, code, cause) in [
        ("-o log.csv", 2, "is not a report of insights"),
        ("-o r.html --csv catalog.csv", 2, "is not a table of insights"),
        ("-o r.html --csv x.csv --review ./x.csv", 2, "two outputs"),
        ("-o none/r.html", 2, "does not exist"),
        ("-o r.html --add-rules -", 2, "must be a file"),
        ("-o r.html --review catalog.csv", 1, "catalog.csv"),
        ("-o r.html --add-rules catalog.csv", 1, "catalog.csv"),
        ("-o r.html --add-rules blocks.csv", 1, "action, query and doc"),
        ("-o r.html --add-rules rules.json", 1, "must be CSV"),
        ("-o r.html --min-users 0", 2, "--min-users"),
        ("-o r.html --review new.csv", 1, "missing.csv"),
    ] {
        folder.fails(&format!("insights missing.csv {flags}"), code, cause);
    }
    assert_eq!(folder.names(), before);
}
