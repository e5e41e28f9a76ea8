//! What a model keeps for `update` alone, and the table and evidence as they are got back from a model.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use session2vec_kernels::{add_scaled, scale};

use super::earlier::Earlier;
use super::evidence::{Evidence, Recency};
use super::lexicon::Recalled;
use super::material::Material;
use super::pairs::Pair;
use super::step::{FIRST_HISTORY, Optimiser};
use crate::corpus::{Renumbering, Seen};
use crate::rank::{self, Link, Strength};
use crate::space::FileWriter;
use crate::store::NONE;
use crate::train::elements::Elements;
use crate::train::writer::Written;
use crate::{Kind, Result, Space};

const PAST: &str = "past";
const FILES: &str = "past.files";
const SPANS: &str = "past.spans";
const SITES: &str = "past.doc.sites";
const HIDDEN: &str = "past.token.hidden";

/// The section of one `part` of what is kept about a kind of item, or about tokens or n-grams.
fn section(of: impl std::fmt::Display, part: &str) -> String {
    format!("past.{of}.{part}")
}

#[derive(Serialize, Deserialize)]
struct Past {
    recency: Option<Recency>,
    /// Texts that counted towards the tokens' rarities and are not in the model.
    hidden_texts: usize,
}

pub(super) fn write_past(
    file: &mut FileWriter<'_>,
    Material { corpus, encoder, .. }: &Material<'_>,
    Optimiser { table, histories, .. }: &Optimiser,
    written: &Written,
    evidence: &Evidence,
    seen: &Seen,
) -> Result<()> {
    let (lexicon, history) = (&encoder.lexicon, |(row, _): (u32, f32)| histories[row as usize]);
    file.json(PAST, &Past { recency: evidence.recency, hidden_texts: lexicon.hidden_texts })?;
    file.array(FILES, &Vec::from_iter(seen.files.iter().copied()))?;
    file.array(SPANS, &seen.spans)?;
    file.array(HIDDEN, &lexicon.token_hidden[..lexicon.tokens.len()])?;
    let of_tokens = lexicon.tokens.ids().map(|token| encoder.token_row(token).map_or(FIRST_HISTORY, history));
    file.array(&section("token", "histories"), &of_tokens.collect::<Vec<_>>())?;
    let of_grams = lexicon.grams.ids().map(|gram| history(encoder.gram_row(gram)));
    file.array(&section("gram", "histories"), &of_grams.collect::<Vec<_>>())?;

    for (&kind, ids) in written {
        if let Some(strengths) = evidence.strengths(kind) {
            file.array(&section(kind, "strengths"), &Vec::from_iter(ids.iter().map(|&id| strengths[id as usize])))?;
        }
        let row_of = |(place, &id)| Some((place, encoder.own_row(Elements::of(corpus).number(kind, id))?));
        let (owners, rows): (Vec<u32>, Vec<u32>) = (0..).zip(ids).filter_map(row_of).unzip();
        file.array(&section(kind, "owners"), &owners)?;
        file.array(&section(kind, "histories"), &Vec::from_iter(rows.iter().map(|&row| histories[row as usize])))?;
        file.rows(&section(kind, "rows"), &rows, table.dim(), |row, out| out.copy_from_slice(table.row(row as usize)))?;
    }
    let places =
        written.get(&Kind::Site).map(|sites| super::index::places(sites, corpus.sites.len())).unwrap_or_default();
    let docs = written.get(&Kind::Doc).into_iter().flatten();
    file.array(SITES, &Vec::from_iter(docs.map(|&doc| corpus.site(doc).map_or(NONE, |site| places[site as usize]))))
}

/// The logs that a default model has learnt from.
pub(crate) fn seen_by(old: &Space) -> Result<Seen> {
    Ok(Seen { files: old.file.array(FILES)?.iter().copied().collect(), spans: old.file.array(SPANS)?.to_vec() })
}

/// For each document, the number of its site or `NONE`.
pub(super) fn sites(old: &Space) -> Result<&[u32]> {
    old.file.array(SITES)
}

pub(super) fn recency(old: &Space) -> Result<Option<Recency>> {
    Ok(old.file.json::<Past>(PAST)?.recency)
}

pub(super) fn tokens(old: &Space) -> Result<Recalled<'_>> {
    Ok(Recalled {
        tokens: old.file.strings(rank::section::TOKENS)?,
        hidden: old.file.array(HIDDEN)?,
        hidden_texts: old.file.json::<Past>(PAST)?.hidden_texts,
    })
}

/// The model's links and strengths under the ids that `ids` gives its items, with what was recent faded to `fade`.
pub(super) fn evidence(old: &Space, ids: &Written, fade: f32) -> Result<Earlier> {
    let faded = |strength: Strength| Strength { recent: strength.recent * fade, ..strength };
    let of_kind = |kind: Kind| -> Result<(Vec<Pair>, Vec<Strength>)> {
        if !old.holds(kind) {
            return Ok(Default::default());
        }
        let links = (0..).zip(old.file.lists::<Link>(&rank::section::links(kind))?.iter());
        let pair =
            |from, link: &Link| Pair { from, to: link.item, people: link.people, strength: faded(link.strength) };
        let pairs = links.flat_map(|(from, links)| links.iter().map(move |link| pair(from, link))).collect();
        Ok((pairs, old.file.array(&section(kind, "strengths"))?.iter().copied().map(faded).collect()))
    };
    let ((clicks, docs), (rewrites, queries)) = (of_kind(Kind::Doc)?, of_kind(Kind::Query)?);
    let [query_ids, doc_ids] = [Kind::Query, Kind::Doc].map(|kind| ids.get(&kind).cloned().unwrap_or_default());
    let mut earlier = Earlier::default();
    earlier.add(Earlier { clicks, rewrites, queries, docs }, &Renumbering { queries: query_ids, docs: doc_ids });
    Ok(earlier)
}

/// Sets the rows that the model had so that its tokens have the vectors that they had, whatever their weights are now.
pub(super) fn restore(optimiser: &mut Optimiser, material: &Material<'_>, old: &Space, ids: &Written) -> Result<()> {
    let (encoder, file, dim) = (&material.encoder, &old.file, old.info().dim);
    let mut set = |(row, weight): (u32, f32), mut vector: Vec<f32>, history: f32| {
        scale(&mut vector, weight.recip());
        optimiser.table.row_mut(row as usize)[..dim].copy_from_slice(&vector);
        optimiser.histories[row as usize] = history;
    };
    let grams = file.strings(rank::section::GRAMS)?;
    let gram_vectors = file.rows(rank::section::GRAM_VECTORS, grams.len(), dim)?;
    for (gram, &history) in (0..).zip(file.array(&section("gram", "histories"))?) {
        if let Some(id) = encoder.lexicon.grams.find(grams.get(gram)) {
            set(encoder.gram_row(id), gram_vectors.get(gram), history);
        }
    }
    let (tokens, grams_of) = (file.strings(rank::section::TOKENS)?, file.lists::<u32>(rank::section::TOKEN_GRAMS)?);
    let token_vectors = file.rows(rank::section::TOKEN_VECTORS, tokens.len(), dim)?;
    let own_part = |token: u32| {
        let row = encoder.token_row(encoder.lexicon.tokens.find(tokens.get(token))?)?;
        let mut vector = token_vectors.get(token);
        grams_of.get(token).iter().for_each(|&gram| add_scaled(&mut vector, &gram_vectors.get(gram), -1.0));
        Some((row, vector))
    };
    const AT_ONCE: usize = 4096;
    for (first, histories) in (0..).step_by(AT_ONCE).zip(file.array(&section("token", "histories"))?.chunks(AT_ONCE)) {
        let parts: Vec<_> = (first..first + histories.len() as u32).into_par_iter().map(own_part).collect();
        for ((row, vector), &history) in
            parts.into_iter().zip(histories).filter_map(|(part, history)| Some((part?, history)))
        {
            set(row, vector, history);
        }
    }
    for (&kind, ids) in ids {
        let owners = file.array::<u32>(&section(kind, "owners"))?;
        let rows = file.rows(&section(kind, "rows"), owners.len(), dim)?;
        for ((at, &owner), &history) in (0..).zip(owners).zip(file.array(&section(kind, "histories"))?) {
            if let Some(row) = encoder.own_row(Elements::of(material.corpus).number(kind, ids[owner as usize])) {
                set((row, 1.0), rows.get(at), history);
            }
        }
    }
    Ok(())
}
