//! A large model finds neighbours through the indexes in its file.

use std::collections::BTreeSet;
use std::fmt::Write;

use serde_json::Value;
use session2vec::Kind;
use session2vec_search::joint::{Query, Retriever};
use session2vec_search::{Context, Space};

use crate::harness::Folder;

const PRODUCTS: usize = 20_500;
const TRAIN: &str = "train --catalog catalog.csv --dim 64 --epochs 1";

fn word(number: usize) -> String {
    let mut rng = fastrand::Rng::with_seed(number as u64);
    (0..3)
        .flat_map(|_| ["bdgkmpst", "aeiou"].map(|letters| letters.as_bytes()[rng.usize(..letters.len())] as char))
        .collect()
}

/// Each product has a few words that suit its kind. Product n costs n modulo 100.
fn shop() -> Folder {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut words = |count: usize| {
        let kind = rng.usize(..300);
        Vec::from_iter((0..count).map(|_| word(1000 + 5 * kind + rng.usize(..20))).chain([word(kind)])).join(" ")
    };
    let mut catalog = String::from("doc,title,price\n!,!,1\n");
    (0..PRODUCTS).for_each(|n| writeln!(catalog, "P{n},{},{}", words(3), n % 100).unwrap());
    let folder = Folder::new();
    folder.write("catalog.csv", catalog);
    folder.write("queries.txt", Vec::from_iter((0..100).map(|_| words(1))).join("\n"));
    folder
}

fn results(folder: &Folder, flags: &str) -> Vec<BTreeSet<String>> {
    let keys = |line: &str| {
        let answer: Value = serde_json::from_str(line).unwrap();
        answer["results"].as_array().unwrap().iter().map(|hit| hit["key"].as_str().unwrap().into()).collect()
    };
    folder.ok(&format!("search m.s2v --input queries.txt --json {flags}")).0.lines().map(keys).collect()
}

#[test]
fn an_index_finds_what_a_scan_does_with_filters_too_and_survives_an_update() {
    let folder = shop();
    folder.ok(&format!("{TRAIN} -o m.s2v --threads 2"));
    folder.ok(&format!("{TRAIN} -o one.s2v --threads 1"));
    let sections = folder.sections("m.s2v");
    assert_eq!(sections["doc.index.lists"], folder.sections("one.s2v")["doc.index.lists"]);
    for ranking in ["", "--vectors-only"] {
        for filter in ["", "--filter price<50", "--filter price<6", "--filter price=3"] {
            let [found, exact] = ["", "--exact"].map(|exact| results(&folder, &format!("{ranking} {filter} {exact}")));
            let shared: usize = found.iter().zip(&exact).map(|(found, exact)| found.intersection(exact).count()).sum();
            assert!(shared >= 980 && found.iter().all(|keys| keys.len() == 10), "{ranking} {filter}: {shared}");
        }
    }
    let every = folder.keys(&format!("similar m.s2v P1 --kind doc -k {}", 2 * PRODUCTS));
    assert_eq!(every.len(), PRODUCTS - 1);

    folder.write("more.csv", format!("doc,title,price\nNEW,{} {},1\n", word(7), word(250)));
    folder.ok("update m.s2v --catalog more.csv -o m.s2v");
    assert_ne!(folder.sections("m.s2v")["doc.index.lists"], sections["doc.index.lists"]);
    folder.first_is(&format!("search m.s2v '{} {}' --vectors-only", word(7), word(250)), "NEW");
}

#[test]
fn a_word_that_no_title_has_leads_an_index_to_the_titles_with_its_synonym() {
    let folder = Folder::new();
    let boots = (0..20).map(|n| format!("B{n},{} boots\nP{n},{} hat\n", word(n), word(100 + n)));
    folder.write("catalog.csv", format!("doc,title\n{}", String::from_iter(boots)));
    let clicks = (0..60).map(|n| format!("u{n},wellies,B{0}\nv{n},cap,P{0}\n", n % 10));
    folder.write("log.csv", format!("user,query,doc\n{}", String::from_iter(clicks)));
    folder.ok("train log.csv --catalog catalog.csv -o m.s2v");
    let space = Space::open(&folder.path("m.s2v")).unwrap();
    let found = |text: &str| {
        let query = Query::new(&space, text, &space.context_vectors(&Context::default(), Kind::Doc).unwrap()).unwrap();
        let docs = Retriever::open(&space, Kind::Doc).unwrap().with_synonyms(&query, &[], 100, |_| true);
        String::from_iter(docs.into_iter().map(|doc| &space.items(Kind::Doc).unwrap().keys.get(doc)[..1]))
    };
    assert_eq!([found("wellies"), found("cap"), found("boots")], ["B".repeat(20), "P".repeat(20), String::new()]);
}
