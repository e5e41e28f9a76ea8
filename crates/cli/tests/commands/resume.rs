//! A run that is stopped goes on from its checkpoint, and ends as an unbroken one does.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use session2vec::{Error, Event, Inputs, ModelKind, Observer, Result, Settings, train, update};

use crate::harness::Folder;

fn inputs(shop: &Folder) -> Inputs {
    Inputs { logs: vec![shop.path("log.csv")], catalog: Some(shop.path("catalog.csv")), ..Inputs::default() }
}

fn settings(model: ModelKind, threads: usize) -> Settings {
    Settings {
        model,
        dim: Some(16),
        epochs: Some(4),
        threads: Some(threads),
        checkpoint_every: Duration::ZERO,
        ..Settings::default()
    }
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

fn run(shop: &Folder, settings: &Settings, output: &str, last: Option<u32>) -> (String, Vec<u32>) {
    watched(last, |observer| train(&inputs(shop), settings, &shop.path(output), observer).map(drop))
}

#[test]
fn every_model_ends_the_same_after_a_stop() {
    let shop = Folder::shop();
    for model in
        [ModelKind::Joint, ModelKind::S2v, ModelKind::S2vPlus, ModelKind::Query2Vec, ModelKind::Cbow, ModelKind::Plsa]
    {
        run(&shop, &Settings { checkpoint_every: Duration::MAX, ..settings(model, 1) }, "whole.s2v", None);
        run(&shop, &settings(model, 1), "m.s2v", Some(2));
        assert!(shop.path("m.s2v.checkpoint").exists() && !shop.path("m.s2v").exists(), "{model}");
        let threads = if matches!(model, ModelKind::Joint | ModelKind::Plsa) { 2 } else { 1 };
        let (notes, _) = run(&shop, &settings(model, threads), "m.s2v", None);
        assert!(notes.starts_with("Going on from"), "{model}: {notes}");
        assert!(shop.read("m.s2v") == shop.read("whole.s2v"), "{model}");
        std::fs::remove_file(shop.path("m.s2v")).unwrap();
        assert_eq!(shop.names(), ["catalog.csv", "log.csv", "whole.s2v"]);
    }
}

#[test]
fn an_update_ends_the_same_after_a_stop() {
    let shop = Folder::shop();
    shop.ok("train --catalog catalog.csv -o old.s2v --dim 16 --epochs 4");
    let fold = |output: &str, last| {
        let settings = settings(ModelKind::Joint, 2);
        watched(last, |observer| {
            update(&shop.path("old.s2v"), &inputs(&shop), &settings, &shop.path(output), observer).map(drop)
        })
    };
    fold("whole.s2v", None);
    fold("m.s2v", Some(2));
    assert!(fold("m.s2v", None).0.starts_with("Going on from"));
    assert!(shop.read("m.s2v") == shop.read("whole.s2v"));
}

#[test]
fn a_checkpoint_that_is_damaged_or_from_another_run_is_not_used() {
    let shop = Folder::shop();
    let settings = settings(ModelKind::Joint, 1);
    run(&shop, &settings, "whole.s2v", None);
    run(&shop, &settings, "m.s2v", Some(2));
    let checkpoint = shop.read("m.s2v.checkpoint");
    let afresh = |settings: &Settings, checkpoint: &[u8], cause: &str| {
        shop.write("m.s2v.checkpoint", checkpoint);
        let (notes, epochs) = run(&shop, settings, "m.s2v", None);
        assert!(notes.contains(cause) && epochs == [1, 2, 3, 4], "{notes} {epochs:?}");
        shop.read("m.s2v") == shop.read("whole.s2v")
    };
    let mut altered = checkpoint.clone();
    altered[checkpoint.len() / 2] ^= 1;
    assert!(afresh(&settings, &altered, "is damaged"));
    assert!(afresh(&settings, &checkpoint[..checkpoint.len() - 9], "is damaged"));
    assert!(!afresh(&Settings { seed: 2, ..settings.clone() }, &checkpoint, "other input or settings"));
    assert!(afresh(&settings, b"my notes", "is not a checkpoint"));
    assert_eq!(shop.read("m.s2v.checkpoint"), b"my notes");

    shop.write("log.csv", [shop.read("log.csv"), b"2026-03-02 10:00:00,u1,sofa,E1,,,click\n".to_vec()].concat());
    assert!(!afresh(&settings, &checkpoint, "other input or settings"));
}
