//! A run that is stopped goes on from its checkpoint, and ends as an unbroken one does.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use session2vec::{Error, Event, ModelKind, Observer, Result, TrainOptions, UpdateOptions, train, update};

use crate::harness::Folder;

fn options(shop: &Folder, model: ModelKind, threads: usize) -> TrainOptions {
    let mut options = TrainOptions { logs: vec![shop.path("log.csv")], ..TrainOptions::default() };
    options.learning.catalog = Some(shop.path("catalog.csv"));
    options.training.model = model;
    options.training.dim = Some(16);
    options.training.epochs = Some(4);
    options.run.resources.threads = Some(threads);
    options.run.checkpoint_every = Some(Duration::ZERO);
    options
}

/// Runs `work`, and stops it soon after epoch `last` if that is given. Returns its notes and the epochs that it ended.
fn watched(last: Option<u32>, work: impl FnOnce(Observer<'_>) -> Result<()>) -> (String, Vec<u32>) {
    let seen = Mutex::new((String::new(), Vec::new()));
    let steps_after = AtomicU64::new(0);
    let result = work(&|event| {
        let (notes, epochs) = &mut *seen.lock().unwrap();
        match event {
            Event::Note(note) => notes.push_str(note),
            Event::Epoch { number, .. } => {
                epochs.push(number);
                // However slow the disk was, the next checkpoint falls due.
                std::thread::sleep(Duration::from_millis(if last.is_some() { 100 } else { 0 }));
            }
            Event::Advanced(_) if last.is_some() && epochs.last().copied() >= last => {
                return if steps_after.fetch_add(1, Ordering::Relaxed) > 0 { Err(Error::Stopped) } else { Ok(()) };
            }
            _ => {}
        }
        Ok(())
    });
    assert!(if last.is_some() { matches!(result, Err(Error::Stopped)) } else { result.is_ok() }, "{result:?}");
    seen.into_inner().unwrap()
}

fn run(shop: &Folder, options: &TrainOptions, output: &str, last: Option<u32>) -> (String, Vec<u32>) {
    watched(last, |observer| train(options, shop.path(output), observer).map(drop))
}

#[test]
fn every_model_ends_the_same_after_a_stop() {
    let shop = Folder::shop();
    for model in
        [ModelKind::Joint, ModelKind::S2v, ModelKind::S2vPlus, ModelKind::Query2Vec, ModelKind::Cbow, ModelKind::Plsa]
    {
        let mut unbroken = options(&shop, model, 1);
        unbroken.run.checkpoint_every = Some(Duration::MAX);
        run(&shop, &unbroken, "whole.s2v", None);
        run(&shop, &options(&shop, model, 1), "m.s2v", Some(2));
        assert!(shop.path("m.s2v.checkpoint").exists() && !shop.path("m.s2v").exists(), "{model}");
        let threads = if matches!(model, ModelKind::Joint | ModelKind::Plsa) { 2 } else { 1 };
        let (notes, _) = run(&shop, &options(&shop, model, threads), "m.s2v", None);
        assert!(notes.contains("Going on from"), "{model}: {notes}");
        assert!(shop.read("m.s2v") == shop.read("whole.s2v"), "{model}");
        std::fs::remove_file(shop.path("m.s2v")).unwrap();
        let (histories, others): (Vec<_>, Vec<_>) =
            shop.names().into_iter().partition(|name| name.ends_with(".history"));
        assert_eq!(others, ["catalog.csv", "log.csv", "whole.s2v"]);
        assert_eq!(histories.len(), if model == ModelKind::Joint { 2 } else { 0 });
    }
}

#[test]
fn an_update_ends_the_same_after_a_stop() {
    let shop = Folder::shop();
    shop.ok("train --catalog catalog.csv -o old.s2v --dim 16 --epochs 4");
    let fold = |output: &str, last| {
        let TrainOptions { logs, learning, run, .. } = options(&shop, ModelKind::Joint, 2);
        let options = UpdateOptions { logs, catalog: learning.catalog, run, ..UpdateOptions::default() };
        watched(last, |observer| update(shop.path("old.s2v"), &options, shop.path(output), observer).map(drop))
    };
    fold("whole.s2v", None);
    fold("m.s2v", Some(2));
    assert!(fold("m.s2v", None).0.contains("Going on from"));
    assert!(shop.read("m.s2v") == shop.read("whole.s2v"));
}

#[test]
fn a_checkpoint_that_is_damaged_or_from_another_run_is_not_used() {
    let shop = Folder::shop();
    let options = options(&shop, ModelKind::Joint, 1);
    run(&shop, &options, "whole.s2v", None);
    run(&shop, &options, "m.s2v", Some(2));
    let checkpoint = shop.read("m.s2v.checkpoint");
    let afresh = |options: &TrainOptions, checkpoint: &[u8], cause: &str| {
        shop.write("m.s2v.checkpoint", checkpoint);
        let (notes, epochs) = run(&shop, options, "m.s2v", None);
        assert!(notes.contains(cause) && epochs == [1, 2, 3, 4], "{notes} {epochs:?}");
        shop.read("m.s2v") == shop.read("whole.s2v")
    };
    let mut altered = checkpoint.clone();
    altered[checkpoint.len() / 2] ^= 1;
    assert!(afresh(&options, &altered, "is damaged"));
    assert!(afresh(&options, &checkpoint[..checkpoint.len() - 9], "is damaged"));
    let mut reseeded = options.clone();
    reseeded.learning.seed = 2;
    assert!(!afresh(&reseeded, &checkpoint, "other input or settings"));
    assert!(afresh(&options, b"my notes", "is not a checkpoint"));
    assert_eq!(shop.read("m.s2v.checkpoint"), b"my notes");

    shop.write("log.csv", [shop.read("log.csv"), b"2026-03-02 10:00:00,u1,sofa,E1,,,click\n".to_vec()].concat());
    assert!(!afresh(&options, &checkpoint, "other input or settings"));
}
