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

fn run_of(shop: &Folder) -> Vec<String> {
    let run = String::from_utf8(shop.read("run.txt")).unwrap();
    run.lines().map(|line| line.split(' ').nth(2).unwrap().to_string()).collect()
}

#[test]
fn an_unknown_document_is_counted_and_the_others_are_still_ranked_as_search_does() {
    let shop = Folder::trained("");
    let found = shop.keys("search m.s2v wellies");
    let rows: String =
        found.iter().zip((0..10).rev()).map(|(doc, grade)| format!("wellies,{doc},,{grade}\n")).collect();
    assert_ne!(found, shop.keys("search m.s2v wellies --vectors-only"));
    for (unknown, not_found) in [("gone,", 1), ("new,Espresso cups", 0)] {
        shop.write("judged.csv", format!("query,doc,title,grade\n{rows}wellies,{unknown},0\n"));
        let scores = shop.json("eval ranking m.s2v --judged judged.csv --run run.txt");
        assert_eq!(run_of(&shop)[..5], found[..5]);
        assert_eq!([&scores["unknown"], &scores["without_vector"]], [1, not_found]);
    }

    // `search` could never give the good answer, so it earns nothing for coming second of two.
    shop.write("judged.csv", "query,doc,grade\nwellies,gone,1\nwellies,F7,0\n");
    assert_eq!(shop.json("eval ranking m.s2v --judged judged.csv")["ndcg@5"], 0.0);
    assert!(shop.ok("eval ranking m.s2v --judged judged.csv").1.contains("does not hold: 1."));

    // `search` puts first the document whose id is typed.
    shop.write("judged.csv", "query,doc,grade\nF7,F7,1\nF7,B5,0\n");
    assert_eq!(shop.json("eval ranking m.s2v --judged judged.csv")["ndcg@1"], 1.0);
}

#[test]
fn good_answers_alone_are_looked_for_among_all_that_the_model_holds() {
    for flags in ["", "--model s2v+"] {
        let shop = Folder::trained(flags);
        let found = shop.keys("search m.s2v wellies");
        // Third place is worth 1 / log₂ 4, and a document that the model lacks nothing.
        shop.write("table.csv", format!("query,doc,grade\nwellies,{},1\nsofa,gone,1\n", found[2]));
        shop.write("graded.csv", format!("query,doc,grade\nwellies,{},1\nsofa,gone,2\n", found[2]));
        shop.write("qrels.txt", format!("1 0 gone 2\n2 0 {} 1\n", found[2]));
        shop.write("topics.txt", "1\tsofa\n2\twellies\n");
        for judged in ["table.csv", "graded.csv --positives", "qrels.txt --topics topics.txt"] {
            let scores = shop.json(&format!("eval ranking m.s2v --judged {judged} --run run.txt"));
            assert_eq!([&scores["ndcg@1"], &scores["ndcg@3"]], [0.0, 0.25], "{judged}");
            assert_eq!([&scores["cases"], &scores["positives_only"], &scores["unknown"]], [2, 2, 1]);
            assert!(run_of(&shop).ends_with(&found));
        }
        assert!(shop.ok("eval ranking m.s2v --judged graded.csv").1.contains("give --positives"));

        // Beside lists that have bad answers, one that has none still gets no free mark.
        shop.write("mixed.csv", "query,doc,grade\nwellies,F7,1\nsofa,F7,0\n");
        assert_eq!(shop.json("eval ranking m.s2v --judged mixed.csv")["ndcg@1"], 0.0);

        let second = &shop.keys("similar m.s2v sofa --vectors-only")[1];
        shop.write("queries.csv", format!("query,candidate,grade\nsofa,{second},1\n"));
        let scores = shop.json("eval similarity m.s2v --judged queries.csv");
        assert_eq!([&scores["ndcg@1"], &scores["ndcg@3"]], [0.0, 1.0 / 3_f64.log2()]);
    }
}

#[test]
fn the_papers_bm25_matches_whole_words_and_the_other_matches_stems() {
    let folder = Folder::new();
    folder.write("catalog.csv", "doc,title\na,Rain jackets\nb,Wool hats\n");
    folder.write("log.csv", "query,doc\nrain,a\nwool,b\n");
    folder.ok("train log.csv --catalog catalog.csv -o m.s2v --min-users 1");
    for rows in ["jacket,a,1\njacket,b,0\n", "jacket,a,1\n"] {
        folder.write("judged.csv", format!("query,doc,grade\n{rows}"));
        let scores = folder.json("eval ranking m.s2v --judged judged.csv --bm25");
        assert_eq!([&scores["bm25"]["ndcg@1"], &scores["stemmed_bm25"]["ndcg@1"]], [0.0, 1.0]);
    }
}

#[test]
fn letter_case_makes_no_new_site_or_collection() {
    let shop = Folder::trained("");
    shop.write("sites.csv", "site,candidate,grade\nFellwick,Fellwick,3\nFELLWICK,Voltlark,1\nfellwick,VOLTLARK,1\n");
    let scores = shop.json("eval sites m.s2v --judged sites.csv --run run.txt");
    assert_eq!([&scores["cases"], &scores["without_gain"]], [1, 0]);
    assert_eq!(run_of(&shop), ["Fellwick", "Voltlark"]);

    shop.write("labels.csv", "query,label\nsofa,Home\ncouch,HOME\nrug,home\ntent,Été\ntorch,ÉTÉ\nstove,été\n");
    assert_eq!(shop.json("eval collections m.s2v --labels labels.csv")["chance"], 0.5);
    shop.ok("update m.s2v --labels labels.csv -o m.s2v");
    assert_eq!(shop.keys("classify m.s2v sofa"), ["Home", "Été"]);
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
        ("query,candidate,grade\na,b,0\na,c,0\n", "similarity m.s2v --judged f", "above the lowest grade"),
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
