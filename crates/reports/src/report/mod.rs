//! A comparison as one HTML page, which loads nothing and runs no script. `maud` escapes all text from the log.

mod charts;
mod map;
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
            main {
                h1 { "Search ranking on your own log" }
                p.note {
                    "The log has " (grouped(log.counts.searches)) " searches. We held out " (part) ", trained each model on "
                    "the rest, and checked how high it ranks what people went on to choose."
                }
                @for (headline, text) in verdict(comparison) { div.verdict { h2 { (headline) } p { (text) } } }
                (results(comparison))
                (the_log(log))
                (the_models(comparison))
            }
            footer { "Made by session2vec. A query is shown only if at least " (log.min_users) " people typed it, or it is a title." }
        }
    } };
    page.into_string()
}

fn results(comparison: &Comparison) -> Markup {
    maud::html! {
        @for (at, task) in comparison.tasks.iter().enumerate() { section {
            h2 { (task.name()) }
            figure {
                figcaption {
                    "NDCG@10 with its 95% interval: 1 means that what people chose always came first. A bar is the score "
                    "on all queries, and the best of each column is bold. "
                    @if at == 0 {
                        "Each query counts for as many searches as it had. Head queries make up half of the training "
                        "searches, tail queries the other half, and unseen ones are new. Clicks favour whatever the "
                        "site's own search already showed. "
                    }
                    @if task.unanswerable > 0 { "Queries left out because they led only to something that no ranker could know: " (grouped(task.unanswerable as u64)) "." }
                }
                (tables::scores(task))
            }
            @if at == 0 { p.note {
                b { "joint" } " is session2vec's default model, which mixes vectors with word matching and clicks. "
                b { "BM25" } " is the word matching of most search engines, with stemming and typo tolerance. "
                b { "BM25 with boosts" } " adds the queries that led to each result, its popularity and the query's own "
                "clicks, with weights tuned on this log. The other models come from two research papers, and rank by "
                "vectors alone."
            } }
            (tables::examples(task))
        } }
        @for sheet in &comparison.judged { section { h2 { (sheet.title) } (tables::sheet(sheet.title, sheet.columns, &sheet.rows)) } }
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
            div { h3 { "Searches by number of words" } figure {
                figcaption { "How long people's queries are." }
                (charts::bars(&lengths, log.query_lengths.iter().sum(), "share of all searches"))
            } }
            @if !log.collections.is_empty() { div { h3 { "The largest collections" } figure {
                figcaption { "What people look for, by the searches, clicks or labels that name a collection." }
                (charts::bars(&log.collections[..log.collections.len().min(COLLECTIONS_SHOWN)], log.collections.iter().map(|it| it.1).sum(), "the collection's share of those"))
            } } }
        }
    } }
}

fn the_models(Comparison { log, map, twins, trained, skipped, .. }: &Comparison) -> Markup {
    let widen = |vector: &[f32]| vector.iter().map(|&value| f64::from(value)).collect::<Vec<_>>();
    maud::html! {
        @if !map.is_empty() { section {
            h2 { "A map of the queries" }
            figure {
                figcaption {
                    "Each dot is one of the " (map.len()) " most frequent queries in the default model. Dots that lie "
                    "together mean similar things, and long distances mean little (t-SNE). "
                    @if !log.groups.is_empty() { "Colours are " (if log.collections.is_empty() { "the document that each led to most." } else { "collections." }) }
                }
                (map::map(map, &log.groups))
            }
        } }
        @if let Some(twins) = twins { section {
            h2 { "“" bdi { (twins.text) } "” as a term and as a query" }
            figure {
                figcaption {
                    "Each line is a vector: one number for each dimension. s2v+ learns the two apart, joined only through "
                    "session vectors, so lines that rise and fall together show that it found one meaning for both. Their "
                    "cosine is " (format!("{:.2}", twins.cosine)) ", where 1 is the same direction and 0 is unrelated."
                }
                (charts::lines(&[("as a term", &widen(&twins.term)), ("as a query", &widen(&twins.query))], "dimension", "The two vectors, dimension by dimension"))
            }
        } }
        section {
            h2 { "Training" }
            p.note {
                "Loss by epoch. The loss is how wrong a model still is, and an epoch is one pass over the log, so a line "
                "should fall and level off. Each model has its own loss, so the curves do not compare with one another."
            }
            div.losses { @for training in trained { figure {
                figcaption {
                    b { (training.model) } (format!(", {:.1} s", training.seconds))
                    @if let Some((first, last)) = training.losses.first().zip(training.losses.last()) {
                        (format!(": {first:.2} to {last:.2} by epoch {}", training.losses.len()))
                    }
                }
                @if !training.losses.is_empty() { (charts::lines(&[("loss", &training.losses)], "epoch", &format!("The loss of {} by epoch", training.model))) }
            } } }
            @for (name, cause) in skipped { p.note { "Left out: " (name) ", because " (cause) "." } }
        }
    }
}
