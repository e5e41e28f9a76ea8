//! `eval` and `info --dimensions`. The figures are checked against other tools in tests/test_reference.py.

use serde_json::json;

use crate::harness::Folder;

#[test]
fn ndcg_equals_a_case_worked_on_paper() {
    let shop = Folder::trained("");
    // "zzqx" has no vector, so it is last. The gains are 1, 0 and 3, and the list for "rug" has none.
    shop.write("judged.csv", "query,candidate,grade\nsofa,zzqx,3\nsofa,sofas,2\nsofa,tent,1\nrug,tent,1\n");
    let scores = shop.json("eval similarity m.s2v --judged judged.csv");
    let expected = (1.0 + 3.0 / 2.0) / (3.0 + 1.0 / 3_f64.log2());
    assert!((scores["ndcg@1"].as_f64().unwrap() - 1.0 / 3.0).abs() < 1e-9, "{scores}");
    assert!((scores["ndcg@3"].as_f64().unwrap() - expected).abs() < 1e-9, "{scores}");
    assert_eq!([&scores["cases"], &scores["without_gain"], &scores["without_vector"]], [1, 1, 1]);
}

#[test]
fn ranking_scores_held_documents_as_search_does_and_others_by_their_titles() {
    let shop = Folder::trained("");
    shop.write("held.csv", "query,doc,grade\nwellies,B5,1\nwellies,B6,0\nwellies,F7,0\n");
    shop.ok("eval ranking m.s2v --judged held.csv --run run.txt");
    let best = shop.json("search m.s2v wellies")["results"][0]["score"].as_f64().unwrap() as f32;
    assert!(shop.read("run.txt").starts_with(format!("1 Q0 B5 1 {best} ").as_bytes()));
    assert_eq!(shop.read("run.txt.topics"), b"1\twellies\n");

    shop.write("new.csv", "query,doc,title,grade\nwellies,n1,Green rubber rain boots,1\nwellies,n2,Espresso cups,0\n");
    let scores = shop.json("eval ranking m.s2v --judged new.csv --bm25");
    assert_eq!([&scores["ndcg@1"], &scores["bm25"]["ndcg@1"]], [1.0, 0.0]);
    shop.fails("eval ranking m.s2v --judged new.csv --run log.csv", 2, "is not a TREC run");
}

#[test]
fn the_log_splits_lists_by_frequency() {
    let shop = Folder::trained("--model s2v+");
    let lists = [
        "sofa,couch",
        "tent,family tent",
        "rug,carpet",
        "kettle,electric kettle",
        "settee,corner sofa",
        "blue sofa,couch",
    ];
    let rows: String =
        lists.iter().map(|pair| format!("{pair},2\n{},torch,1\n", pair.split(',').next().unwrap())).collect();
    shop.write("judged.csv", format!("query,candidate,grade\n{rows}"));
    let scores = shop.json("eval similarity m.s2v --judged judged.csv --log log.csv --against-variant a");
    assert_eq!([&scores["observed"]["cases"], &scores["unobserved"]["cases"], &scores["against"]["cases"]], [5, 1, 6]);
    for row in scores["grid"].as_array().unwrap() {
        assert_eq!(row.as_array().unwrap().iter().filter_map(|cell| cell["cases"].as_u64()).sum::<u64>(), 1);
    }
    // "settee" is the rarest of the five, and its candidates are not the most frequent.
    assert_eq!(scores["grid"][4][0]["cases"], 0);
    assert!(shop.ok("eval similarity m.s2v --judged judged.csv --log log.csv").0.contains("unobserved"));

    shop.write("sites.csv", "site,candidate,grade\nFellwick,Fellwick,3\nFellwick,Voltlark,1\n");
    for variant in ["a", "c"] {
        assert_eq!(shop.json(&format!("eval sites m.s2v --judged sites.csv --variant {variant}"))["ndcg@1"], 1.0);
    }
}

#[test]
fn analogies_are_counted_by_section_with_their_coverage() {
    let shop = Folder::trained("--model s2v+");
    let answer = shop.keys("analogy m.s2v sofa couch tent").remove(0);
    let questions =
        format!(": one\nSofa\tcouch\ttent\t{answer}\nsofa couch tent sofa\n\n# two\nsofa couch tent zzqx\n");
    shop.write("questions.txt", questions);
    let scores = shop.json("eval analogy m.s2v --questions questions.txt");
    assert_eq!([&scores["accuracy"], &scores["covered"], &scores["cases"]], [0.5, 2.0, 3.0]);
    assert_eq!(scores["sections"][1], json!({"name": "two", "accuracy": null, "right": 0, "covered": 0, "cases": 1}));
}

#[test]
fn files_that_cannot_be_scored_are_refused_with_the_cause() {
    let shop = Folder::trained("--epochs 1");
    shop.write("topics.txt", "7\tsofa\n");
    for (contents, command, cause) in [
        ("query,candidate,grade\na,b,1\na,c,1\n", "similarity m.s2v --judged f", "above the lowest grade"),
        ("query,candidate,grade\na,b,1\na,c,5000\n", "similarity m.s2v --judged f", "limit"),
        ("7 0 E1 1\n7 0 E2\n", "ranking m.s2v --topics topics.txt --judged f", "line 2: qrels have four fields"),
        ("8 0 E1 1\n", "ranking m.s2v --topics topics.txt --judged f", "is not in topics.txt"),
        ("a b c\n", "analogy m.s2v --questions f", "line 1"),
        ("query,label\na,x\nb,y\n", "collections m.s2v --labels f", "five folds"),
    ] {
        shop.write("f", contents);
        shop.fails(&format!("eval {command}"), 1, cause);
    }
}

#[test]
fn salient_items_have_the_largest_values_in_their_dimension() {
    let shop = Folder::trained("--model s2v+ --dim 6");
    let dimensions = shop.json("info m.s2v --dimensions")["dimensions"].take();
    assert_eq!(dimensions.as_array().unwrap().len(), 6);
    let sites = [
        "Fellwick",
        "Puddlefoot",
        "Woolmere",
        "Stridewell",
        "Pinegrove",
        "Voltlark",
        "Hearthly",
        "Brewbright",
        "Oakhollow",
        "Tidyhaus",
    ];
    let value = |site: &str| shop.vector(&format!("embed m.s2v {site} --kind site"))[2];
    assert_eq!(dimensions[2]["site"][0], sites.into_iter().max_by(|a, b| value(a).total_cmp(&value(b))).unwrap());
    assert!(shop.ok("info m.s2v --dimensions").0.contains(dimensions[2]["query"][0].as_str().unwrap()));
}
