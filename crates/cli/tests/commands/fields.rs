//! A catalogue's other columns: searching, filtering and showing them, and paging.

use serde_json::{Value, json};

use crate::harness::Folder;

const THINGS: [&str; 6] = ["kettle", "tent", "boots", "lamp", "sofa", "drill"];
const BRANDS: [&str; 4] = ["Acme", "Globex", "Initech", "Umbra Works"];
const PRODUCTS: usize = 360;
const TRAIN: &str = "train --catalog catalog.csv -o m.s2v --dim 32 --epochs 2";

/// Product n costs n, and every tenth is sold out.
fn catalog(price_of: impl Fn(usize) -> usize) -> String {
    let row = |n: usize| {
        let use_of = if n % 60 == 7 {
            "It is good for mountaineering in all weathers"
        } else {
            "It is made to last for many years"
        };
        let stock = if n % 10 == 1 { "out of stock" } else { "in stock" };
        let [thing, brand] = [THINGS[n % 6], BRANDS[n / 6 % 4]];
        let day = format!("{}-{:02}-15", 2020 + n % 5, 1 + n % 12);
        format!(
            "P{n},{thing} {},{use_of},{brand},\"new; size{}\",\"${}.00\",{day},{stock},{n}.5,Zyxwv Trading\n",
            n / 6,
            n % 3,
            price_of(n)
        )
    };
    format!(
        "id,title,Description,Brand,tags,Regular price,released,availability,unit_cost,Supplier\n{}",
        String::from_iter((0..PRODUCTS).map(row))
    )
}

fn shop(flags: &str) -> Folder {
    let folder = Folder::new();
    folder.write("catalog.csv", catalog(|n| n));
    folder.ok(&format!("{TRAIN} {flags}"));
    folder
}

fn numbers(folder: &Folder, line: &str) -> Vec<usize> {
    folder.keys(line).iter().map(|key| key[1..].parse().unwrap()).collect()
}

fn sorted(mut numbers: Vec<usize>) -> Vec<usize> {
    numbers.sort_unstable();
    numbers
}

#[test]
fn fields_are_typed_and_searched_with_no_flag() {
    let folder = shop("");
    let said = folder.ok(TRAIN).1;
    let how = "fields: Description (text), Brand (keyword), tags (keyword), Regular price (number), released (date), \
               availability (stock), unit_cost (left out: it looks private), Supplier (left out: it looks private)";
    assert!(said.contains(how) && !said.contains("not used"), "{said}");
    assert_eq!(sorted(numbers(&folder, "search m.s2v mountaineering -k 6")), [7, 67, 127, 187, 247, 307]);
    assert!(numbers(&folder, "search m.s2v 'umbra works'").iter().all(|n| n / 6 % 4 == 3));
    assert!(numbers(&folder, "search m.s2v 'globex lamp'").iter().all(|n| (n / 6 % 4, n % 6) == (1, 3)));
    assert_eq!(folder.json("correct m.s2v mountaneering")["corrected"], "mountaineering");
    let tents = numbers(&folder, "search m.s2v tent -k 40");
    assert!(tents.iter().all(|n| n % 6 == 1 && n % 10 != 1), "those that are sold out come later: {tents:?}");
}

#[test]
fn private_columns_are_in_no_file_or_answer_unless_they_are_asked_for() {
    let folder = shop("");
    assert!(!folder.read("m.s2v").windows(5).any(|bytes| bytes.eq_ignore_ascii_case(b"zyxwv")));
    folder.fails("search m.s2v tent --show unit_cost", 2, "no field \"unit_cost\". It has Description, Brand");
    assert_eq!(folder.json("search m.s2v tent")["results"][0].get("fields"), None);
    let all = json!({"Description": "It is made to last for many years", "Brand": ["Globex"], "tags": ["new", "size2"],
                     "Regular price": 8.0, "released": "2023-09-15", "availability": true});
    assert_eq!(folder.json("search m.s2v P8 --show *")["results"][0]["fields"], all);

    folder.ok(&format!("{TRAIN} --fields 'Unit cost=number,tags=off'"));
    folder.write("catalog.csv", catalog(|n| n + 1));
    folder.ok("update m.s2v --catalog catalog.csv -o m.s2v");
    assert_eq!(folder.json("search m.s2v P8 --show unit_cost")["results"][0]["fields"], json!({"unit_cost": 8.5}));
    folder.fails("search m.s2v tent --show tags", 2, "no field");
    assert!(folder.ok("search m.s2v P8 --show brand -k 1").0.contains("Globex"));
    folder.fails(&format!("{TRAIN} --fields colour=keyword"), 2, "--fields names \"colour\"");
    folder.fails(&format!("{TRAIN} --fields tags=list"), 2, "one of: text, keyword");
}

#[test]
fn a_filtered_page_has_all_that_pass_and_nothing_else() {
    type Passes = fn(usize) -> bool;
    let cases: [(&str, Passes); 10] = [
        ("price<20", |n| n < 20),
        ("'Regular Price >= $350'", |n| n >= 350),
        ("price=5|7|1000", |n| n == 5 || n == 7),
        ("price>100 --filter price<=130 --filter brand=ACME|globex", |n| (101..=130).contains(&n) && n / 6 % 4 < 2),
        ("tags!=size0 --filter price<30", |n| n % 3 != 0 && n < 30),
        ("released=2021 --filter released<2021-03", |n| n % 5 == 1 && n % 12 < 2),
        ("released>2024-11-15", |n| n % 5 == 4 && n % 12 == 11),
        ("'availability=out of stock'", |n| n % 10 == 1),
        ("availability=true", |n| n % 10 != 1),
        ("brand=Nobody", |_| false),
    ];
    let folder = shop("");
    for (filter, passes) in cases {
        for flags in ["", "--vectors-only"] {
            let found = numbers(&folder, &format!("search m.s2v tent -k 1000 {flags} --filter {filter}"));
            assert_eq!(sorted(found), Vec::from_iter((0..PRODUCTS).filter(|&n| passes(n))), "{filter} {flags}");
        }
    }
    assert_eq!(sorted(numbers(&folder, "search m.s2v tent -k 3 --filter price<20")), [7, 13, 19]);
    assert!(folder.keys("search m.s2v qqqzzz --filter price<20").is_empty());
    assert!(!folder.keys("search m.s2v P300 --filter price<20").contains(&"P300".into()));
    folder.write("m.s2v.rules.csv", "action,query,doc\npin,tent,P300\npin,tent,P2\n");
    assert_eq!(numbers(&folder, "search m.s2v tent -k 1 --filter price<20"), [2]);

    for (filter, cause) in [
        ("price", "give a field, one of"),
        ("price<cheap", "give a number"),
        ("released<15/03/2021", "such as 2026-03-04"),
        ("brand<m", "Brand is a keyword field"),
        ("description=good", "--fields 'Description=keyword'"),
    ] {
        folder.fails(&format!("search m.s2v tent --filter {filter}"), 2, cause);
    }
    folder.fails("similar m.s2v tent --to term --filter price<20", 2, "only documents");
}

#[test]
fn pages_follow_on_whatever_their_length() {
    let folder = shop("");
    let whole = folder.json("search m.s2v 'acme tent' -k 1000 --explain")["results"].take();
    let whole = whole.as_array().unwrap();
    assert_eq!(whole.len(), PRODUCTS);
    for (offset, k) in [(0, 1), (0, 10), (10, 10), (45, 10), (40, 100), (355, 10), (360, 10)] {
        let page = folder.json(&format!("search m.s2v 'acme tent' -k {k} --offset {offset} --explain"));
        assert_eq!(page["results"].as_array().unwrap()[..], whole[offset..PRODUCTS.min(offset + k)], "{offset} {k}");
    }
    let score = |hit: &Value| hit["score"].as_f64().unwrap();
    assert!(whole.is_sorted_by(|a, b| score(a) >= score(b)));
    for hit in whole {
        let parts: f64 = hit["parts"].as_object().unwrap().values().map(|part| part.as_f64().unwrap()).sum();
        assert!((parts - score(hit)).abs() < 1e-3, "{hit}");
    }
    folder.fails("search m.s2v tent --offset 10001", 2, "limit of 10000");
}

#[test]
fn an_update_changes_fields_with_a_history_or_without() {
    for flags in ["", "--no-history"] {
        let folder = shop(flags);
        assert_eq!(folder.json("update m.s2v --catalog catalog.csv -o m.s2v")["changed"], false, "{flags}");
        folder.write("catalog.csv", catalog(|n| PRODUCTS - n));
        folder.ok("update m.s2v --catalog catalog.csv -o m.s2v");
        folder.write(
            "new.csv",
            "id,title,Regular price,Description\nP900,tent 900,2,It suits a festival or any other weekend\n",
        );
        folder.ok("update m.s2v --catalog new.csv -o m.s2v");
        assert_eq!(sorted(numbers(&folder, "search m.s2v tent --filter price<3")), [358, 359, 900], "{flags}");
        folder.first_is("search m.s2v festival", "P900");
        assert_eq!(numbers(&folder, "search m.s2v mountaineering -k 6").iter().filter(|&n| n % 60 == 7).count(), 6);
    }
}

#[test]
fn a_product_has_the_values_of_all_its_variants_in_any_format() {
    let shopify = "Handle,Title,Body (HTML),Option1 Name,Option1 Value,Variant SKU,Variant Price,Cost per item\n\
                   hat,Wool hat,<p>Knitted by hand in the far north</p>,Size,S,H1,\"19,50\",4\nhat,,,,M,H2,25,5\n\
                   cap,Wool cap,<p>Sewn from the softest felt there is</p>,Title,Default Title,C1,30,6\n";
    let json = r#"{"id":"hat","title":"Wool hat","body":"Knitted by hand in the far north","size":["S","M"],"offers":[{"price":19.5},{"price":25}]}
                  {"id":"cap","title":"Wool cap","body":"Sewn from the softest felt there is","offers":[{"price":30}]}"#;
    for catalog in [shopify, json] {
        let folder = Folder::new();
        folder.write("catalog.csv", catalog);
        folder.ok(TRAIN);
        for filter in ["size=m", "price<20", "price=25"] {
            let hits =
                folder.json(&format!("search m.s2v wool --filter {filter} --show size --show price"))["results"].take();
            let values: Vec<_> = hits[0]["fields"].as_object().unwrap().values().cloned().collect();
            assert!(
                hits[1].is_null() && values.contains(&json!(19.5)) && values.contains(&json!(["S", "M"])),
                "{hits}"
            );
        }
        assert_eq!(folder.json("search m.s2v felt")["results"][0]["title"], "Wool cap");
    }
}

/// Each query is new, so only what the log shows of a field in general can put the right product first.
#[test]
fn the_log_says_which_field_matters() {
    let word = |n: usize| {
        String::from_iter(
            [n % 20, n / 20 % 20, n / 400, 7 * n % 20]
                .map(|at| ["ba", "ce", "di", "fo", "gu"][at % 5].to_owned() + ["k", "l", "m", "r"][at / 5]),
        )
    };
    for (wanted, other) in [("A", "B"), ("B", "A")] {
        let folder = Folder::new();
        let products = (0..900).map(|n| format!("A{n},book,{},nobody\nB{n},book,nobody,{}\n", word(n), word(n)));
        folder.write("catalog.csv", format!("id,title,author,translator\n{}", String::from_iter(products)));
        folder.write(
            "log.csv",
            format!("query,doc\n{}", String::from_iter((0..880).map(|n| format!("{},{wanted}{n}\n", word(n))))),
        );
        folder.ok("train log.csv --catalog catalog.csv -o m.s2v --dim 32 --epochs 2");
        for n in 880..900 {
            assert_eq!(
                folder.keys(&format!("search m.s2v {} -k 2", word(n))),
                [format!("{wanted}{n}"), format!("{other}{n}")]
            );
        }
    }
}

#[test]
fn a_year_in_the_query_chooses_among_namesakes() {
    for (column, end) in [("year", ""), ("Release date", "-06-11")] {
        let folder = Folder::new();
        let row = |n: usize| format!("F{n},{} story,{}{end}\n", THINGS[n % 6], 1950 + n);
        folder.write("catalog.csv", format!("id,title,{column}\n{}", String::from_iter((0..60).map(row))));
        folder.ok(TRAIN);
        folder.first_is("search m.s2v 'tent story 1969'", "F19");
        folder.first_is("search m.s2v 'tent story 1993'", "F43");
    }
}
