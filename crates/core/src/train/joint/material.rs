//! What a run learns from, laid out to fit the memory that it has.

use session2vec_kernels::padded;

use super::earlier::Earlier;
use super::encoder::Encoder;
use super::evidence::{Evidence, Recency};
use super::lexicon::{Lexicon, Recalled};
use super::run::MOST_TEXTS;
use crate::corpus::{Corpus, Terms};
use crate::job::Job;
use crate::{Error, Info, Result};

/// A space of more queries and documents than this gets shorter vectors, which halves the time and the file.
const LARGE_SPACE: usize = 200_000;
/// A batch's texts, units and gradients come to fewer rows than this, unless the texts are long.
const BATCH_ROWS: usize = 20_000;
/// Beside the table: for each node its own units, chances, strengths and place, and for each pair of a bucket its deck.
const NODE_BYTES: usize = 56;
const DECK_BYTES: usize = 32 << 20;

/// The choices that every run on the way to one model shares.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Design {
    pub dim: usize,
    pub min_count: u32,
    pub rate: f32,
    pub seed: u64,
}

impl Design {
    pub fn of(corpus: &Corpus, job: Job<'_>) -> Self {
        let settings = job.settings;
        Design {
            dim: settings.dim.unwrap_or(if corpus.queries.len() + corpus.docs.len() > LARGE_SPACE { 128 } else { 256 }),
            min_count: settings.min_count.unwrap_or(1),
            rate: settings.learning_rate.unwrap_or(0.3),
            seed: settings.seed,
        }
    }
}

/// What is known besides the corpus.
#[derive(Default)]
pub(crate) struct Background<'a> {
    pub tokens: Option<Recalled<'a>>,
    /// Pairs to learn from beside those of the sessions.
    pub pairs: Earlier,
    pub recency: Option<Recency>,
    /// For each node, whether its own text and site make examples. Those of nodes past its end do.
    pub taught: Vec<bool>,
}

#[derive(Debug)]
pub(crate) struct Material<'a> {
    pub corpus: &'a Corpus,
    pub terms: &'a Terms,
    pub design: Design,
    pub evidence: Evidence,
    pub encoder: Encoder,
    taught: Vec<bool>,
}

impl<'a> Material<'a> {
    /// The material of a corpus alone.
    pub fn of<'j>(corpus: &'a Corpus, terms: &'a Terms, design: Design, job: Job<'j>) -> Result<(Self, Job<'j>)> {
        let background = Background { recency: Recency::of(corpus)?, ..Background::default() };
        Material::with(corpus, terms, design, background, job)
    }

    /// The material of a corpus whose sessions are elsewhere, and left these `pairs`.
    pub fn counted(
        corpus: &'a Corpus,
        terms: &'a Terms,
        pairs: Earlier,
        recency: Option<Recency>,
        job: Job<'_>,
    ) -> Result<Self> {
        let background = Background { pairs, recency, ..Background::default() };
        Ok(Material::with(corpus, terms, Design::of(corpus, job), background, job)?.0)
    }

    /// Refuses unless there is room to train and to save. The job that comes second holds all but the table.
    pub fn with<'j>(
        corpus: &'a Corpus,
        terms: &'a Terms,
        design: Design,
        Background { tokens, pairs, recency, taught }: Background<'_>,
        job: Job<'j>,
    ) -> Result<(Self, Job<'j>)> {
        job.holding(Lexicon::most_bytes(corpus, terms) + Evidence::most_bytes(corpus))?;
        let (lexicon, evidence) =
            rayon::join(|| Lexicon::of(corpus, terms, tokens), || Evidence::of(corpus, recency, &pairs));
        let (lexicon, evidence) = (lexicon?, evidence?);

        let profiles = if corpus.users.len() > 0 { 3 * size_of::<u32>() * evidence.occurrences } else { 0 };
        let lists = NODE_BYTES * (lexicon.texts.len() + terms.keys.len()) + Encoder::bytes(&lexicon) + profiles;
        let job = job.holding(lexicon.bytes() + lists + DECK_BYTES.min(200 * evidence.occurrences))?;
        // The index is written once the table is gone.
        job.holding(super::index::most_bytes(corpus, &lexicon, &evidence))?;
        let row = padded(design.dim) * size_of::<f32>() + 2 * size_of::<u32>();
        let (sure_rows, counts) = Encoder::rows(&lexicon, corpus);
        let room = job.holding(row * (sure_rows + batch_rows(&lexicon)))?.budget;
        let min_count = room.min_count(design.min_count, counts.map(|count| (count, row)))?;
        let encoder = Encoder::new(lexicon, corpus, min_count);
        Ok((Material { corpus, terms, design, evidence, encoder, taught }, job))
    }

    pub fn check_tokens(&self) -> Result<()> {
        if self.encoder.lexicon.tokens.is_empty() {
            let people = self.corpus.min_users;
            let cause =
                format!("no word is in a catalogue or --text, or was typed or opened by {people} people (--min-users)");
            return Err(Error::Insufficient(format!("there is nothing that a model could hold: {cause}")));
        }
        Ok(())
    }

    pub fn teaches(&self, node: u32) -> bool {
        self.taught.get(node as usize).is_none_or(|&is_taught| is_taught)
    }

    /// The part of a model's description that the material decides.
    pub fn info(&self) -> Info {
        let Encoder { min_count, ref too_rare, .. } = self.encoder;
        let Design { dim, rate, .. } = self.design;
        let cut_to_fit = min_count > self.design.min_count;
        Info { dim, min_count, cut_to_fit, too_rare: too_rare.clone(), learning_rate: rate, ..Info::default() }
    }
}

/// The rows that a step works in. It has one for each distinct token of its batch.
fn batch_rows(lexicon: &Lexicon) -> usize {
    let longest = (0..lexicon.texts.len() as u32).map(|text| lexicon.leading(text).len()).max().unwrap_or(0);
    let distinct = lexicon.is_trailing.iter().filter(|&&is_trailing| !is_trailing).count();
    BATCH_ROWS.min(4 * distinct).max(distinct.min(MOST_TEXTS * longest))
}
