//! A model is whole, or it is refused.

use serde_json::Value;

use crate::harness::Folder;

#[test]
fn an_altered_model_is_refused_or_gives_the_same_answer() {
    let shop = Folder::trained("--epochs 1 --dim 8");
    let model = shop.read("m.s2v");
    let answer = shop.ok("search m.s2v sofa --json").0;
    let mut rng = fastrand::Rng::with_seed(1);
    let edges = [0, 12, 15, 20, model.len() - 20, model.len() - 9, model.len() - 1];
    for at in (0..40).map(|_| rng.usize(..model.len())).chain(edges) {
        let mut altered = model.clone();
        altered[at] ^= 1;
        shop.write("bad.s2v", altered);
        shop.fails("info bad.s2v --verify", 1, "bad.s2v");
        let output = shop.run("search bad.s2v sofa --json", "");
        assert!(output.status.code() == Some(1) || output.stdout == answer.as_bytes(), "byte {at}");
    }
    for length in [0, 5, 16, 40, model.len() / 2, model.len() - 1] {
        shop.write("bad.s2v", &model[..length]);
        shop.fails("search bad.s2v sofa", 1, "bad.s2v");
    }
    shop.ok("info m.s2v --verify");
}

#[test]
fn other_files_are_named_for_what_they_are() {
    let shop = Folder::trained("--epochs 1 --dim 8");
    let mut newer = shop.read("m.s2v");
    newer[12] = 99;
    shop.write("newer.s2v", newer);
    shop.fails("info newer.s2v", 1, "upgrade session2vec");
    shop.fails("info log.csv", 1, "not a session2vec model");
    shop.fails("info missing.s2v", 1, "cannot read missing.s2v");
    shop.fails("info .", 1, "directory");
}

#[test]
fn a_run_that_diverges_leaves_the_old_model_and_no_litter() {
    let shop = Folder::trained("--epochs 1 --dim 8");
    let old = shop.read("m.s2v");
    for model in ["s2v", "s2v+", "cbow"] {
        let line =
            format!("train log.csv --catalog catalog.csv -o m.s2v --model {model} --learning-rate 500 --subsample 0");
        shop.fails(&line, 1, "--learning-rate");
        assert!(shop.read("m.s2v") == old);
    }
    assert_eq!(shop.names(), ["catalog.csv", "log.csv", "m.s2v", "m.s2v.history"]);
}

#[test]
fn training_overwrites_nothing_but_a_model() {
    let shop = Folder::shop();
    let log = shop.read("log.csv");
    shop.fails("train log.csv -o log.csv", 2, "is not a model");
    shop.fails("train log.csv -o nowhere/m.s2v", 1, "cannot write nowhere/m.s2v");
    assert!(shop.read("log.csv") == log);
}

#[test]
fn a_huge_rate_gives_a_finite_model_or_names_the_setting() {
    let shop = Folder::trained("--epochs 1 --dim 8");
    for flags in ["", "--model query2vec", "--model query2vec --hierarchical", "--model s2v+"] {
        for rate in [50, 1000] {
            let old = shop.read("m.s2v");
            let line = format!(
                "train log.csv --catalog catalog.csv -o m.s2v --dim 8 --epochs 2 --learning-rate {rate} {flags}"
            );
            let output = shop.run(&line, "");
            if output.status.success() {
                assert!(shop.vector("embed m.s2v sofa").iter().all(|value| value.is_finite()), "{line}");
            } else {
                assert!(String::from_utf8_lossy(&output.stderr).contains("lower --learning-rate"), "{line}");
                assert!(output.status.code() == Some(1) && shop.read("m.s2v") == old, "{line}");
            }
        }
    }
}

/// Saves `m.s2v` as `later.s2v`, with a new section and with `change` made to the JSON section `name`.
fn write_later(shop: &Folder, name: &str, change: impl FnOnce(&mut Value)) {
    let path = shop.path("later.s2v");
    let model = session2vec_search::Space::open(&shop.path("m.s2v")).unwrap();
    let mut value: Value = model.file().json(name).unwrap();
    change(&mut value);
    let file = std::fs::File::create(&path).unwrap();
    let mut later = session2vec_format::FileWriter::new(&file, &path).unwrap();
    for other in shop.sections("m.s2v").keys().filter(|&other| other != name) {
        later.array(other, model.file().array::<u8>(other).unwrap()).unwrap();
    }
    later.json(name, &value).unwrap();
    later.array("brand.keys", &[1_u8, 2, 3]).unwrap();
    later.finish().unwrap();
}

#[test]
fn what_a_later_version_adds_is_passed_over_unless_answers_need_it() {
    let shop = Folder::trained("--epochs 1 --dim 8");
    write_later(&shop, "info", |info| {
        info["colour"] = "teal".into();
        info["items"]["brand"] = 3.into();
    });
    assert_eq!(shop.json("search later.s2v sofa"), shop.json("search m.s2v sofa"));

    type Change = fn(&mut Value);
    let needed: [(&str, Change); 3] = [
        ("requires", |requires| *requires = ["filters"].into()),
        ("info", |info| info["model"] = "forest".into()),
        ("rankers.prior", |weights| weights["freshness"] = 0.5.into()),
    ];
    for (name, change) in needed {
        write_later(&shop, name, change);
        shop.fails("search later.s2v sofa", 1, "newer");
    }
}

#[test]
fn an_answer_follows_the_weights_in_the_file() {
    let shop = Folder::trained("--epochs 1 --dim 8");
    write_later(&shop, "rankers", |rankers| {
        let double = |weight: &mut Value| *weight = (2.0 * weight.as_f64().unwrap()).into();
        rankers["doc"].as_object_mut().unwrap().values_mut().filter(|value| value.is_number()).for_each(double);
        let nodes =
            rankers["doc"]["trees"].as_array_mut().unwrap().iter_mut().flat_map(|tree| tree.as_array_mut().unwrap());
        nodes.for_each(|node| double(&mut node["step"]));
    });
    let [score, doubled] = ["m", "later"]
        .map(|model| shop.json(&format!("search {model}.s2v sofa"))["results"][0]["score"].as_f64().unwrap());
    assert!((doubled / score - 2.0).abs() < 1e-4, "{score} {doubled}");
}

#[test]
fn by_itself_bm25_prefers_the_shorter_title_and_trend_the_rising_product() {
    let shop = Folder::new();
    shop.write("catalog.csv", "doc,title\nA,tent with a porch and two rooms\nB,dome tent\nC,family tent for camping\n");
    let row = |n: u32| format!("{},u{n},shelter,{}\n", 1_772_323_201 + 7200 * n, if n < 80 { "A" } else { "C" });
    shop.write("log.csv", format!("time,user,query,doc\n{}", String::from_iter((0..100).map(row))));
    shop.ok("train log.csv --catalog catalog.csv -o m.s2v --dim 8 --epochs 1");
    for (feature, expected) in [("bm25", ["B", "C", "A"]), ("trend", ["C", "B", "A"]), ("popularity", ["A", "C", "B"])]
    {
        write_later(&shop, "rankers", |rankers| rankers["doc"] = serde_json::json!({feature: 1}));
        assert_eq!(shop.keys("search later.s2v tent"), expected, "{feature}");
    }
}

const RELEASED_FORMATS: [u32; 2] = [1, 2];

/// Each folder has models that a format's first release saved, and what they answered then. It is never rewritten.
#[test]
fn the_models_of_every_format_open_whole_and_answer_as_they_did() {
    let fixtures = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats");
    for version in RELEASED_FORMATS {
        let folder = Folder::new();
        for file in fixtures.join(version.to_string()).read_dir().unwrap().map(Result::unwrap) {
            std::fs::copy(file.path(), folder.path(file.file_name().to_str().unwrap())).unwrap();
        }
        for line in String::from_utf8(folder.read("answers.jsonl")).unwrap().lines() {
            let (command, then): (String, Value) = serde_json::from_str(line).unwrap();
            assert_kept(&folder.json(&command), &then, &command);
        }
        assert_eq!(folder.json("correct joint.s2v shellter")["corrected"], "shelter");
        assert!(!folder.keys("related joint.s2v tennt").contains(&"tent".into()));
        assert_eq!(folder.json("update joint.s2v log.csv -o next.s2v")["repeated_files"], 1);
        folder.write("day.csv", "user,query,doc\na,settee,S1\nb,settee,S1\nc,settee,S1\n");
        assert!(folder.json("update joint.s2v day.csv -o next.s2v")["drift"]["doc"]["mean"].as_f64() > Some(0.9));
        folder.first_is("search next.s2v settee", "S1");
        assert_eq!(folder.json("info next.s2v")["language"], folder.json("info joint.s2v")["language"]);
    }
}

/// Later versions may add fields, and other processors round differently.
fn assert_kept(now: &Value, then: &Value, command: &str) {
    match (now, then) {
        (_, Value::Object(then)) => then.iter().for_each(|(name, then)| assert_kept(&now[name], then, command)),
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            now.iter().zip(then).for_each(|(now, then)| assert_kept(now, then, command));
        }
        (Value::Number(now), Value::Number(then)) => {
            assert!((now.as_f64().unwrap() - then.as_f64().unwrap()).abs() < 1e-3, "{command}: {now} was {then}");
        }
        _ => assert_eq!(now, then, "{command}"),
    }
}
