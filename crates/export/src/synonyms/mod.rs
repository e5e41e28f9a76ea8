//! A model's synonyms and a person's decisions about them, as a file for Solr, Elasticsearch and OpenSearch.

mod harm;
mod review;
mod solr;

use std::path::{Path, PathBuf};

use serde::Serialize;
use session2vec_data::{Error, Result};
use session2vec_search::{Relation, Ruled, Synonym};
use strum::Display;

use crate::analysis::spellings;
use crate::output::{check_output, real_path, write_file};
use harm::Titles;
pub use review::Review;
use solr::StopWords;

/// What shapes the synonym file, besides the model.
#[derive(Clone, Debug, Default)]
pub struct SynonymsOptions {
    /// A CSV file of decisions. It is created if need be, and new pairs are added to its end.
    pub review: Option<PathBuf>,
    /// The words that the search engine removes before it applies synonyms, one a line.
    pub stop_words: Option<PathBuf>,
}

/// What the review file says of a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Decision {
    /// It is written, whether or not the model finds it.
    Accept,
    /// It is never written.
    Reject,
}

/// A pair that the model found or that someone accepted.
#[derive(Clone, Debug, Serialize)]
pub struct Entry {
    /// Its evidence is all zero if the model did not find it.
    #[serde(flatten)]
    pub synonym: Synonym,
    /// What the review file says of it.
    pub decision: Option<Decision>,
    /// Its line in the synonym file, unless it was rejected or skipped.
    pub rule: Option<String>,
    /// Why it was skipped: it could fail the whole file or take results away, or a rule blocks it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skipped: Option<String>,
}

/// What [`write_synonyms`] did.
#[derive(Clone, Debug, Serialize)]
pub struct Synonyms {
    /// The [id](session2vec_search::Space::model_id) of the model.
    pub model: String,
    /// The pairs found, best supported first, and then the others that were accepted.
    pub results: Vec<Entry>,
    /// How many pairs were new to the review file.
    pub added_to_review: usize,
}

/// Writes to `path` the pairs that the model finds and nobody rejected, and those that somebody accepted.
pub fn write_synonyms(ruled: &Ruled<'_>, options: &SynonymsOptions, path: &Path) -> Result<Synonyms> {
    let space = ruled.space;
    check_output(path, "a synonym file that session2vec wrote", |start| start.starts_with(solr::MARK))?;
    if options.review.as_deref().is_some_and(|review| real_path(review) == real_path(path)) {
        return Err(Error::WrongCall("--review and --output name the same file; give two paths".into()));
    }
    let stop_words = StopWords::read(options.stop_words.as_deref())?;
    let found = space.synonyms()?;
    let titles = Titles::of(space)?;
    // Read after the slow part, so that what someone saves in the meantime is not lost.
    let review = options.review.as_deref().map(Review::open).transpose()?;
    let decided = match &review {
        Some(review) => review.decide(&found),
        None => found.iter().map(|synonym| (synonym.clone(), None)).collect(),
    };
    let entry = |(synonym, decision): (Synonym, Option<Decision>)| {
        let written =
            (decision != Some(Decision::Reject)).then(|| rule(&synonym, decision, ruled, &titles, &stop_words));
        let rule = written.clone().and_then(Result::ok);
        let skipped = written.and_then(Result::err);
        Entry { synonym, decision, rule, skipped }
    };
    let model = space.model_id();
    let results = decided.into_iter().map(entry).collect::<Vec<_>>();
    let added_to_review = review.map_or(Ok(0), |review| review.add(&found))?;
    write_file(path, |out| solr::write(out, &model, &results))?;
    Ok(Synonyms { model, results, added_to_review })
}

/// The line of a pair, or why it has none. A pair that someone accepted is not checked for harm.
fn rule(
    synonym: &Synonym,
    decision: Option<Decision>,
    ruled: &Ruled<'_>,
    titles: &Titles,
    stop_words: &StopWords,
) -> Result<String, String> {
    let pair = [&synonym.from, &synonym.to];
    if let Some(fault) = pair.into_iter().find_map(|text| stop_words.fault(text)) {
        return Err(format!("{fault}, which could fail the file"));
    }
    if let Some(block) = pair.into_iter().find_map(|text| ruled.block_of(text)) {
        return Err(format!("the rule on line {} blocks it", block.line));
    }
    let [from, to] = pair.map(|text| spellings(text, ruled.space.info().analyser, |word| titles.has_word(word)));
    let sides = [&from[..], &to].concat();
    let mut typed = if synonym.relation == Relation::Spelling { from } else { sides.clone() };
    typed.retain(|text| decision.is_some() || !titles.could_lose(text, &sides));
    if typed.is_empty() {
        return Err("as a phrase it could find less than its words do".into());
    }
    Ok(solr::rule(&typed, &sides))
}

/// The line by which `from` also finds `to`, and not the other way round.
pub fn one_way_rule(from: &str, to: &str) -> String {
    solr::rule(&[from.into()], &[from.into(), to.into()])
}
