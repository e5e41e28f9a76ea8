//! The findings as one HTML page, which loads nothing and runs no script. `maud` escapes all text from the log.

mod charts;
mod lists;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use session2vec_reports::{STYLE, audit_table};

use crate::periods::date;
use crate::{Insights, Symptom};

pub(crate) const TITLE: &str = "What to fix in your search";

/// One part of the page, which the table of contents leads to.
struct Section {
    id: String,
    heading: &'static str,
    body: Markup,
}

/// The whole report.
pub(crate) fn html(insights: &Insights) -> String {
    let sections = sections(insights);
    let page = html! { (DOCTYPE) html lang="en" {
        head {
            meta charset="utf-8";
            meta name="viewport" content="width=device-width, initial-scale=1";
            meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
            title { (TITLE) }
            style { (PreEscaped(STYLE)) (PreEscaped(include_str!("style.css"))) }
        }
        body {
            header {
                h1 { (TITLE) }
                @if let Some((first, last)) = insights.periods.first().zip(insights.periods.last()) {
                    p.note { "Searches from " (first.start) " to " (date(last.day + last.days - 1)) ", in UTC." }
                }
                dl.tiles { @for (name, value) in insights.figures.labelled() { div {
                    dt { (name) }
                    @if let Some(value) = value { dd { (value) } } @else { dd.untold { "not in the log" } }
                } } }
                nav aria-label="Contents" { ul { @for section in &sections {
                    li { a href={ "#" (section.id) } { (section.heading) } }
                } } }
            }
            main { @for Section { id, heading, body } in &sections {
                section aria-labelledby=(id) { h2 id=(id) { (heading) } (body) }
            } }
            footer { "Made by session2vec. A query is shown only if at least " (insights.min_users) " of the site's visitors typed it." }
        }
    } };
    page.into_string()
}

fn sections(insights: &Insights) -> Vec<Section> {
    let section = |id: &str, heading, body| Section { id: id.into(), heading, body };
    let mut sections = vec![section("cures", "What to do first", lists::cures(insights))];
    if insights.periods.len() > 1 {
        sections.push(section("periods", "Over time", charts::over_time(&insights.periods)));
    }
    for (&symptom, &coverage) in &insights.coverage {
        let body = lists::problems(symptom, insights.problems(symptom), coverage);
        sections.push(section(&Symptom::to_string(&symptom), symptom.heading(), body));
    }
    if let Some(windows) = &insights.windows {
        sections.push(section("trends", "Rising and falling", lists::trends(insights, windows)));
    }
    if !insights.limits.is_empty() {
        let body = html! { ul { @for limit in &insights.limits { li { (limit) } } } };
        sections.push(section("limits", "What this log cannot tell", body));
    }
    sections.push(section("counts", "What was read", audit_table(&insights.counts)));
    sections
}
