//! The findings as one CSV table, whose first column says which list a row is of.

use std::path::Path;

use session2vec_data::Result;
use session2vec_export::{Cell, write_spreadsheet};
use strum::VariantArray;

use crate::{Action, Cause, Figures, Insights, Symptom};

pub(crate) const HEADER: [&str; 20] = [
    "list",
    "query",
    "spellings",
    "lost",
    "failed",
    "cause",
    "cure",
    "evidence",
    "start",
    "days",
    "searches",
    "no_results_share",
    "no_clicks_share",
    "retyped_share",
    "click_position",
    "cart_share",
    "purchase_share",
    "recent",
    "earlier",
    "expected",
];

/// A row whose cells are set by their columns' names.
struct Row([Cell; HEADER.len()]);

impl Row {
    fn of(list: &str) -> Self {
        Row(HEADER.map(|_| Cell::Text(String::new()))).text("list", list)
    }

    fn with(mut self, column: &str, cell: Cell) -> Self {
        self.0[HEADER.iter().position(|name| *name == column).expect("the header has every column")] = cell;
        self
    }

    fn text(self, column: &str, text: impl ToString) -> Self {
        self.with(column, Cell::Text(text.to_string()))
    }

    fn figure(self, column: &str, figure: impl ToString) -> Self {
        self.with(column, Cell::Figure(figure.to_string()))
    }

    fn queries(self, query: &str, others: &[String]) -> Self {
        self.text("query", query).text("spellings", others.join(" | "))
    }

    fn diagnosis(self, lost: u64, cause: Cause, evidence: &str, cures: &[Action]) -> Self {
        let cures = Vec::from_iter(cures.iter().map(Action::to_string)).join(" | ");
        self.figure("lost", lost).text("cause", cause).text("evidence", evidence).text("cure", cures)
    }

    fn figures(self, figures: &Figures) -> Self {
        let rounded = |value: Option<f64>| value.map(|value| format!("{value:.4}")).unwrap_or_default();
        self.figure("searches", figures.searches)
            .figure("no_results_share", rounded(figures.no_results_share))
            .figure("no_clicks_share", rounded(figures.no_clicks_share))
            .figure("retyped_share", rounded(figures.retyped_share))
            .figure("click_position", rounded(figures.click_position))
            .figure("cart_share", rounded(figures.cart_share))
            .figure("purchase_share", rounded(figures.purchase_share))
    }
}

pub(crate) fn write_csv(insights: &Insights, path: &Path) -> Result<()> {
    let mut rows = vec![Row::of("figures").figures(&insights.figures)];
    for cure in &insights.cures {
        let row = Row::of("cures").queries(&cure.queries[0], &cure.queries[1..]);
        rows.push(row.diagnosis(cure.lost, cure.cause, &cure.evidence, std::slice::from_ref(&cure.action)));
    }
    for symptom in Symptom::VARIANTS {
        for it in insights.problems(*symptom) {
            let row = Row::of(&symptom.to_string()).queries(&it.query, &it.spellings).figures(&it.figures);
            rows.push(row.figure("failed", it.failed).diagnosis(it.lost, it.cause, &it.evidence, &it.cures));
        }
    }
    for (list, trends) in [("rising", &insights.rising), ("falling", &insights.falling)] {
        for trend in trends {
            let row = Row::of(list).queries(&trend.query, &trend.spellings);
            rows.push(
                row.figure("recent", trend.recent).figure("earlier", trend.earlier).figure("expected", trend.expected),
            );
        }
    }
    for period in &insights.periods {
        rows.push(
            Row::of("periods").figure("start", &period.start).figure("days", period.days).figures(&period.figures),
        );
    }
    rows.extend(insights.limits.iter().map(|limit| Row::of("limits").text("evidence", limit)));
    write_spreadsheet(path, HEADER, &Vec::from_iter(rows.into_iter().map(|row| row.0)))
}
