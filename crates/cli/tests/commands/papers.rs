//! The session2vec paper's models.

use serde_json::Value;

use crate::harness::{Folder, assert_close, sum};

#[test]
fn s2v_plus_answers_within_and_across_kinds() {
    for threads in [1, 4] {
        let shop = Folder::shop();
        shop.ok(&format!("train log.csv --catalog catalog.csv -o m.s2v --model s2v+ --threads {threads}"));
        shop.first_is("search m.s2v 'sleeping bag'", "C3|C4");
        shop.first_is("search m.s2v 'a never seen SLEEPING bag'", "C3|C4");
        shop.first_is("similar m.s2v couch", "settee|sofa|corner sofa");
        shop.first_is("similar m.s2v sofa --to site", "Oakhollow");
        shop.first_is("similar m.s2v E1 --kind doc", "E2");
        shop.first_is("similar m.s2v couch --kind term", "settee|sofa|corner|corner sofa");
        let losses: Vec<f64> = serde_json::from_value(shop.json("info m.s2v")["losses"].take()).unwrap();
        assert!(losses[losses.len() - 1] < 0.7 * losses[0], "{losses:?}");
    }
}

#[test]
fn variant_c_sums_terms_and_b_adds_the_elements_own_vector() {
    let shop = Folder::trained("--model s2v+");
    let [a, b, c] =
        ["a", "b", "c"].map(|variant| shop.vector(&format!("embed m.s2v 'rain boots' --variant {variant}")));
    let [rain, boots] = ["rain", "boots"].map(|term| shop.vector(&format!("embed m.s2v {term} --kind term")));
    assert_close(&c, &sum(&rain, &boots));
    assert_close(&b, &sum(&a, &c));
    assert_eq!(shop.vector("embed m.s2v 'rain boots'"), c);
    assert_close(&shop.vector("embed m.s2v 'boots rain'"), &c);
    assert_eq!(shop.json("embed m.s2v 'boots rain' --variant a")["vector"], Value::Null);
    assert_eq!(
        shop.vector("embed m.s2v Woolmere --kind site"),
        shop.vector("embed m.s2v Woolmere --kind site --variant a")
    );
}

#[test]
fn a_sites_terms_are_its_home_pages_or_else_all_its_pages() {
    let folder = Folder::new();
    let rows = "tea,https://a.example/,alpha\ntea,https://a.example/x,beta\njam,https://b.example/y,gamma\njam,https://b.example/z,beta\n";
    folder.write("log.csv", format!("query,doc,title\n{}", rows.repeat(3)));
    folder.ok("train log.csv --model s2v+ -o m.s2v --min-users 1");
    let term = |term: &str| folder.vector(&format!("embed m.s2v {term} --kind term"));
    let site = |site: &str| folder.vector(&format!("embed m.s2v {site} --kind site --variant c"));
    assert_close(&site("a.example"), &term("alpha"));
    assert_close(&sum(&site("b.example"), &site("https://b.example/y")), &sum(&term("gamma"), &term("beta")));
}

#[test]
fn s2v_knows_elements_and_no_terms() {
    let shop = Folder::trained("--model s2v");
    shop.first_is("similar m.s2v couch", "settee|sofa|corner sofa");
    assert!(shop.keys("similar m.s2v 'couch couch'").is_empty());
    shop.fails("similar m.s2v couch --kind term", 1, "no term vectors");
    shop.fails("similar m.s2v couch --variant c", 2, "no variant c");
    // Nobody clicked it, so it has no vector, rather than a random one.
    assert_eq!(shop.json("embed m.s2v A11 --kind doc")["vector"], Value::Null);
}

#[test]
fn one_thread_and_a_seed_repeat_exactly() {
    for model in ["s2v", "s2v+", "cbow"] {
        let train = |seed: u32| Folder::trained(&format!("--model {model} --epochs 2 --seed {seed}"));
        let [first, again, other] = [7, 7, 8].map(train);
        assert!(first.read("m.s2v") == again.read("m.s2v"), "{model}");
        assert_ne!(first.vector("embed m.s2v sofa"), other.vector("embed m.s2v sofa"), "{model}");
    }
}

#[test]
fn the_mean_loss_agrees_across_thread_counts() {
    let shop = Folder::shop();
    let [one, three] = [1, 3].map(|threads| {
        shop.ok(&format!("train log.csv -o m.s2v --model s2v --session-cosine off --epochs 10 --threads {threads}"));
        shop.json("info m.s2v")["losses"][0].as_f64().unwrap()
    });
    assert!((three / one - 1.0).abs() < 0.3, "{one} and {three}");
}

/// Sentences on two topics that share no word, with one fixed phrase.
fn two_topics() -> String {
    let topics = ["tea green black cup pot leaf brew mug", "bike wheel tyre chain pedal saddle gear brake"];
    let mut rng = fastrand::Rng::with_seed(1);
    let sentence = |number: usize| {
        let topic: Vec<&str> = topics[number % 2].split(' ').collect();
        let words: Vec<&str> = (0..6).map(|_| topic[rng.usize(..topic.len())]).collect();
        format!("{} {}\n", words.join(" "), if number.is_multiple_of(50) { "new york times" } else { "" })
    };
    (0..1000).map(sentence).collect()
}

#[test]
fn cbow_learns_words_and_phrases_from_text_alone() {
    let folder = Folder::new();
    folder.write("text.txt", two_topics());
    folder.write("phrases.txt", "Green Tea\n");
    folder.ok("train --text text.txt --phrases phrases.txt --model cbow --subsample 0 -o m.s2v");
    folder.first_is("similar m.s2v wheel --kind term", "bike|tyre|chain|pedal|saddle|gear|brake");
    let terms = folder.keys("similar m.s2v tea --kind term -k 100");
    assert!(terms.contains(&"new york times".into()) && terms.contains(&"green tea".into()), "{terms:?}");
    assert!(!terms.contains(&"tea green".into()));
    let term = |term: &str| folder.vector(&format!("embed m.s2v '{term}' --kind term"));
    assert_close(
        &folder.vector("embed m.s2v 'green tea'"),
        &sum(&sum(&term("green"), &term("tea")), &term("green tea")),
    );
}

#[test]
fn sessions_end_after_fifteen_minutes_or_a_change_of_topic() {
    let folder = Folder::new();
    folder.write("text.txt", two_topics());
    let times = ["10:00", "10:15", "10:16", "10:17", "10:18", "10:34"];
    let queries = ["green tea", "tea pot", "bike chain", "zzqx", "black tea", "tea cup"];
    let rows: String =
        times.iter().zip(queries).map(|(time, query)| format!("2026-03-01 {time}:00,7,{query}\n")).collect();
    folder.write("log.csv", format!("time,user,query\n{rows}2026-03-01 11:00:00,8,mug\n"));
    folder.write("own.csv", format!("time,session,query\n{rows}2026-03-01 11:00:00,8,mug\n"));
    let lengths = |flags: &str| {
        let length = |line| serde_json::from_str::<Value>(line).unwrap()["searches"].as_array().unwrap().len();
        let mut lengths: Vec<usize> =
            folder.ok(&format!("sessions log.csv --json {flags}")).0.lines().map(length).collect();
        lengths.sort_unstable();
        lengths
    };
    assert_eq!(lengths(""), [1, 1, 5]);
    // The unknown word does not cut, so "bike chain" stays with "black tea".
    assert_eq!(lengths("--session-cosine 0.5 --text text.txt"), [1, 1, 2, 3]);

    let sessions = |flags: &str| {
        folder.ok(&format!("train --model s2v --text text.txt -o m.s2v {flags}"));
        folder.json("info m.s2v")["sessions"].as_u64().unwrap()
    };
    assert_eq!(
        ["log.csv", "log.csv --session-cosine off", "own.csv", "own.csv --session-cosine 0.5"].map(sessions),
        [4, 3, 2, 3]
    );
}

#[test]
fn chinese_is_cut_into_words() {
    let folder = Folder::new();
    folder.write(
        "log.csv",
        format!("query,doc,title\n{}", "北京天气,w,北京今天的天气\n上海大学,u,上海的大学排名\n".repeat(20)),
    );
    folder.ok("train log.csv --model s2v+ -o m.s2v --min-users 1");
    assert!(folder.keys("similar m.s2v 北京 --kind term -k 50").contains(&"天气".into()));
    folder.first_is("search m.s2v 大学在上海", "u");
}
