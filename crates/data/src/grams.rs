//! Query2Vec's sources of examples, and their weights.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

/// A source of examples, as in figure 2 of the Query2Vec paper.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display, EnumString, VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Gram {
    /// A word of a text or title predicts the words around it.
    Skip,
    /// A word of a query predicts the word before and the word after.
    Query,
    /// A query predicts each word of the clicked title.
    Click,
    /// A word of a session's queries, joined in order, predicts the words around it.
    Session,
}

/// Some grams, each with the weight of its loss. It is written as in `skip,click=2,session=0.5`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Grams(pub BTreeMap<Gram, f32>);

impl Grams {
    /// Whether `gram` is one of them.
    pub fn has(&self, gram: Gram) -> bool {
        self.0.contains_key(&gram)
    }
}

impl FromStr for Grams {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut grams = Grams::default();
        for part in text.split(',') {
            let (name, weight) = part.split_once('=').unwrap_or((part, "1"));
            let gram = name.trim().parse().map_err(|_| format!("{name:?} is not skip, query, click or session"))?;
            let weight = weight.trim().parse().map_err(|_| format!("the weight {weight:?} is not a number"))?;
            if grams.0.insert(gram, weight).is_some() {
                return Err(format!("{gram} is given twice"));
            }
        }
        Ok(grams)
    }
}

impl fmt::Display for Grams {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let written = |(gram, &weight): (&Gram, &f32)| match weight {
            1.0 => gram.to_string(),
            _ => format!("{gram}={weight}"),
        };
        out.write_str(&self.0.iter().map(written).collect::<Vec<_>>().join(","))
    }
}
