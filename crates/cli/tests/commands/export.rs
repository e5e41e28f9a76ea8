//! `export`: what each format holds, and what it leaves alone. tests/test_exports.py has the real readers.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Folder, assert_close};

const SMALL: &str = "--dim 8 --epochs 1";
const FORMATS: [&str; 6] = ["word2vec", "word2vec-binary", "parquet", "pgvector", "projector", "opensearch"];

fn text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).unwrap()
}

fn names(folder: &Folder, name: &str) -> Vec<String> {
    let entries = fs::read_dir(folder.path(name)).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// A model with awkward keys and titles, one document with no vector, and one id and one query over 512 bytes.
fn awkward() -> Folder {
    let folder = Folder::new();
    let long = "x".repeat(513);
    let docs = [
        ("a\tb", "tab\there"),
        ("c\\.", "two\nlines"),
        ("e\0f", "nul"),
        ("'\"", "nul\0title"),
        ("Z0", ""),
        (&long, "long"),
    ];
    folder
        .write("catalog.jsonl", docs.map(|(doc, title)| format!("{}\n", json!({"doc": doc, "title": title}))).concat());
    folder.write("log.csv", format!("query,doc\ntab,a\tb\ntwo lines,c\\.\n{},c\\.\n", "long tab ".repeat(60)));
    folder.ok(&format!("train log.csv --catalog catalog.jsonl -o m.s2v --min-users 1 {SMALL}"));
    folder
}

#[test]
fn a_zero_vector_is_left_out_and_listed_in_every_format() {
    let folder = awkward();
    for format in FORMATS {
        let line = format!("export m.s2v --format {format} -o {format}");
        let summary = folder.json(&line);
        let zero = json!({"kind": "doc", "cause": "zero-vector", "count": 1, "examples": ["Z0"]});
        let left_out = summary["left_out"].as_array().unwrap();
        assert!(left_out.contains(&zero), "{summary}");
        let missing: u64 = left_out.iter().map(|group| group["count"].as_u64().unwrap()).sum();
        assert_eq!(summary["kinds"]["doc"]["count"], 6 - missing);
        assert!(folder.ok(&line).1.contains("no evidence about them: \"Z0\"."));
    }
}

#[test]
fn the_projector_has_one_row_of_metadata_for_each_vector() {
    let folder = awkward();
    folder.ok("export m.s2v --format projector --kind doc -o out");
    let labels = text(&folder, "out/metadata.tsv");
    let vectors = text(&folder, "out/vectors.tsv");
    assert_eq!([labels.lines().count(), vectors.lines().count()], [6, 5]);
    assert!(labels.lines().all(|line| line.split('\t').count() == 4), "{labels}");
    assert_eq!(labels.lines().nth(1), Some("two lines\tdoc\t2\tc\\."));
    let first: Vec<f32> = vectors.lines().next().unwrap().split('\t').map(|value| value.parse().unwrap()).collect();
    assert_eq!(first, folder.vector("embed m.s2v c\\. --kind doc"));
}

#[test]
fn the_psql_script_escapes_keys_and_quotes_its_table() {
    let folder = awkward();
    let summary = folder.json("export m.s2v --format pgvector --kind doc --name order -o out.sql");
    assert!(
        summary["left_out"].as_array().unwrap().iter().any(|it| it["cause"] == "nul" && it["examples"][0] == "e\0f")
    );
    let script = text(&folder, "out.sql");
    let (before, rest) = script.split_once("COPY \"order\" FROM STDIN;\n").unwrap();
    let rows: Vec<Vec<&str>> =
        rest.split_once("\n\\.\n").unwrap().0.lines().map(|row| row.split('\t').collect()).collect();
    assert!(before.contains("\\set ON_ERROR_STOP on") && before.contains(summary["model"].as_str().unwrap()));
    assert_eq!(rows.len(), 4);
    assert_eq!(rows[0][..4], ["doc", "c\\\\.", "two\\012lines", "2"]);
    assert_eq!(rows[1][..4], ["doc", "a\\011b", "tab\\011here", "1"]);
    assert!(!script.contains('\0'));
    assert_eq!(serde_json::from_str::<Vec<f32>>(rows[0][4]).unwrap(), folder.vector("embed m.s2v c\\. --kind doc"));
    folder.fails("export m.s2v --format pgvector --name x\";drop -o out.sql", 2, "--name takes");
}

#[test]
fn bulk_files_only_update_the_users_documents() {
    let folder = awkward();
    let summary = folder.json("export m.s2v --format opensearch --name shop -o out");
    assert!(summary["left_out"].as_array().unwrap().iter().any(|it| it["cause"] == "long-id" && it["count"] == 1));
    let lines =
        |name| -> Vec<Value> { text(&folder, name).lines().map(|line| serde_json::from_str(line).unwrap()).collect() };
    let docs = lines("out/doc-00001.ndjson");
    assert!(docs.len() == 8 && text(&folder, "out/doc-00001.ndjson").ends_with('\n'));
    assert_eq!(docs[0], json!({"update": {"_id": "c\\."}}));
    let vector = folder.json("embed m.s2v c\\. --kind doc")["vector"].take();
    assert_eq!(docs[1], json!({"doc": {"shop_model": summary["model"], "shop_vector": vector}}));
    let mapping: Value = serde_json::from_slice(&folder.read("out/doc-mapping.json")).unwrap();
    assert_eq!(mapping["properties"]["shop_vector"]["dimension"], 8);

    let queries = lines("out/query-00001.ndjson");
    assert!(queries.chunks(2).any(|pair| pair[1]["doc"]["key"].as_str().unwrap().len() > 512));
    for pair in queries.chunks(2) {
        assert!(pair[0]["update"]["_index"] == "shop-query" && pair[0]["update"]["_id"].as_str().unwrap().len() <= 512);
    }
}

#[test]
fn bulk_files_are_split_and_a_later_export_leaves_no_stale_part() {
    let folder = Folder::new();
    let titles: String = (0..2_000).map(|doc| format!("d{doc},oak table {}\n", doc % 50)).collect();
    folder.write("catalog.csv", format!("doc,title\n{titles}"));
    folder.write("log.csv", "user,query,doc\na,oak,d1\nb,oak,d1\nc,oak,d1\n");
    folder.ok("train log.csv --catalog catalog.csv -o m.s2v --epochs 1");
    folder.ok("export m.s2v --format opensearch --kind doc -o out");
    let parts = ["out/doc-00001.ndjson", "out/doc-00002.ndjson"].map(|name| text(&folder, name));
    assert!(parts.iter().all(|part| part.len() < 6 << 20 && part.starts_with("{\"update\"")));
    assert_eq!(parts.concat().lines().count(), 4_000);

    folder.write("out/doc-00009.ndjson", "the user's own");
    folder.ok("export m.s2v --format opensearch --kind query -o out");
    assert_eq!(
        names(&folder, "out"),
        ["doc-00009.ndjson", "query-00001.ndjson", "query-mapping.json", "session2vec.json"]
    );
}

#[test]
fn only_an_earlier_export_is_replaced() {
    let folder = Folder::trained(SMALL);
    fs::create_dir(folder.path("ours")).unwrap();
    folder.write("ours/vectors.tsv", "1\t2\n");
    folder.write("ours/doc-mapping.json", "{}");
    folder.write("pairs.txt", "1 2\n3 4\n");
    let contents =
        || ["m.s2v", "log.csv", "pairs.txt", "ours/vectors.tsv", "ours/doc-mapping.json"].map(|name| folder.read(name));
    let before = contents();
    for format in FORMATS {
        for path in ["m.s2v", "log.csv", "pairs.txt", "ours"] {
            folder.fails(&format!("export m.s2v --format {format} -o {path}"), 2, "so it is kept");
        }
        folder.fails(&format!("export m.s2v --format {format} -o nowhere/out"), 2, "does not exist");
        let export = || {
            folder.ok(&format!("export m.s2v --format {format} -o {format}"));
            fs::read(folder.path(format)).unwrap_or_else(|_| folder.read(&format!("{format}/session2vec.json")))
        };
        assert!(export() == export());
    }
    assert!(contents() == before);
    assert_eq!(names(&folder, "ours"), ["doc-mapping.json", "vectors.tsv"]);
}

#[test]
fn profiles_are_exported_only_by_name() {
    let folder = Folder::trained(&format!("--user-profiles {SMALL}"));
    let kinds = |flags: &str| -> Vec<String> {
        let summary = folder.json(&format!("export m.s2v --format word2vec -o out {flags}"));
        assert_eq!(text(&folder, "out").contains("\nu:"), flags.contains("user"));
        summary["kinds"].as_object().unwrap().keys().cloned().collect()
    };
    assert_eq!(kinds(""), ["doc", "query", "site", "term"]);
    assert_eq!(kinds("--kind user,doc --kind doc"), ["doc", "user"]);
}

#[test]
fn a_papers_model_exports_the_variant_that_search_compares() {
    let folder = Folder::trained(&format!("--model s2v+ {SMALL}"));
    for (flags, variant) in [("", "c"), ("--variant a", "a"), ("--variant b", "b")] {
        let summary = folder.json(&format!("export m.s2v --format word2vec -o out {flags}"));
        assert!(summary["normalised"] == false && summary["kinds"]["doc"]["variant"] == variant, "{summary}");
        for (key, asked) in [("q:raincoat ", "raincoat"), ("d:A2 ", "A2 --kind doc")] {
            let file = text(&folder, "out");
            let row = file.lines().find_map(|line| line.strip_prefix(key)).unwrap();
            let vector: Vec<f32> = row.split(' ').map(|value| value.parse().unwrap()).collect();
            assert_close(&vector, &folder.vector(&format!("embed m.s2v {asked} --variant {variant}")));
        }
    }
    folder.fails("export m.s2v --format word2vec --kind user -o out", 1, "--user-profiles");
}
