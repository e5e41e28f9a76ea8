//! The page's lists of cures, problems and trends.

use maud::{Markup, html};
use session2vec_reports::grouped;

use crate::{Action, Coverage, Cure, Insights, Problem, Symptom, Trend, Windows};

/// The rows of a list that are shown before it is unfolded.
const UNFOLDED: usize = 10;
/// The most further queries that one row names.
const NAMED: usize = 5;

/// What `show` makes of the first `items`, and folded up of the rest. It is also given the number of its first.
fn folded<T>(items: &[T], what: &str, show: impl Fn(&[T], usize) -> Markup) -> Markup {
    let (first, rest) = items.split_at(items.len().min(UNFOLDED));
    html! {
        (show(first, 1))
        @if !rest.is_empty() { details { summary { (what) ": " (rest.len()) " more" } (show(rest, UNFOLDED + 1)) } }
    }
}

/// Each is isolated, so that right-to-left text does not reorder its neighbours.
fn named(queries: &[String]) -> Markup {
    html! {
        @for (at, query) in queries.iter().take(NAMED).enumerate() { @if at > 0 { ", " } bdi { (query) } }
        @if queries.len() > NAMED { " and " (queries.len() - NAMED) " more" }
    }
}

fn need(query: &str, spellings: &[String]) -> Markup {
    html! { th scope="row" { bdi { (query) } @if !spellings.is_empty() { p.detail { "also " (named(spellings)) } } } }
}

pub(super) fn cures(insights: &Insights) -> Markup {
    let unit = if insights.coverage.contains_key(&Symptom::Unmatched) { "at risk" } else { "lost" };
    let item = |cure: &Cure| {
        html! { li {
            p { b { (cure.action) } }
            p { span.cause { (cure.cause.label()) } " " (cure.evidence) }
            @if let Action::Synonym { rule, .. } = &cure.action { p.detail { "Rule: " code { (rule) } } }
            p.detail { "Searches " (unit) ": " (grouped(cure.lost)) ", for " (named(&cure.queries)) }
        } }
    };
    html! {
        @if insights.cures.is_empty() {
            p { "Nothing in this log points to a cure. The sections below say what it shows, and what it cannot tell." }
        } @else {
            p.note {
                "Likely cures, by the searches at stake. Run " code { "insights" } " with " code { "--review FILE" }
                " to add the synonyms to a review file, and with " code { "--add-rules FILE" } " to add the pins to a rules file."
            }
            (folded(&insights.cures, "Cures", |cures, start| html! { ol.cures start=(start) { @for cure in cures { (item(cure)) } } }))
        }
    }
}

pub(super) fn problems(symptom: Symptom, problems: &[Problem], coverage: Coverage) -> Markup {
    let table = |problems: &[Problem], _| {
        html! { table.queries.problems aria-label=(symptom.heading()) {
            thead { tr {
                th scope="col" { "Query" }
                th.number scope="col" { @if symptom == Symptom::Unmatched { "At risk" } @else { "Lost" } }
                th.why scope="col" { "Likely cause, and cure" }
            } }
            tbody { @for problem in problems { tr {
                (need(&problem.query, &problem.spellings))
                td.number {
                    (grouped(problem.lost))
                    @if coverage.failed.is_some() { p.detail { (grouped(problem.failed)) " of " (grouped(problem.figures.searches)) " failed" } }
                }
                td {
                    p { span.cause { (problem.cause.label()) } " " (problem.evidence) }
                    @for action in problem.cures.iter().take(NAMED) { p { b { (action) } } }
                    @if problem.cures.len() > NAMED { p.detail { "Further cures: " (problem.cures.len() - NAMED) } }
                }
            } } }
        } }
    };
    html! {
        p.note {
            (symptom.explanation())
            @if let Some((failed, withheld)) = coverage.failed.zip(coverage.withheld) {
                " Such searches in the log: " (grouped(failed)) ". In this list: " (grouped(coverage.listed))
                ". For queries that too few people typed: " (grouped(withheld)) "."
            }
        }
        @if problems.is_empty() { p { "No query that enough people typed stands out." } }
        @else { (folded(problems, symptom.heading(), table)) }
    }
}

pub(super) fn trends(insights: &Insights, Windows { recent, earlier }: &Windows) -> Markup {
    let list = |heading: &str, trends: &[Trend]| {
        let table = |trends: &[Trend], _| {
            html! { table.queries aria-label=(heading) {
                thead { tr { th scope="col" { "Query" } @for name in ["Recent", "Expected"] { th.number scope="col" { (name) } } } }
                tbody { @for trend in trends { tr {
                    (need(&trend.query, &trend.spellings))
                    @for count in [trend.recent, trend.expected] { td.number { (grouped(count)) } }
                } } }
            } }
        };
        html! { div {
            h3 { (heading) }
            @if trends.is_empty() { p { "No query, beyond what chance would give." } } @else { (folded(trends, heading, table)) }
        } }
    };
    html! {
        p.note {
            "Searches from " (recent[0]) " to " (recent[1]) ", beside what was expected from "
            (earlier[0]) " to " (earlier[1]) ", had each query kept its share or its searches a day. A person counts once a day."
        }
        div.panels { (list("Rising", &insights.rising)) (list("Falling", &insights.falling)) }
    }
}
