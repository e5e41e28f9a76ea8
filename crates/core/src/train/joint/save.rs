//! Writes a run as a model: every item's vector, what composes new text, and what the ranker reads.

use session2vec_kernels::{Matrix, add_scaled, normalise, weighted_sum};

use super::index::write_index;
use super::run::Run;
use crate::rank::{Mixes, section, signature};
use crate::space::{FileWriter, Table};
use crate::store::{Ragged, some};
use crate::train::elements::Elements;
use crate::train::writer::ModelWriter;
use crate::{Info, Kind, Result, Settings};

/// A profile is made of this many of a user's latest clicks or queries.
const PROFILE_ITEMS: usize = 100;

/// What a model is written for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Purpose<'a> {
    /// To be tested on held-back searches, which need no terms and no mix.
    Trial,
    Final(&'a Mixes),
}

impl Run<'_> {
    pub fn save(&self, file: FileWriter<'_>, settings: &Settings, info: Info, purpose: Purpose<'_>) -> Result<()> {
        let (corpus, lexicon) = (self.corpus, &self.encoder.lexicon);
        let mut model = ModelWriter::new(file, corpus, settings, info);
        let (units, elements) = (self.encoder.unit_vectors(self.table())?, Elements::of(corpus));
        let written = model.elements()?;
        for &(kind, ref ids) in &written {
            model.vectors(kind, Table::Own, ids, |id, out| self.node_vector(&units, elements.number(kind, id), out))?;
        }
        if let Purpose::Final(mixes) = purpose {
            model.file.json(section::MIXES, mixes)?;
            let ids = model.terms(self.terms, |term| !lexicon.of_term[term].is_empty())?;
            model.vectors(Kind::Term, Table::Own, &ids, |term, out| {
                lexicon.of_term[term].iter().for_each(|&token| add_scaled(out, units.row(token as usize), 1.0));
                normalise(out);
            })?;
        }
        if corpus.users.len() > 0 {
            self.write_profiles(&mut model, &units)?;
        }
        self.write_lexicon(&mut model.file, &units)?;
        write_index(&mut model.file, self, &written)?;
        model.finish()
    }

    fn node_vector(&self, units: &Matrix, node: u32, out: &mut [f32]) {
        let mut parts = Vec::with_capacity(32);
        self.encoder.parts(node, &mut parts);
        weighted_sum(out, units, &parts);
        normalise(out);
    }

    fn write_lexicon(&self, file: &mut FileWriter<'_>, units: &Matrix) -> Result<()> {
        let (lexicon, dim) = (&self.encoder.lexicon, units.dim());
        let (tokens, grams): (Vec<u32>, Vec<u32>) = (lexicon.tokens.ids().collect(), lexicon.grams.ids().collect());
        file.strings(section::TOKENS, tokens.iter().map(|&token| &lexicon.tokens[token]))?;
        file.rows(section::TOKEN_VECTORS, &tokens, dim, |token, out| out.copy_from_slice(units.row(token as usize)))?;
        file.array(
            section::SIGNATURES,
            &tokens.iter().map(|&token| signature(&lexicon.tokens[token])).collect::<Vec<_>>(),
        )?;
        let rarities = |texts: &[u32]| texts.iter().map(|&texts| lexicon.rarity(texts)).collect::<Vec<f32>>();
        file.array(section::TOKEN_RARITIES, &rarities(&lexicon.token_texts[..tokens.len()]))?;
        let grams_of: Ragged<u32> = tokens.iter().map(|&token| lexicon.grams_of[token].iter().copied()).collect();
        file.lists(section::TOKEN_GRAMS, grams_of.lists())?;
        file.strings(section::GRAMS, grams.iter().map(|&gram| &lexicon.grams[gram]))?;
        file.array(section::GRAM_RARITIES, &rarities(&lexicon.gram_texts))?;
        file.rows(section::GRAM_VECTORS, &grams, dim, |gram, out| {
            add_scaled(out, self.table().row(tokens.len() + gram as usize), self.encoder.gram_weights[gram as usize]);
        })
    }

    /// A user's vector is the mean direction of what they clicked or, in a log with no clicks, of their public queries.
    fn write_profiles(&self, model: &mut ModelWriter<'_>, units: &Matrix) -> Result<()> {
        let (corpus, elements) = (self.corpus, Elements::of(self.corpus));
        let (mut history, has_clicks) = (Vec::new(), corpus.clicks() > 0);
        corpus.sessions.for_each(|session| {
            if let Some(user) = some(session.visit.user) {
                let queries = session
                    .searches
                    .iter()
                    .map(|search| search.query)
                    .filter(|&query| !has_clicks && corpus.is_public[query as usize]);
                let docs = session.clicks.iter().map(|click| elements.number(Kind::Doc, click.doc));
                history.extend(queries.chain(docs).map(|node| (user, node)));
            }
        })?;
        let history = Ragged::grouped(corpus.users.len(), history.into_iter());
        let users = corpus.users.in_order();
        model.items(Kind::User, &corpus.users.keys, &corpus.users.counts, users)?;
        model.vectors(Kind::User, Table::Own, users, |user, out| {
            let mut vector = vec![0.0; out.len()];
            for &node in history[user].iter().rev().take(PROFILE_ITEMS) {
                self.node_vector(units, node, &mut vector);
                add_scaled(out, &vector, 1.0);
            }
            normalise(out);
        })
    }
}
