//! A comparison as one HTML page, which loads nothing and runs no script. `maud` escapes all text from the log.

mod charts;
mod tables;
mod verdict;

use maud::{DOCTYPE, Markup, PreEscaped};
use session2vec_format::Split;
use session2vec_pipeline::Survey;

pub use charts::grouped;
pub use tables::audit as audit_table;
pub use verdict::verdict;

use crate::Comparison;

/// The style sheet that every report starts from.
pub const STYLE: &str = include_str!("style.css");

const COLLECTIONS_SHOWN: usize = 12;

/// The whole report.
pub fn html(comparison: &Comparison) -> String {
    let log = &comparison.log;
    let part = match log.split {
        Split::Latest => "the latest fifth of its sessions",
        _ => "a random fifth of its queries (it has no usable times)",
    };
    let page = maud::html! { (DOCTYPE) html lang="en" {
        head {
            meta charset="utf-8";
            meta name="viewport" content="width=device-width, initial-scale=1";
            meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
            title { "Search ranking on your own log" }
            style { (PreEscaped(STYLE)) }
        }
        body {
            h1 { "Search ranking on your own log" }
            p.note {
                "The log has " (grouped(log.counts.searches)) " searches. We held out " (part) ", trained each model on "
                "the rest, and checked how high it ranks what people went on to choose."
            }
            @for (headline, text) in verdict(comparison) { div.verdict { h2 { (headline) } p { (text) } } }
            (results(comparison))
            (the_log(log))
            (the_models(comparison))
            footer { "Made by session2vec. A query is shown only if at least " (log.min_users) " people typed it, or it is a title." }
        }
    } };
    page.into_string()
}

fn results(comparison: &Comparison) -> Markup {
    maud::html! {
        @for (at, task) in comparison.tasks.iter().enumerate() { section {
            h2 { (task.name()) }
            p.note {
                "NDCG@10 with its 95% interval: 1 means that what people chose always came first. "
                @if at == 0 {
                    "Each query counts for as many searches as it had. Head queries make up half of the training "
                    "searches, tail queries the other half, and unseen ones are new. Clicks favour whatever the "
                    "site's own search already showed. "
                }
                @if task.unanswerable > 0 { "Queries left out because they led only to something that no ranker could know: " (grouped(task.unanswerable as u64)) "." }
            }
            (tables::scores(task))
            @if at == 0 { p.note {
                b { "joint" } " is session2vec's default model, which mixes vectors with word matching and clicks. "
                b { "BM25" } " is the word matching of most search engines, with stemming and typo tolerance. "
                b { "BM25 with boosts" } " adds the queries that led to each result, its popularity and the query's own "
                "clicks, with weights tuned on this log. The other models come from two research papers, and rank by "
                "vectors alone."
            } }
            (tables::examples(task))
        } }
        @for sheet in &comparison.judged { section { h2 { (sheet.title) } (tables::sheet(sheet.columns, &sheet.rows)) } }
    }
}

fn the_log(log: &Survey) -> Markup {
    let label =
        |words: usize| if words == log.query_lengths.len() { format!("{words} or more") } else { words.to_string() };
    let lengths: Vec<(String, u64)> =
        (1..).zip(log.query_lengths).map(|(words, searches)| (label(words), searches)).collect();
    maud::html! { section {
        h2 { "The log" }
        div.columns {
            div { h3 { "What was read" } (tables::audit(&log.counts)) }
            div { h3 { "Searches by number of words" } (charts::bars(&lengths, log.query_lengths.iter().sum())) }
            @if !log.collections.is_empty() { div {
                h3 { "The largest collections" }
                (charts::bars(&log.collections[..log.collections.len().min(COLLECTIONS_SHOWN)], log.collections.iter().map(|it| it.1).sum()))
            } }
        }
    } }
}

fn the_models(Comparison { log, map, twins, trained, skipped, .. }: &Comparison) -> Markup {
    let widen = |vector: &[f32]| vector.iter().map(|&value| f64::from(value)).collect();
    maud::html! {
        @if !map.is_empty() { section {
            h2 { "A map of the queries" }
            p.note {
                "The " (map.len()) " most frequent queries in the default model, laid out by t-SNE. Near points are alike; "
                "long distances mean little. "
                @if !log.groups.is_empty() { "Colours are " (if log.collections.is_empty() { "the document that each led to most." } else { "collections." }) }
            }
            (charts::map(map, &log.groups))
        } }
        @if let Some(twins) = twins { section {
            h2 { "“" (twins.text) "” as a term and as a query" }
            p.note { "s2v+ learns the two apart, joined only through session vectors. Their cosine is " (format!("{:.2}", twins.cosine)) ", where 1 is the same direction and 0 is unrelated." }
            (charts::lines(&[widen(&twins.term), widen(&twins.query)], 900.0, 160.0, "The two vectors, dimension by dimension"))
            (charts::legend(["term", "query"].into_iter()))
        } }
        section {
            h2 { "Training" }
            p.note { "Loss by epoch. Each model has its own loss, so the curves do not compare with one another." }
            div.losses { @for training in trained { figure {
                (charts::lines(std::slice::from_ref(&training.losses), 280.0, 90.0, "Loss by epoch"))
                figcaption {
                    b { (training.model) } (format!(", {:.1} s", training.seconds))
                    @if let Some((first, last)) = training.losses.first().zip(training.losses.last()) {
                        (format!(": {first:.2} to {last:.2} by epoch {}", training.losses.len()))
                    }
                }
            } } }
            @for (name, cause) in skipped { p.note { "Left out: " (name) ", because " (cause) "." } }
        }
    }
}
