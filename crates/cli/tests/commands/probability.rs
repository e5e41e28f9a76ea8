//! Ranking by s2v's own probability of a document, given the query.

use crate::harness::Folder;

/// A command's results, each with its score.
fn scored(folder: &Folder, line: &str) -> Vec<(String, f64)> {
    let answer = folder.json(line);
    let hits = answer["results"].as_array().unwrap().iter();
    hits.map(|hit| (hit["key"].as_str().unwrap().into(), hit["score"].as_f64().unwrap())).collect()
}

#[test]
fn a_querys_own_vector_finds_what_it_led_to() {
    for (model, variant) in [("s2v", ""), ("s2v+", "--variant a")] {
        let shop = Folder::trained(&format!("--model {model}"));
        for (query, expected) in [("tent", "C1|C2"), ("sleeping bag", "C3|C4"), ("rain jacket", "A1|A2|A3")] {
            shop.first_is(&format!("search m.s2v '{query}' {variant}"), expected);
        }
        assert!(shop.keys(&format!("search m.s2v 'couch couch' {variant}")).is_empty());
        assert_eq!(shop.json("similar m.s2v couch --to doc --variant a"), shop.json("search m.s2v couch --variant a"));
    }
}

#[test]
fn the_walk_gives_the_order_and_scores_of_scoring_each_document() {
    let shop = Folder::trained("--model s2v");
    let all = scored(&shop, "search m.s2v tent -k 1000");
    assert!(all.len() > 40 && all.is_sorted_by(|a, b| a.1 >= b.1), "{all:?}");
    // The rest of the probability is that of queries and sites. Nobody clicked A11.
    let total: f64 = all.iter().map(|(_, score)| score.exp()).sum();
    assert!((0.05..1.0).contains(&total) && all.iter().all(|(key, _)| key != "A11"), "{total}");
    assert_eq!(scored(&shop, "search m.s2v tent -k 3 --offset 2"), all[2..5]);

    // With a large k, the documents that pass are scored one by one. With a small one, the tree is walked.
    let clothes: Vec<_> = all.iter().filter(|(key, _)| key.starts_with('A')).cloned().collect();
    let passed = scored(&shop, "search m.s2v tent --filter collection=clothing -k 1000");
    assert!(clothes.iter().all(|hit| passed.contains(hit)) && passed.len() < all.len() / 2);
    assert_eq!(scored(&shop, "search m.s2v tent --filter collection=clothing -k 1"), passed[..1]);
}

#[test]
fn the_session_raises_what_it_is_about_and_the_parts_add_up() {
    let shop = Folder::trained("--model s2v");
    let sofa = |flags: &str| {
        let answer = shop.json(&format!("search m.s2v tent -k 1000 --explain {flags}"));
        answer["results"].as_array().unwrap().iter().find(|hit| hit["key"] == "E1").unwrap().clone()
    };
    let alone = sofa("");
    for flags in ["--after couch", "--clicked E1"] {
        let hit = sofa(flags);
        let [vector, session] = ["vector", "session"].map(|part| hit["parts"][part].as_f64().unwrap());
        assert!(session > 1.0 && hit["parts"]["vector"] == alone["score"], "{hit}");
        assert!((vector + session - hit["score"].as_f64().unwrap()).abs() < 1e-4, "{hit}");
    }
}

#[test]
fn judged_lists_and_clauses_follow_the_probability_too() {
    let shop = Folder::trained("--model s2v");
    let all = scored(&shop, "search m.s2v couch -k 1000");
    let rows = all.iter().zip(0..).step_by(5).map(|((key, _), place)| format!("couch,{key},{}\n", 60 - place));
    shop.write("judged.csv", format!("query,doc,grade\n{}", String::from_iter(rows)));
    assert_eq!(shop.json("eval ranking m.s2v --judged judged.csv")["ndcg@5"], 1.0);
    assert_ne!(shop.json("eval ranking m.s2v --judged judged.csv --vectors-only")["ndcg@5"], 1.0);

    let clause = shop.ok("boost m.s2v couch --engine solr").0;
    assert!(clause.contains(&all[0].0) && !clause.contains(&all[all.len() - 1].0), "{clause}");
}

#[test]
fn the_tree_has_no_branch_to_a_withheld_document() {
    let folder = Folder::new();
    let shared = (0..30).map(|n| format!("u{n},tea,pot{}\n", n % 3));
    let private = (0..200).map(|n| format!("u{n},tea,order{n}\n"));
    folder.write("log.csv", format!("user,query,doc\n{}", String::from_iter(shared.chain(private))));
    let nodes = |flags: &str| {
        folder.ok(&format!("train log.csv -o m.s2v --model s2v {flags}"));
        let model = session2vec_search::Space::open(&folder.path("m.s2v")).unwrap();
        model.file().array::<[u32; 2]>(session2vec_format::section::TREE_CHILDREN).unwrap().len()
    };
    assert!(nodes("--min-users 1") > 200);
    assert!(nodes("") < 12);
    let mut found = folder.keys("search m.s2v tea -k 1000");
    found.sort();
    assert_eq!(found, ["pot0", "pot1", "pot2"]);
}

#[test]
fn a_model_without_the_tree_says_so_and_answers_all_else() {
    let folder = Folder::new();
    folder.write("old.s2v", include_bytes!("../formats/1/s2v+.s2v"));
    folder.fails("search old.s2v sofa --variant a", 1, "train it again");
    folder.first_is("search old.s2v sofa", "S1");
    assert!(!folder.keys("similar old.s2v sofa --variant a").is_empty());
}
