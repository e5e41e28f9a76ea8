//! Nothing that is held out reaches a model.

use strum::VariantNames;

use super::*;

fn study(log: &str) -> Study {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, log).unwrap();
    Study::read(&Inputs { logs: vec![file.path().into()], ..Inputs::default() }, &Settings::default(), &|_| Ok(()))
        .unwrap()
}

/// If anything held out reached training, vocabulary or tuning, changing it would change the models' bytes.
#[test]
fn no_model_depends_on_what_is_held_out() {
    let log = |late: &str| {
        let row = |n: usize| {
            let word = if n < 1600 { "early" } else { late };
            let time = 1_772_323_200 + 3600 * n;
            let item = n * 7 % 211;
            format!(
                "{time},u{n},{word} thing,,\n{},u{n},{word} item {item},{word}{item},{word} title {}\n",
                time + 60,
                item % 9
            )
        };
        format!("time,user,query,doc,title\n{}", (0..2000).map(row).collect::<String>())
    };
    let [one, other] = ["early", "secret"].map(|late| study(&log(late)));
    assert_eq!((one.cases(Kind::Doc).0.len(), other.cases(Kind::Doc).1), (211, 211));
    for name in session2vec_data::ModelKind::VARIANTS {
        let settings = Settings { model: name.parse().unwrap(), dim: Some(8), threads: Some(1), ..Settings::default() };
        let [one, other] = [&one, &other].map(|study| study.train(&settings, &|_| Ok(())).unwrap());
        assert!(one.as_bytes() == other.as_bytes(), "{name}");
        assert_eq!(one.info().held_back.is_empty(), *name != "joint");
    }
}

#[test]
fn without_times_no_held_out_query_is_trained_on() {
    let rows: String = (0..900).map(|n| format!("s{},q{},d{}\n", n / 2, n * 7 % 100, n % 10)).collect();
    let study = study(&format!("session,query,doc\n{rows}"));
    let unseen = study.cases(Kind::Doc).0.into_iter().filter(|case| case.training_searches == 0).count();
    assert!(study.split == Split::Queries && unseen >= 10, "{unseen}");
    assert_eq!(study.training.queries.len() + unseen, 100);
}
