//! A model is whole, or it is refused.

use crate::harness::Folder;

#[test]
fn an_altered_model_is_refused_or_gives_the_same_answer() {
    let shop = Folder::trained("--epochs 1 --dim 8");
    let (model, answer) = (shop.read("m.s2v"), shop.ok("search m.s2v sofa --json").0);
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
    assert_eq!(shop.names(), ["catalog.csv", "log.csv", "m.s2v"]);
}

#[test]
fn training_overwrites_nothing_but_a_model() {
    let shop = Folder::shop();
    let log = shop.read("log.csv");
    shop.fails("train log.csv -o log.csv", 2, "is not a model");
    shop.fails("train log.csv -o nowhere/m.s2v", 1, "cannot write nowhere/m.s2v");
    assert!(shop.read("log.csv") == log);
}
