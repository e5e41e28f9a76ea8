//! The report's tables.

use maud::{Markup, html};
use session2vec_logs::Counts;

use super::charts::{grouped, legend};
use crate::SEGMENTS;
use crate::compare::task::{Row, Task};

const EXAMPLES: usize = 6;

/// A table that may be wider than the screen, where the keyboard can scroll it.
fn wide(name: &str, table: Markup) -> Markup {
    html! { div.wide tabindex="0" role="group" aria-label=(name) { (table) } }
}

/// Every ranker's scores, best first.
pub(super) fn scores(task: &Task) -> Markup {
    let mean = |row: &Row, at: usize| row.scores[at].map_or(0.0, |score| score.mean);
    let best = |at: usize| task.rows.iter().map(|row| mean(row, at)).fold(f64::MIN_POSITIVE, f64::max);
    let mut rows: Vec<&Row> = task.rows.iter().collect();
    rows.sort_by(|a, b| mean(b, 0).total_cmp(&mean(a, 0)));
    let segments =
        || task.rows[0].scores.iter().enumerate().filter_map(|(at, score)| Some((at, score.as_ref()?.cases)));
    let table = html! { table.figures.scores {
        thead { tr { th { "Ranker" } @for (at, cases) in segments() { th { (SEGMENTS[at]) small { (grouped(cases as u64)) " queries" } } } } }
        @for row in rows { tr.lead[row.name == task.rows[0].name] {
            th scope="row" { div.ranker {
                span { (row.name) @if row.is_baseline { " " em { "baseline" } } }
                div.track { div.bar.plain[row.is_baseline] style=(format!("width:{:.1}%", 100.0 * mean(row, 0))) {} }
            } }
            @for (at, _) in segments() { td.best[mean(row, at) == best(at)] {
                (row.scores[at].map_or("–".into(), |score| format!("{:.3}", score.mean)))
                @if let Some(margin) = row.scores[at].and_then(|score| score.margin) { span { (format!(" ±{margin:.3}")) } }
            } }
        } }
    } };
    html! { (legend([("c0", "a model"), ("plain", "a baseline")])) (wide(task.name(), table)) }
}

/// The queries on which the default model gains most, and loses most, against the best baseline.
pub(super) fn examples(task: &Task) -> Markup {
    let Some(baseline) = task.best(|row| row.is_baseline) else { return html! {} };
    let lead = |at: usize| task.rows[0].outcomes[at].0 - baseline.outcomes[at].0;
    let mut shown: Vec<usize> = (0..task.cases.len()).filter(|&at| task.cases[at].is_public).collect();
    shown.retain(|&at| task.rows[0].outcomes[at].1 != baseline.outcomes[at].1);
    // A move from nowhere to tenth place shows nothing.
    shown.retain(|&at| [&task.rows[0], baseline].iter().any(|row| row.outcomes[at].1.is_some_and(|place| place <= 3)));
    let place = |row: &Row, at: usize| row.outcomes[at].1.map_or("not in top 10".into(), |place| place.to_string());
    let mut table = |heading: &str, sign: f64| {
        let effect = |at: usize| sign * lead(at) * (task.cases[at].searches as f64).sqrt();
        shown.sort_by(|&a, &b| effect(b).total_cmp(&effect(a)));
        let is_higher = |at: usize| {
            task.rows[0].outcomes[at].1.unwrap_or(usize::MAX) < baseline.outcomes[at].1.unwrap_or(usize::MAX)
        };
        let chosen: Vec<usize> = shown
            .iter()
            .copied()
            .filter(|&at| effect(at) > 0.0 && is_higher(at) == (sign > 0.0))
            .take(EXAMPLES)
            .collect();
        html! {
            h3 { (heading) (baseline.name) }
            @if chosen.is_empty() { p.note { "None among the queries that enough people typed to be shown." } } @else {
                table.examples {
                    thead { tr { th { "Query" } th { "What people chose most" } th { "Place by the model" } th { "Place by the baseline" } } }
                    @for at in chosen { @let answer = &task.cases[at].answers[0]; tr {
                        th scope="row" { bdi { (task.cases[at].query) } }
                        td data-label="Chosen most" { bdi { (answer.title.as_ref().unwrap_or(&answer.key)) } }
                        td data-label="Model's place" { (place(&task.rows[0], at)) }
                        td data-label="Baseline's place" { (place(baseline, at)) }
                    } }
                }
            }
        }
    };
    html! { (table("Where the default model wins against ", 1.0)) (table("Where it loses to ", -1.0)) }
}

/// Figures under `columns`, a row for each name.
pub(super) fn sheet(title: &str, columns: &[&str], rows: &[(String, Vec<Option<f64>>)]) -> Markup {
    let table = html! { table.figures {
        thead { tr { th { "Ranker" } @for column in columns { th { (column) } } } }
        @for (name, figures) in rows { tr {
            th scope="row" { (name) }
            @for figure in figures { td { (figure.map_or("–".into(), |figure| format!("{figure:.3}"))) } }
        } }
    } };
    wide(title, table)
}

/// The audit's counts. Its examples are raw text, so they are never here.
pub fn audit(counts: &Counts) -> Markup {
    let share = |share: Option<f64>| share.map(|share| format!("{:.1}%", (1000.0 * share).floor() / 10.0));
    let shares = [
        ("Clicks joined to a query", counts.share_of_clicks_joined()),
        ("Clicked documents with a title", counts.share_of_docs_with_title()),
    ];
    let row = |name: &str, value: String| html! { tr { th scope="row" { (name) } td { (value) } } };
    html! { table.figures {
        (row("Rows read", grouped(counts.rows_read)))
        (row("Rows used", grouped(counts.rows_used)))
        @for (reason, rows) in &counts.dropped { (row(&format!("Dropped: {}", reason.describe()), grouped(*rows))) }
        (row("Sessions", grouped(counts.sessions)))
        (row("Searches", grouped(counts.searches)))
        @if counts.impressions > 0 { (row("Impressions", grouped(counts.impressions))) }
        (row("Clicks", grouped(counts.clicks)))
        @for (name, value) in shares { @if let Some(value) = share(value) { (row(name, value)) } }
    } }
}
