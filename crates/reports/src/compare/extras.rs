//! The papers' tasks, for a comparison that is given judged files.

use serde::Serialize;
use session2vec_data::Result;
use session2vec_logs::Judged;
use session2vec_search::{Question, Ranking, Space};

use crate::{JudgedSet, Labelled, Questions, Run, Scorer};

/// Files that add tasks to a comparison. No model is trained on them.
#[derive(Debug, Default)]
pub struct Extras {
    /// Judged queries, documents or sites.
    pub judged: Vec<JudgedSet>,
    /// Queries with their collections.
    pub labels: Option<Labelled>,
    /// Analogies.
    pub questions: Option<Questions>,
}

/// The results of one such task.
#[derive(Clone, Debug, Serialize)]
pub struct Sheet {
    /// What the task is.
    pub title: &'static str,
    /// What the figures are.
    pub columns: &'static [&'static str],
    /// Each ranker's name and figures.
    pub rows: Vec<(String, Vec<Option<f64>>)>,
}

fn add_row(
    sheets: &mut Vec<Sheet>,
    title: &'static str,
    columns: &'static [&'static str],
    name: &str,
    figures: &[Option<f64>],
) {
    if sheets.iter().all(|sheet| sheet.title != title) {
        sheets.push(Sheet { title, columns, rows: Vec::new() });
    }
    sheets
        .iter_mut()
        .filter(|sheet| sheet.title == title)
        .for_each(|sheet| sheet.rows.push((name.into(), figures.to_vec())));
}

fn add_run(sheets: &mut Vec<Sheet>, set: &JudgedSet, name: &str, run: &Run) {
    let title = match set.judged {
        Judged::Queries => "Judged query similarity",
        Judged::Docs => "Judged ranking",
        Judged::Sites => "Judged site similarity",
    };
    add_row(sheets, title, &["NDCG@1", "NDCG@3", "NDCG@5"], name, &run.ndcg().figures());
}

impl Extras {
    /// Adds a row to each task that the model can do. `is_first` is false for its further variants.
    pub(crate) fn add_model(
        &self,
        sheets: &mut Vec<Sheet>,
        name: &str,
        space: &Space,
        question: &Question,
        is_first: bool,
    ) -> Result<()> {
        let Question { variant, vectors_only, .. } = *question;
        // Queries and sites are always compared by their vectors, so the mix has no row for them.
        for set in
            self.judged.iter().filter(|set| set.judged == Judged::Docs || space.ranking(question) != Ranking::Ranker)
        {
            if let Ok(run) = super::unless_unable(Run::of(set, Scorer::Model { space, variant, vectors_only }))? {
                add_run(sheets, set, name, &run);
            }
        }
        if let Some(labels) = self.labels.as_ref().filter(|_| !vectors_only)
            && let Ok(scores) = super::unless_unable(labels.score(space, variant, None))?
        {
            let figures = [Some(scores.all), scores.most_clicked, scores.rest].map(|part| Some(part?.accuracy));
            let figures = [&figures[..], &[Some(scores.all.chance)]].concat();
            add_row(
                sheets,
                "Collections (accuracy)",
                &["all", "most searched 20%", "the rest", "chance"],
                name,
                &figures,
            );
        }
        if let Some(questions) = self.questions.as_ref().filter(|_| is_first)
            && let Ok(scores) = super::unless_unable(questions.score(space))?
        {
            let coverage = scores.total.covered as f64 / scores.total.cases as f64;
            add_row(sheets, "Analogies", &["accuracy", "coverage"], name, &[scores.total.accuracy, Some(coverage)]);
        }
        Ok(())
    }

    pub(crate) fn add_bm25(&self, sheets: &mut Vec<Sheet>, space: &Space) -> Result<()> {
        for set in self.judged.iter().filter(|set| set.judged != Judged::Sites) {
            add_run(sheets, set, "BM25", &Run::of(set, Scorer::StemmedBm25(space))?);
            add_run(sheets, set, "the paper's BM25", &Run::of(set, Scorer::Bm25(space))?);
        }
        Ok(())
    }
}
