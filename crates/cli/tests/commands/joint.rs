//! The default model.

use serde_json::Value;

use crate::harness::{Folder, assert_close};

#[test]
fn it_finds_typos_synonyms_and_products_that_nobody_clicked() {
    let shop = Folder::trained("");
    for (query, expected) in [
        ("rain jaket", "A1|A2|A3"),
        ("slippres", "B7"),
        ("wellies", "B5"),
        ("cheap wellies for my kids", "B5|B6"),
        ("couch", "E1"),
        ("sleepingbag", "C3|C4"),
        ("poncho", "A11"),
        ("lapt", "F8"),
        ("GRIDDLES", "D10"),
    ] {
        shop.first_is(&format!("search m.s2v '{query}'"), expected);
    }
    shop.first_is("similar m.s2v 'rain jaket'", "rain jacket");
    shop.first_is("similar m.s2v torch", "flashlight|led torch");
    shop.first_is("similar m.s2v 'coffee mill' --to site", "Brewbright");
    shop.first_is("similar m.s2v C11 --kind doc", "C1|C2");
    // People typed it, but it led nowhere and no title has it.
    assert!(shop.keys("search m.s2v order").is_empty());
}

#[test]
fn it_beats_the_baselines_on_held_back_searches_and_says_so() {
    let shop = Folder::shop();
    let (_, said) = shop.ok("train log.csv --catalog catalog.csv -o m.s2v");
    assert!(["the latest sessions", "BM25", "click counts"].iter().all(|text| said.contains(text)), "{said}");
    let held_back = shop.json("info m.s2v")["held_back"].take();
    let score = |task: &str, ranker: &str| held_back[task][ranker].as_f64().unwrap();
    assert!(score("doc", "model") > 0.85 && score("doc", "model") > score("doc", "bm25") + 0.1, "{held_back}");
    assert!(score("query", "model") > score("query", "bm25_with_clicks"), "{held_back}");

    shop.write("small.csv", format!("query,doc\n{}", "sofa,E1\ntent,C1\n".repeat(5)));
    assert!(shop.ok("train small.csv -o m.s2v --min-users 1").1.contains("too small to tell"));
    shop.first_is("search m.s2v tent", "C1");
}

#[test]
fn the_file_is_the_same_on_any_threads_and_in_any_order() {
    let shop = Folder::trained("");
    let log = String::from_utf8(shop.read("log.csv")).unwrap();
    let header = log.lines().next().unwrap();
    let mut rows = log.lines().skip(1).collect::<Vec<_>>();
    fastrand::Rng::with_seed(1).shuffle(&mut rows);
    shop.write("a.csv", format!("{header}\n{}\n", rows[..1000].join("\n")));
    shop.write("b.csv", format!("{header}\n{}\n", rows[1000..].join("\n")));
    let model = |flags: &str| {
        shop.ok(&format!("train {flags} --catalog catalog.csv -o again.s2v"));
        shop.read("again.s2v")
    };
    assert!(model("log.csv --threads 2") == shop.read("m.s2v") && model("log.csv --seed 2") != shop.read("m.s2v"));
    assert!(model("a.csv b.csv --threads 1") == model("b.csv a.csv --threads 5"));
    // The same rows in other files differ only in the record of which files were read.
    let whole = shop.sections("m.s2v");
    let split = shop.sections("again.s2v");
    assert!(whole.keys().eq(split.keys()));
    assert_eq!(Vec::from_iter(whole.keys().filter(|&name| whole[name] != split[name])), ["past.files"]);
}

#[test]
fn the_parts_add_up_and_vectors_alone_are_the_cosine() {
    let shop = Folder::trained("");
    for flags in ["", "--after kettle", "--vectors-only --after kettle"] {
        for hit in shop.json(&format!("search m.s2v filter --explain {flags}"))["results"].as_array().unwrap() {
            let parts = hit["parts"].as_object().unwrap();
            assert!(
                (parts.values().filter_map(Value::as_f64).sum::<f64>() - hit["score"].as_f64().unwrap()).abs() < 1e-3
            );
            assert_eq!(parts.contains_key("session"), !flags.is_empty());
        }
    }
    assert!(shop.ok("search m.s2v filter --explain").0.contains("popularity"));

    let first = shop.json("search m.s2v 'oak tabel' --vectors-only")["results"][0].take();
    let query = shop.vector("embed m.s2v 'oak tabel'");
    let doc = shop.vector(&format!("embed m.s2v {} --kind doc", first["key"].as_str().unwrap()));
    assert_close(&[first["score"].as_f64().unwrap() as f32], &[query.iter().zip(doc).map(|(a, b)| a * b).sum()]);
    assert_eq!(shop.keys("search m.s2v iron -k 3"), shop.keys("search m.s2v iron -k 30")[..3]);
}

#[test]
fn new_text_is_composed_as_training_composed_it() {
    let folder = Folder::new();
    let titles = ["Men’s PS5 jackets, 3.5mm", "北京大学的 café 天气", "비가 오는 날 우산을"];
    folder.write("catalog.csv", format!("doc,title\n0,\"{}\"\n1,{}\n2,{}\n", titles[0], titles[1], titles[2]));
    folder.ok("train --catalog catalog.csv -o m.s2v");
    for (doc, title) in titles.iter().enumerate() {
        assert_close(
            &folder.vector(&format!("embed m.s2v '{title}'")),
            &folder.vector(&format!("embed m.s2v {doc} --kind doc")),
        );
    }
    folder.first_is("search m.s2v 'ps 5 jacket'", "0");
    folder.first_is("search m.s2v 大学", "1");
}

#[test]
fn without_titles_a_document_is_its_url_or_else_its_clicks() {
    let folder = Folder::new();
    let rows = "shoes,https://a.example/trail-runner\ncoat,https://a.example/storm_shell.html\ntea,7\njam,8\n🍓,8\n";
    folder.write("log.csv", format!("query,doc\n{}", rows.repeat(4)));
    folder.ok("train log.csv -o m.s2v --min-users 1");
    folder.first_is("search m.s2v 'storm shell'", "https://a.example/storm_shell.html");
    folder.first_is("search m.s2v 'green teas' --vectors-only", "7");
    assert_eq!(folder.keys("search m.s2v 🍓"), ["8"]);
}

#[test]
fn plain_text_teaches_words_that_the_log_lacks() {
    let folder = Folder::new();
    let topics = [["zebra", "stripe", "savanna", "hoof", "herd"], ["violin", "string", "concert", "bow", "melody"]];
    let mut rng = fastrand::Rng::with_seed(1);
    let line = |number: usize| [0; 6].map(|_| topics[number % 2][rng.usize(..5)]).join(" ") + "\n";
    folder.write("text.txt", (0..400).map(line).collect::<String>());
    folder.write("catalog.csv", "doc,title\nz,zebra\nv,violin\n");
    folder.ok("train --text text.txt --catalog catalog.csv -o m.s2v");
    folder.first_is("search m.s2v savanna", "z");
    folder.first_is("search m.s2v melody", "v");
}

#[test]
fn a_querys_own_clicks_lead_even_where_held_back_queries_cannot_show_it() {
    // Each query has one document of its own and a look-alike, so the mix learns that clicked documents are taken.
    let folder = Folder::new();
    let words = |number: usize| format!("w{} v{}", number % 37, number % 41);
    let rows = |row: &dyn Fn(usize) -> String| (0..800).map(row).collect::<String>();
    folder.write("catalog.csv", format!("doc,title\n{}", rows(&|n| format!("a{n},{0} x\nb{n},{0} x\n", words(n)))));
    folder.write(
        "log.csv",
        format!("query,doc,count,users\n{}", rows(&|n| format!("{},{}{n},3,3\n", words(n), ["a", "b"][n % 2]))),
    );
    assert!(
        folder.ok("train log.csv --catalog catalog.csv -o m.s2v --dim 64").1.contains("a random part of the queries")
    );
    for n in [0, 1, 402, 777] {
        folder.first_is(&format!("search m.s2v '{}'", words(n)), &format!("{}{n}", ["a", "b"][n % 2]));
    }
}

#[test]
fn one_huge_count_leaves_every_model_finite_and_the_rest_findable() {
    let folder = Folder::new();
    let others: String = (0..100).map(|number| format!("item {number},d{number},5\n")).collect();
    folder.write("log.csv", format!("query,doc,count\nsofa,E1,1000000000\n{others}"));
    for model in ["s2v+", "joint"] {
        folder.ok(&format!("train log.csv -o m.s2v --min-users 1 --model {model}"));
        assert!(folder.vector("embed m.s2v sofa").iter().all(|value| value.is_finite()));
    }
    folder.first_is("search m.s2v 'item 42'", "d42");
}
