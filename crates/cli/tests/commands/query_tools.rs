//! `analogy`, `complete` and `classify`.

use serde_json::{Value, json};

use crate::harness::Folder;

const MODELS: [&str; 6] = ["joint", "s2v", "s2v+", "query2vec --epochs 20", "cbow", "plsa"];

#[test]
fn analogy_follows_an_offset_and_leaves_out_what_was_given() {
    let folder = Folder::new();
    let animals =
        [("cat", "kitten", "purrs"), ("dog", "puppy", "barks"), ("cow", "calf", "moos"), ("hen", "chick", "clucks")];
    let lines =
        animals.map(|(old, young, sound)| format!("grown {old}\n{old} {sound}\nbaby {young}\n{young} {sound}\n"));
    folder.write("text.txt", lines.concat().repeat(40));
    folder.ok("train --text text.txt --model query2vec -o m.s2v --threads 1");
    folder.first_is("analogy m.s2v cat kitten DOG", "puppy");
    folder.first_is("analogy m.s2v calf cow chick", "hen");
    let all = folder.keys("analogy m.s2v cat kitten dog -k 100");
    assert!(all.len() == 11 && !all.iter().any(|key| ["cat", "kitten", "dog"].contains(&key.as_str())), "{all:?}");

    let output = folder.run("analogy m.s2v --input - --json -k 1", "cat kitten cow\n\ncat\tkitten\tzzqx zzqy\n");
    let answers: Vec<Value> = serde_json::Deserializer::from_slice(&output.stdout).into_iter().flatten().collect();
    let firsts: Vec<&Value> = answers.iter().map(|answer| &answer["results"][0]["key"]).collect();
    assert_eq!(firsts, [&json!("calf"), &Value::Null, &Value::Null]);
    folder.write("two.txt", "cat kitten\n");
    folder.fails("analogy m.s2v --input two.txt", 1, "line 1");
    folder.fails("analogy m.s2v cat kitten", 2, "<C>");
}

#[test]
fn the_three_tools_work_on_every_model() {
    for model in MODELS {
        let shop = Folder::trained(&format!("--model {model}"));
        shop.first_is("analogy m.s2v tent tent 'frying pan' --kind query", "fry pan|cast iron pan|skillet");
        assert_eq!(shop.keys("analogy m.s2v tent backpack sofa -k 3").len(), 3, "{model}");

        // The default model counts a query's other spellings towards it.
        let second = if model == "joint" { "running shoes" } else { "running socks" };
        assert_eq!(shop.keys("complete m.s2v R -k 2"), ["rodent repeller", second], "{model}");
        shop.first_is("complete m.s2v r --after 'waterproof trousers'", "rain pants|rain jacket|rain boots");
        let socks = shop.keys("complete m.s2v r --after 'sports socks' -k 2");
        assert!(socks.contains(&"running socks".into()) && !socks.contains(&"rodent repeller".into()), "{model}");
        assert!(shop.keys("complete m.s2v zzqx").is_empty() && shop.keys("classify m.s2v zzqx").is_empty());

        shop.first_is("classify m.s2v 'wool hat'", "clothing");
        let ranked = shop.json("classify m.s2v tent -k 2");
        assert!(ranked["results"][0]["score"].as_f64() > Some(0.0) && ranked["results"][2].is_null(), "{model}");
        assert_eq!(ranked["results"][0]["kind"], "collection");
        shop.ok("info m.s2v --verify");
    }
}

#[test]
fn completions_follow_clicks_spaces_and_the_words_before() {
    let shop = Folder::trained("");
    shop.first_is("complete m.s2v r --after carpet", "rug");
    shop.first_is("complete m.s2v s --clicked C3", "sleeping bag");
    assert!(shop.keys("complete m.s2v iron").contains(&"ironing board".into()));
    assert!(shop.keys("complete m.s2v 'iron '").iter().all(|key| key.contains("iron ")));
    // Nobody typed these, so the last word is finished from the terms.
    shop.first_is("complete m.s2v 'merino swe'", "merino sweater");
    assert!(shop.keys("complete m.s2v 'zzqx swe'").is_empty());
    assert_eq!(shop.keys("complete m.s2v '' -k 2"), ["mouse trap", "rodent repeller"]);
}

#[test]
fn what_few_people_typed_is_neither_a_completion_nor_a_collection() {
    let folder = Folder::new();
    let rows = (0..4).map(|user| format!("u{user},green tea,drinks\nu{user},road bike,sport\n")).collect::<String>();
    folder.write("log.csv", format!("user,query,collection\n{rows}{}", "u0,green qzxwv,jkqqy\n".repeat(5)));
    for model in ["joint", "query2vec"] {
        folder.ok(&format!("train log.csv -o m.s2v --model {model}"));
        assert_eq!(folder.keys("complete m.s2v green"), ["green tea"]);
        assert!(folder.keys("complete m.s2v 'green qz'").is_empty());
        assert_eq!(folder.keys("classify m.s2v bike"), ["sport", "drinks"]);
        assert!(!folder.read("m.s2v").windows(4).any(|bytes| bytes == b"jkqq" || bytes == b"qzxw"));
        assert_eq!(folder.json("info m.s2v")["collections"]["left_out"], 1);
    }
}

#[test]
fn a_labels_file_replaces_the_catalogues_collections() {
    let shop = Folder::shop();
    shop.write("labels.csv", "query,label\nRain jacket,wet\nrain boots,wet\nsofa,dry\ncoffee table,dry\nzzqx,odd\n");
    let (_, said) = shop.ok("train log.csv --catalog catalog.csv --labels labels.csv -o m.s2v");
    assert!(said.contains("2 collections, learnt from 4 examples"), "{said}");
    assert_eq!(shop.keys("classify m.s2v raincoat"), ["wet", "dry"]);
    assert_eq!(shop.keys("classify m.s2v couch"), ["dry", "wet"]);

    let old = shop.read("m.s2v");
    shop.write("one.csv", "query,label\nsofa,dry\n");
    shop.fails("train log.csv --labels one.csv -o m.s2v --epochs 1", 1, "at least two collections");
    assert!(shop.read("m.s2v") == old);
    shop.ok("train log.csv -o m.s2v --epochs 1");
    shop.fails("classify m.s2v sofa", 1, "--labels");
}

#[test]
fn the_classifier_is_the_same_on_any_number_of_threads() {
    let shop = Folder::trained("--epochs 2");
    shop.ok("train log.csv --catalog catalog.csv -o three.s2v --epochs 2 --threads 3");
    assert!(shop.read("three.s2v") == shop.read("m.s2v"));
    shop.first_is("classify three.s2v sweater", "clothing");
}
