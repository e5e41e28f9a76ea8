//! Finds a document by its id, with or without the punctuation in it, or by a part of it.

use session2vec_data::{Kind, Result};
use session2vec_format::{PartNumber, section};
use session2vec_text::normalise;
use xxhash_rust::xxh3::xxh3_64;

use super::query::Query;
use super::retriever::Retriever;
use crate::Space;

/// An id with more groups of letters and digits than this is an address or a hash.
const MOST_GROUPS: usize = 5;
/// Shorter ids, and shorter parts of one, are too like what people type for other reasons.
const SHORTEST_WHOLE: usize = 4;
const SHORTEST_PART: usize = 5;
/// A part that more documents share names none of them.
const MOST_SHARING: usize = 20;

/// What the document `doc` with this `id` is filed under: the whole id, and each run of its groups.
pub fn part_numbers(id: &str, doc: u32) -> Vec<PartNumber> {
    let id = normalise(id);
    let groups = groups(&id);
    if groups.len() > MOST_GROUPS || id.starts_with('/') || id.contains("://") || id.bytes().all(|c| c.is_ascii_digit())
    {
        return Vec::new();
    }
    let runs = (1..=groups.len()).flat_map(|length| groups.windows(length));
    let filed = runs.filter_map(|run| {
        let is_part = run.len() < groups.len();
        let hash = hash(run, if is_part { SHORTEST_PART } else { SHORTEST_WHOLE })?;
        Some(PartNumber { hash, doc, is_part: is_part.into() })
    });
    filed.collect()
}

fn groups(text: &str) -> Vec<&str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|group| !group.is_empty()).collect()
}

fn hash(groups: &[&str], shortest: usize) -> Option<u64> {
    let joined = groups.concat();
    (joined.len() >= shortest && joined.contains(char::is_numeric)).then(|| xxh3_64(joined.as_bytes()))
}

/// The documents whose id a query is. Where those who typed it all chose others, as with "360", it is no id.
pub(super) fn named_docs(space: &Space, docs: &Retriever<'_>, text: &str, query: &Query) -> Result<Vec<u32>> {
    let keys = space.items(Kind::Doc)?.keys;
    let in_another_case = || [text.to_uppercase(), text.to_lowercase()].iter().find_map(|id| keys.find(id.trim()));
    let mut named = Vec::from_iter(space.find(text, Kind::Doc)?.or_else(in_another_case));
    if named.is_empty() && space.file.has(section::PART_NUMBERS) {
        named = by_part_number(space.file.array(section::PART_NUMBERS)?, text, || docs.has_every_token(query));
    }
    let links = docs.links(query);
    named.retain(|&doc| links.is_empty() || links.iter().any(|link| link.item == doc));
    Ok(named)
}

/// Words that titles have, such as "phone 15" of the id "phone-15-case", are not taken for a part of an id.
fn by_part_number(filed: &[PartNumber], text: &str, is_in_titles: impl FnOnce() -> bool) -> Vec<u32> {
    let Some(hash) = hash(&groups(&normalise(text)), SHORTEST_WHOLE) else { return Vec::new() };
    let from = &filed[filed.partition_point(|number| number.hash < hash)..];
    let found = &from[..from.partition_point(|number| number.hash == hash)];
    let whole: Vec<u32> = found.iter().filter(|number| number.is_part == 0).map(|number| number.doc).collect();
    if whole.is_empty() && found.len() <= MOST_SHARING && !is_in_titles() {
        found.iter().map(|number| number.doc).collect()
    } else {
        whole
    }
}
