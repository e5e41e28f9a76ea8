//! `boost` and the ranking exports. tests/test_engines.py loads them into real engines.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::harness::Folder;

/// The ids of a clause for OpenSearch, in its order.
fn boosted(answer: &Value) -> Vec<String> {
    let terms =
        Vec::from_iter(answer["clause"]["bool"]["should"].as_array().unwrap().iter().map(|one| &one["constant_score"]));
    assert!(terms.windows(2).all(|pair| pair[0]["boost"].as_u64() > pair[1]["boost"].as_u64()));
    terms.iter().map(|term| term["filter"]["term"]["_id"].as_str().unwrap().into()).collect()
}

/// All the files of an export, in lower case.
fn exported(folder: &Folder, line: &str) -> String {
    let summary = folder.json(&format!("export m.s2v -o out {line}"));
    let files = summary["files"].as_array().unwrap().iter().map(|name| format!("out/{}", name.as_str().unwrap()));
    files.map(|name| String::from_utf8(folder.read(&name)).unwrap().to_lowercase()).collect()
}

#[test]
fn a_clause_has_the_relevant_results_of_search_in_their_order() {
    for flags in ["", "--model s2v+"] {
        let folder = Folder::trained(flags);
        for asked in ["'rain jacket'", "mouse --after keyboard", "mouse --after 'pest control'"] {
            let ids = boosted(&folder.json(&format!("boost m.s2v {asked}")));
            let mut found = folder.keys(&format!("search m.s2v {asked} -k 50"));
            assert_eq!(ids[0], found[0]);
            found.retain(|key| ids.contains(key));
            assert!(ids == found && (ids.len() < 20 || !flags.is_empty()), "{asked}: {ids:?}");
        }
        assert_eq!(boosted(&folder.json("boost m.s2v tent -k 2 --engine elasticsearch")).len(), 2);
        assert_eq!(folder.json("boost m.s2v zzqx --engine solr"), json!({"query": "zzqx", "clause": null}));
    }
}

#[test]
fn a_clause_names_the_sites_own_field() {
    let folder = Folder::trained("");
    assert_eq!(folder.ok("boost m.s2v E1 -k 1 --engine solr --id-field sku").0, "sku:E1^=1000\n");
    let term = json!({"constant_score": {"filter": {"term": {"sku.raw": "E1"}}, "boost": 1000}});
    assert_eq!(folder.json("boost m.s2v E1 -k 1 --id-field sku.raw")["clause"], json!({"bool": {"should": [term]}}));
    folder.fails("boost m.s2v E1 --engine solr --id-field '*:* OR id'", 2, "--id-field takes");
}

#[test]
fn nothing_withheld_reaches_a_clause_or_an_export() {
    let folder = Folder::new();
    let mut log = String::from("user,query,doc,title\n");
    for user in 0..6 {
        writeln!(log, "u{user},kettle,K1,Steel kettle\nu{user},tent,T1,Dome tent").unwrap();
    }
    log += &"u1,kettle quillfeather,K1,Steel kettle\nu1,kettle,invoice-zanzibar,Kettle marmalade\n".repeat(5);
    folder.write("log.csv", log);
    for (flags, is_public) in [("--min-users 1", true), ("", false)] {
        folder.ok(&format!("train log.csv -o m.s2v {flags}"));
        assert_eq!(folder.ok("boost m.s2v kettle").0.contains("zanzibar"), is_public);
        for format in ["opensearch-ranking", "solr-ranking"] {
            let text = exported(&folder, &format!("--format {format}"));
            assert!(text.contains("s2vrank1 kettle s2vend"));
            assert_eq!(["quillfeather", "zanzibar", "marmalade"].map(|secret| text.contains(secret)), [is_public; 3]);
        }
    }
}

#[test]
fn an_export_has_the_rules_in_force_and_says_when_they_change() {
    let folder = Folder::trained("");
    folder.write("m.s2v.rules.csv", "action,query,doc,start\npin,zzqx,E1,\npin,qqzx,E1,2999-01-01\nblock,torch,,\n");
    let text = exported(&folder, "--format opensearch-ranking --name ours");
    assert!(text.contains("s2vrank1 zzqx s2vend") && !text.contains("qqzx") && text.contains("ours.queries"));
    assert!(
        folder.ok("export m.s2v --format solr-ranking -o out").1.contains("starts or ends at 2999-01-01T00:00:00Z")
    );
}

#[test]
fn a_ranking_refuses_what_it_cannot_use() {
    let folder = Folder::trained("--model s2v+");
    for (flags, code, cause) in [
        ("opensearch-ranking", 1, "only the default model"),
        ("solr-ranking --kind doc", 2, "are for vectors"),
        ("opensearch-ranking --id-field sku", 2, "is for solr-ranking"),
        ("parquet --fields title", 2, "is for the ranking formats"),
    ] {
        folder.fails(&format!("export m.s2v -o out --format {flags}"), code, cause);
        assert!(!folder.path("out").exists());
    }
}

#[test]
fn a_product_gets_the_words_of_its_keywords_and_of_the_queries_that_led_to_it() {
    let folder = Folder::shop();
    let catalog = String::from_utf8(folder.read("catalog.csv")).unwrap();
    let note = |line: &str| match line.split(',').next() {
        Some("doc") => "material",
        Some("E1") => "Hornbeam",
        _ => "Mixed",
    };
    folder.write("catalog.csv", String::from_iter(catalog.lines().map(|line| format!("{line},{}\n", note(line)))));
    folder.ok("train log.csv --catalog catalog.csv -o m.s2v");
    folder.ok("export m.s2v -o out --format solr-ranking");
    let docs: Vec<Value> = serde_json::from_slice(&folder.read("out/doc-00001.json")).unwrap();
    let found_by = |word: &str| {
        let has =
            |doc: &&Value| doc["session2vec_words"]["set"].as_str().unwrap().split(' ').any(|other| other == word);
        Vec::from_iter(docs.iter().filter(has).map(|doc| doc["id"].as_str().unwrap()))
    };
    assert_eq!(found_by("hornbeam"), ["E1"]);
    assert!(found_by("wellies").contains(&"B5") && !found_by("wellies").contains(&"E1"));
}
