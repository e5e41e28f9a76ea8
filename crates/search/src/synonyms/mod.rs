//! Synonyms and misspellings, from what people clicked and retyped. Near vectors are no evidence: siblings have them.
//!
//! `propose` lines up queries that share clicks or follow each other, and `form` says how the parts that differ are
//! related. `evidence` pools every context of such a pair, and `judge` and `wording` decide. `titles` lines
//! queries up with the titles that were clicked for them instead, and `prune` drops what other rules cover.

mod behaviour;
mod evidence;
mod form;
mod judge;
mod phrases;
mod propose;
mod prune;
mod titles;
mod wording;

use rayon::prelude::*;
use serde::Serialize;
use session2vec_data::{Error, Kind, Result};
use strum::{Display, EnumString};

use crate::Space;
use behaviour::Behaviour;
use judge::Judge;
use phrases::Phrases;

/// How two texts that mean the same are related.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Display, EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Relation {
    /// The first is a misspelling of the second. The other relations hold both ways.
    Spelling,
    /// The same letters, split or joined: "head set" and "headset".
    Spacing,
    /// "tv" and "television".
    Abbreviation,
    /// "rocky ii" and "rocky 2", or a year with and without its century.
    Numeral,
    /// Different words: "couch" and "sofa".
    Synonym,
}

/// Two texts that mean the same, and the evidence for it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Synonym {
    /// The misspelling, or the less usual text.
    pub from: String,
    /// What it means.
    pub to: String,
    /// How the two are related.
    #[serde(rename = "type")]
    pub relation: Relation,
    /// People who clicked the same document after either text, on the side with fewer; or who typed `from` and clicked
    /// a title that has `to`. Summed over documents.
    pub clicks: u32,
    /// How alike the two texts' clicks are, from 0 to 1, if two queries were compared.
    pub overlap: Option<f32>,
    /// People who typed one and then the other.
    pub rewrites: u32,
    /// How many queries with `from` bear it out.
    pub contexts: usize,
    /// The best supported of those queries, and the query or title with `to` that it was compared with.
    pub example: [String; 2],
}

impl Space {
    /// The synonyms and misspellings that the default model's clicks and rewrites bear out, best supported first.
    pub fn synonyms(&self) -> Result<Vec<Synonym>> {
        let model = self.info().model;
        if !self.has_ranker() {
            return Err(Error::Insufficient(format!(
                "synonyms need the clicks and rewrites that only the default model keeps, and this is a {model} model; \
                 train again without --model"
            )));
        }
        if !self.holds(Kind::Query) {
            return Err(Error::Insufficient("synonyms need a log, and this model was trained without one".into()));
        }
        let phrases = Phrases::of(self)?;
        let behaviour = Behaviour::of(self, &phrases.distinct)?;
        let judge = Judge { phrases: &phrases, behaviour: &behaviour };
        let candidates = propose::candidates(&phrases, &behaviour).into_par_iter();
        let mut found: Vec<_> = candidates.flat_map_iter(|candidate| judge.found(candidate)).collect();
        found.extend(titles::found(&phrases, &behaviour));
        Ok(prune::pruned(found, &phrases))
    }
}
