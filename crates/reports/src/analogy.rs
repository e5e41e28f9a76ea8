//! Word analogies by section: table 2 of the Query2Vec paper.

use std::path::Path;

use serde::Serialize;
use session2vec_data::{Error, Kind, Result};
use session2vec_logs::{Audit, ReadOptions};
use session2vec_search::Space;

use crate::trec::for_each_line;

/// Analogies "A is to B as C is to D", in named sections.
#[derive(Clone, Debug)]
pub struct Questions {
    sections: Vec<(String, Vec<[String; 4]>)>,
    /// What was read and dropped.
    pub audit: Audit,
}

/// The result of some questions.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Tally {
    /// Its section's name. The total has none.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// The share of the covered questions whose first answer is right, if any are covered.
    pub accuracy: Option<f64>,
    /// How many were right.
    pub right: usize,
    /// How many have all four words among the model's terms.
    pub covered: usize,
    /// How many there are.
    pub cases: usize,
}

/// The result of a file of questions.
#[derive(Clone, Debug, Serialize)]
pub struct AnalogyScores {
    /// Over all sections.
    #[serde(flatten)]
    pub total: Tally,
    /// In the file's order.
    pub sections: Vec<Tally>,
}

impl Tally {
    fn new(name: &str, right: usize, covered: usize, cases: usize) -> Self {
        Tally {
            name: name.into(),
            accuracy: (covered > 0).then(|| right as f64 / covered as f64),
            right,
            covered,
            cases,
        }
    }
}

impl Questions {
    /// Reads lines of four words, or of four texts between tabs. A line that starts with `:` or `#` names a section.
    pub fn read(path: &Path, options: &ReadOptions) -> Result<Self> {
        let mut sections = vec![(String::from("(no section)"), Vec::new())];
        let audit = for_each_line(path, options, |line| {
            if let Some(name) = line.strip_prefix([':', '#']) {
                sections.push((name.trim().into(), Vec::new()));
                return Ok(());
            }
            let words: Vec<&str> =
                if line.contains('\t') { line.split('\t').collect() } else { line.split_whitespace().collect() };
            let words: [&str; 4] = words.try_into().map_err(|_| "a question is four words, A B C D")?;
            sections.last_mut().into_iter().for_each(|(_, questions)| questions.push(words.map(String::from)));
            Ok(())
        })?;
        sections.retain(|(_, questions)| !questions.is_empty());
        if sections.is_empty() {
            return Err(Error::Insufficient(format!("{}: there are no questions in it", path.display())));
        }
        Ok(Questions { sections, audit })
    }

    /// Puts the questions to a model.
    pub fn score(&self, space: &Space) -> Result<AnalogyScores> {
        let mut sections = Vec::new();
        for (name, questions) in &self.sections {
            let mut asked = Vec::new();
            let mut answers = Vec::new();
            for [a, b, c, d] in questions {
                let terms = [a, b, c, d].into_iter().map(|word| space.item(word, Kind::Term));
                if let Some(terms) = terms.collect::<Result<Option<Vec<_>>>>()? {
                    asked.push([a.as_str(), b, c]);
                    answers.push(terms[3].key.clone());
                }
            }
            let found = space.analogies(&asked, Kind::Term, 1)?;
            let right =
                found.iter().zip(&answers).filter(|(hits, answer)| hits.first().is_some_and(|hit| hit.key == **answer));
            sections.push(Tally::new(name, right.count(), asked.len(), questions.len()));
        }
        let sum = |part: fn(&Tally) -> usize| sections.iter().map(part).sum();
        let total = Tally::new("", sum(|it| it.right), sum(|it| it.covered), sum(|it| it.cases));
        Ok(AnalogyScores { total, sections })
    }
}
