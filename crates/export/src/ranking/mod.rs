//! The ranking as fields for a site's own documents, and a query that scores by them. docs/engines.md explains it.
//!
//! `words` gives each document its weighted words, `compounds` other forms of its title's, and `queries` its places
//! under the known queries and the rules. `opensearch` and `solr` write them in each engine's syntax.

mod compounds;
mod opensearch;
mod queries;
mod solr;
mod words;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;
use std::time::SystemTime;

use rayon::prelude::*;
use serde::Serialize;
use session2vec_data::{Error, Kind, Result, RuleAction};
use session2vec_search::{Engine, IdField, Ruled};

use crate::folder::{Folder, ID_BYTES, PART_BYTES};
use crate::summary::{Cause, Exported, Summary, note_left_out};
use crate::{Format, Options};
use queries::Queries;
use words::Words;

/// The documents that are weighed together, and the number of such batches that are held at once.
const BATCH: usize = 256;
const BATCHES: usize = 16;
/// The site's own query counts for this much. A word of a title is worth about 10, and BM25 gives it about 7.
const OWN_QUERY_WEIGHT: f64 = 0.4;
/// What stands for the user's text in `query.json`.
const TEXT: &str = "{{q}}";

/// What one document gets.
#[derive(Debug, Default, Serialize)]
struct Fields {
    /// When the export was made, in milliseconds since 1970. A query passes over the fields of an earlier one.
    exported: u64,
    /// Phrases such as `s2vrank1 rain jacket s2vend`.
    queries: Vec<String>,
    /// The words that bring it in.
    words: String,
    /// Its title's words, run together in twos.
    joined: String,
    /// Its title's numbers, such as 3/4, which are cut only at spaces.
    numbers: String,
    /// The rest of each word's weight in binary: a word that is worth 5 more is in `plus1` and `plus4`.
    #[serde(flatten)]
    weights: BTreeMap<String, String>,
}

/// What an export's mapping and query depend on.
struct Layout<'a> {
    name: &'a str,
    id: IdField<'a>,
    /// The site's own fields.
    own_fields: &'a [String],
    exported: u64,
    /// Whether Chinese and Japanese characters are paired.
    is_paired: bool,
    /// The longest list of a known query.
    places: usize,
    /// By the rules for every query.
    hidden: Vec<&'a str>,
    buried: Vec<&'a str>,
}

/// An engine's syntax.
trait Syntax {
    /// How the names of the files of updates end.
    const EXTENSION: &str;
    /// What such a file has before, between and after its updates.
    const FRAME: [&str; 3];

    /// Whether its analyser that pairs characters also gives each on its own.
    const KEEPS_CHARACTERS: bool;

    /// The other files, by name.
    fn files(layout: &Layout<'_>) -> [(&'static str, String); 3];

    /// The change to one document, which must never create it.
    fn update(layout: &Layout<'_>, id: &str, fields: &Fields) -> String;
}

pub(crate) fn write(ruled: &Ruled<'_>, options: &Options, name: &str, path: &Path) -> Result<Summary> {
    let space = ruled.space;
    if !space.has_ranker() {
        let model = space.info().model;
        return Err(Error::Insufficient(format!(
            "only the default model's ranking can be exported, and this is a {model} model"
        )));
    }
    let is_solr = options.format == Format::SolrRanking;
    if is_solr && name.contains('-') {
        return Err(Error::WrongCall("Solr's fields cannot have - in their names; give another --name".into()));
    }
    let id = IdField::new(if is_solr { Engine::Solr } else { Engine::Opensearch }, options.id_field.as_deref())?;
    let words = Words::of(space)?;
    let queries = Queries::of(ruled, &words)?;
    let placements = ruled.placements(None)?;
    let layout = Layout {
        exported: SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_millis() as u64),
        own_fields: &options.fields,
        is_paired: words.is_paired,
        places: queries.places,
        hidden: placements.all(RuleAction::Hide),
        buried: placements.all(RuleAction::Bury),
        name,
        id,
    };
    let summary = Summary::new(ruled, options.format);
    let export = Export { ruled, layout, words: &words, queries, summary };
    if is_solr { export.write::<solr::Solr>(path) } else { export.write::<opensearch::OpenSearch>(path) }
}

struct Export<'a> {
    ruled: &'a Ruled<'a>,
    layout: Layout<'a>,
    words: &'a Words<'a>,
    queries: Queries,
    summary: Summary,
}

impl Export<'_> {
    fn write<S: Syntax>(self, path: &Path) -> Result<Summary> {
        let Export { ruled, layout, words, queries, mut summary } = self;
        let keys = ruled.space.items(Kind::Doc)?.keys;
        let placements = ruled.placements(None)?;
        let mut docs: Vec<(&str, Option<u32>)> = (0..keys.len() as u32).map(|id| (keys.get(id), Some(id))).collect();
        // A rule may name a product that is newer than the model.
        docs.extend(queries.phrases.keys().filter(|key| keys.find(key).is_none()).map(|key| (key.as_str(), None)));
        docs.retain(|&(key, _)| {
            let is_long = summary.format == Format::OpensearchRanking && key.len() > ID_BYTES;
            let is_hidden = placements.action(key) == Some(RuleAction::Hide);
            let cause = is_long.then_some(Cause::LongId).or(is_hidden.then_some(Cause::Rule));
            cause.map(|cause| note_left_out(&mut summary.left_out, Kind::Doc, key, cause)).is_none()
        });
        summary.kinds.insert(Kind::Doc, Exported { count: docs.len(), variant: None });
        summary.kinds.insert(Kind::Query, Exported { count: queries.count, variant: None });

        let updates = |batch: &[(&str, Option<u32>)]| {
            let mut weighted = words
                .fields(
                    &Vec::from_iter(batch.iter().filter_map(|&(_, id)| id)),
                    layout.is_paired && !S::KEEPS_CHARACTERS,
                )
                .into_iter();
            let update = |&(key, id): &(&str, Option<u32>)| {
                let fields = id.and_then(|_| weighted.next()).unwrap_or_else(|| words.no_fields());
                let queries = queries.phrases.get(key).cloned().unwrap_or_default();
                S::update(&layout, key, &Fields { exported: layout.exported, queries, ..fields })
            };
            batch.iter().map(update).collect::<Vec<_>>()
        };
        let updates = docs
            .chunks(BATCH * BATCHES)
            .flat_map(|docs| docs.par_chunks(BATCH).flat_map_iter(updates).collect::<Vec<_>>());
        let mut updates = updates.peekable();
        let mut folder = Folder::open(path)?;
        for (name, contents) in S::files(&layout) {
            folder.write(name, |out| writeln!(out, "{contents}"))?;
        }
        let mut number = 0;
        while updates.peek().is_some() {
            number += 1;
            folder.write(&format!("doc-{number:05}.{}", S::EXTENSION), |out| write_part::<S>(out, &mut updates))?;
        }
        folder.commit(&summary)
    }
}

fn write_part<S: Syntax>(out: &mut impl Write, updates: &mut impl Iterator<Item = String>) -> io::Result<()> {
    let [before, between, after] = S::FRAME;
    let mut bytes = 0;
    while bytes < PART_BYTES
        && let Some(update) = updates.next()
    {
        write!(out, "{}{update}", if bytes == 0 { before } else { between })?;
        bytes += update.len();
    }
    out.write_all(after.as_bytes())
}
