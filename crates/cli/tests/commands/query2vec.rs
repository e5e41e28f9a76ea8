//! Query2Vec and PLSA.

use serde_json::{Value, json};

use crate::harness::{Folder, assert_close, sum};

#[test]
fn query2vec_ranks_documents_and_reformulations_under_each_loss() {
    for flags in ["--threads 1", "--threads 4", "--threads 1 --share-negatives 1", "--threads 2 --hierarchical"] {
        let shop = Folder::shop();
        shop.ok(&format!(
            "train log.csv --catalog catalog.csv -o m.s2v --model query2vec --dim 32 --epochs 20 {flags}"
        ));
        shop.first_is("search m.s2v 'a never seen SLEEPING bag'", "C3|C4");
        shop.first_is("similar m.s2v couch", "settee|sofa|corner sofa");
        let info = shop.json("info m.s2v");
        assert_eq!(info["grams"], json!({"skip": 1.0, "query": 1.0, "click": 1.0, "session": 1.0}));
        assert_eq!(info["negative"].is_null(), flags.contains("hierarchical"));
        assert!(info["losses"][19].as_f64() < info["losses"][0].as_f64().map(|first| 0.9 * first), "{info}");
    }
}

#[test]
fn a_query_is_the_sum_of_its_words_and_a_frequent_one_has_its_own_vector_too() {
    let shop = Folder::trained("--model query2vec --grams click --dim 32 --epochs 20");
    let [rain, boots] = ["rain", "boots"].map(|term| shop.vector(&format!("embed m.s2v {term} --kind term")));
    assert_close(&shop.vector("embed m.s2v 'rain boots'"), &sum(&rain, &boots));
    shop.first_is("similar m.s2v 'hiking boots' --variant a", "walking boots");
    assert_eq!(shop.json("embed m.s2v wellies --variant a")["vector"], Value::Null);
    // It is only ever predicted, so it has no vector, rather than a random one.
    assert_eq!(shop.json("embed m.s2v merino --kind term")["vector"], Value::Null);
}

#[test]
fn a_weight_scales_its_own_grams_steps() {
    let folder = Folder::new();
    folder.write("log.csv", format!("query,doc,title\n{}", "tea,d,green leaf\n".repeat(3)));
    folder.write("text.txt", "bike wheel\n");
    let lengths = |grams: &str| {
        let flags = "--model query2vec --epochs 1 --subsample 0 --learning-rate 0.001 --threads 1 --min-users 1";
        folder.ok(&format!("train log.csv --text text.txt -o m.s2v {flags} --grams {grams}"));
        ["tea", "bike"].map(|term| folder.vector(&format!("embed m.s2v {term}")).iter().map(|v| v.abs()).sum::<f32>())
    };
    let even = lengths("skip,click");
    let tilted = lengths("skip,click=3");
    assert!((tilted[0] / even[0] - 3.0).abs() < 0.2 && (tilted[1] / even[1] - 1.0).abs() < 0.1, "{even:?} {tilted:?}");
}

#[test]
fn text_alone_is_enough() {
    let folder = Folder::new();
    folder.write(
        "text.txt",
        ["green tea pot\nblack tea pot\nroad bike tyre\ndirt bike tyre\n".repeat(50).as_bytes(), b"\xff\n"].concat(),
    );
    let (_, said) = folder.ok("train --text text.txt --model query2vec -o m.s2v");
    assert!(said.contains("200 used + 1 dropped"), "{said}");
    assert_eq!(folder.json("info m.s2v")["grams"], json!({"skip": 1.0}));
    folder.first_is("similar m.s2v green --kind term", "black");
    folder.first_is("complete m.s2v 'dirt b'", "dirt bike");
}

#[test]
fn a_gram_that_was_asked_for_says_what_it_lacks() {
    let folder = Folder::new();
    folder.write("ids.csv", "query,doc\nred hat,E1\n");
    folder.write("bare.csv", "query\nhat\n");
    folder.write("text.txt", "red hat\n");
    for (input, cause) in [
        ("ids.csv --grams click", "click needs titles or URLs"),
        ("ids.csv --grams query,session", "session needs sessions"),
        ("ids.csv --grams skip", "skip needs --text or titles"),
        ("bare.csv --grams click", "click needs clicks"),
        ("bare.csv --grams query", "query needs queries of two words"),
        ("--text text.txt --grams query", "query needs a log"),
        ("bare.csv", "words that occur together"),
        ("ids.csv --min-count 5", "--min-count 5"),
        ("ids.csv --min-count 5 --hierarchical", "--min-count 5"),
    ] {
        folder.fails(&format!("train {input} --model query2vec -o m.s2v"), 1, cause);
    }
    folder.ok("train ids.csv --model query2vec -o m.s2v --min-users 1");
    assert_eq!(folder.json("info m.s2v")["grams"], json!({"query": 1.0}));
    folder.fails("search m.s2v hat", 1, "no titles");
    folder.fails("train --text text.txt --model plsa -o m.s2v", 1, "no log");
    folder.fails("train ids.csv --model plsa -o m.s2v --min-count 5", 1, "--min-count 5");
}

#[test]
fn settings_that_would_do_nothing_are_refused() {
    let shop = Folder::shop();
    let weights = ["0", "-1", "NaN", "1e38", "x"].map(|weight| format!("--grams click={weight}"));
    let others =
        ["--grams clicks", "--grams skip,skip", "--negative 0", "--share-negatives 0", "--negative 5 --hierarchical"];
    for flag in weights.iter().map(String::as_str).chain(others) {
        shop.fails(&format!("train log.csv -o m.s2v --model query2vec {flag}"), 2, flag.split(' ').next().unwrap());
    }
    for flag in ["--grams click", "--negative 5", "--share-negatives 2", "--hierarchical"] {
        shop.fails(&format!("train log.csv -o m.s2v --model cbow {flag}"), 2, "--model query2vec");
    }
    for flag in ["--learning-rate 0.1", "--subsample 0.01"] {
        shop.fails(&format!("train log.csv -o m.s2v --model plsa {flag}"), 2, flag.split(' ').next().unwrap());
    }
    shop.fails("train log.csv -o m.s2v --model query2vec --learning-rate 500", 1, "--learning-rate");
}

#[test]
fn query2vec_repeats_on_one_thread() {
    let [first, again, other] =
        [7, 7, 8].map(|seed| Folder::trained(&format!("--model query2vec --epochs 2 --seed {seed}")));
    assert!(first.read("m.s2v") == again.read("m.s2v"));
    assert_ne!(first.vector("embed m.s2v sofa"), other.vector("embed m.s2v sofa"));
}

#[test]
fn plsa_gives_terms_their_topics_on_any_number_of_threads() {
    let shop = Folder::trained("--model plsa --dim 40");
    shop.first_is("search m.s2v 'sleeping bag'", "C3|C4");
    shop.first_is("similar m.s2v couch", "settee|sofa|corner sofa");
    let topics = shop.vector("embed m.s2v kettle --kind term");
    assert!(topics.iter().all(|&share| share >= 0.0) && (topics.iter().sum::<f32>() - 1.0).abs() < 0.01, "{topics:?}");
    let losses: Vec<f64> = serde_json::from_value(shop.json("info m.s2v")["losses"].take()).unwrap();
    assert!(losses.len() > 10 && losses.is_sorted_by(|earlier, later| earlier >= later), "{losses:?}");
    shop.ok("train log.csv --catalog catalog.csv -o three.s2v --model plsa --dim 40 --threads 3");
    assert!(shop.read("three.s2v") == shop.read("m.s2v"));
}

#[test]
fn a_run_that_blows_up_is_refused_even_if_its_numbers_stay_finite() {
    let shop = Folder::shop();
    let line = "train log.csv --catalog catalog.csv -o m.s2v --model query2vec --threads 1 --epochs 1";
    shop.fails(&format!("{line} --learning-rate 0.28"), 1, "diverged");
    for barely_trained in ["", "--hierarchical", "--negative 20"] {
        shop.ok(&format!("{line} --learning-rate 0.000001 {barely_trained}"));
    }
}
