//! The tokens and character n-grams of a corpus, and each text as tokens.

use rayon::prelude::*;
use session2vec_corpus::{Corpus, Terms, sentences};
use session2vec_data::Result;
use session2vec_format::Strings;
use session2vec_store::{Dictionary, NONE, Ragged, some};
use session2vec_text::{Analyser, normalise, url_words};

/// `--text` is learnt from in passages of at most this many words, and from this many words in all.
const PASSAGE_WORDS: usize = 16;
pub(super) const PLAIN_TEXT_WORDS: u64 = 20_000_000;
/// Texts are cut on all threads, this many at a time.
const TEXTS_AT_ONCE: usize = 2048;
/// A text's vector is made of this many of its first tokens. The others are still matched as words.
const LEADING_TOKENS: usize = 512;

/// Tokens that the model may hold have the lowest ids, in the order of their text, and only they give n-grams.
/// The others exist in training alone, as the known n-grams in them, just as an unknown word does later.
#[derive(Debug, Default)]
pub(crate) struct Lexicon {
    /// The tokens that the model may hold.
    pub tokens: Dictionary,
    /// In the order of their text.
    pub grams: Dictionary,
    /// The n-grams of every token, withheld ones included.
    pub grams_of: Ragged<u32>,
    /// The tokens of each query, document and site, in the order of `Elements`, and then of each passage.
    pub texts: Ragged<u32>,
    /// Whether each token is only ever past the leading tokens of a text. Training never meets such a token, so it
    /// gets no row and gives no n-grams, which would cost some KiB for each word of a long description.
    pub is_trailing: Vec<bool>,
    /// The tokens of each term.
    pub of_term: Ragged<u32>,
    /// How many texts have each token, and each n-gram.
    pub token_texts: Vec<u32>,
    pub gram_texts: Vec<u32>,
    /// How many of the texts are not saved, being withheld or passages, and how many of those have each token.
    pub hidden_texts: usize,
    pub token_hidden: Vec<u32>,
    /// All texts, with those of earlier logs that were not saved.
    all_texts: usize,
}

/// The tokens of an earlier model, and its texts that were not saved.
#[derive(Clone, Copy)]
pub(crate) struct PreviousTokens<'a> {
    pub tokens: Strings<'a>,
    pub hidden: &'a [u32],
    pub hidden_texts: usize,
}

impl Lexicon {
    pub fn of(corpus: &Corpus, terms: &Terms, recalled: Option<PreviousTokens<'_>>) -> Result<Self> {
        let mut table = TokenTable { analyser: corpus.analyser, ..TokenTable::default() };
        for tokens in recalled.iter().map(|recalled| recalled.tokens) {
            (0..tokens.len() as u32).for_each(|token| _ = table.intern(tokens.get(token)));
            table.is_public.fill(true);
        }
        let mut of_term = Ragged::default();
        table.texts(terms.keys.len(), |term| terms.keys[term].into(), &terms.is_public, &mut of_term);

        let mut texts = Ragged::default();
        table.texts(corpus.queries.len(), |query| corpus.queries.keys[query].into(), &corpus.is_public, &mut texts);
        table.texts(corpus.docs.len(), |doc| normalise(&corpus.doc_text(doc)), &corpus.public_docs.docs, &mut texts);
        let site_name = |site| {
            let site = &corpus.sites.keys[site];
            normalise(&if site.contains('.') { url_words(site) } else { site.into() })
        };
        table.texts(corpus.sites.len(), site_name, &corpus.public_docs.sites, &mut texts);
        let step = corpus.plain_text.words.counts.iter().sum::<u64>().div_ceil(PLAIN_TEXT_WORDS).max(1);
        let mut block = Vec::new();
        for index in (0..corpus.plain_text.blocks.len()).step_by(step as usize) {
            corpus.plain_text.blocks.read(index, &mut block)?;
            let passages: Vec<&[u32]> = sentences(&block).flat_map(|words| words.chunks(PASSAGE_WORDS)).collect();
            let text = |at: u32| Vec::from_iter(passages[at as usize].iter().map(|&word| &terms.keys[word])).join(" ");
            table.texts(passages.len(), text, &vec![true; passages.len()], &mut texts);
        }
        let mut lexicon = table.into_lexicon(texts, of_term);
        lexicon.count(corpus, recalled);
        Ok(lexicon)
    }

    pub fn bytes(&self) -> usize {
        let counts = size_of::<u32>() * (2 * self.token_texts.len() + self.gram_texts.len());
        self.tokens.bytes()
            + self.grams.bytes()
            + self.grams_of.bytes()
            + self.texts.bytes()
            + self.of_term.bytes()
            + self.is_trailing.len()
            + counts
    }

    /// Fills in how many texts have each token and n-gram.
    fn count(&mut self, corpus: &Corpus, recalled: Option<PreviousTokens<'_>>) {
        self.token_hidden = vec![0; self.grams_of.len()];
        if let Some(PreviousTokens { tokens, hidden, hidden_texts }) = recalled {
            let ids =
                (0..).zip(hidden).filter_map(|(token, &texts)| Some((self.tokens.find(tokens.get(token))?, texts)));
            ids.for_each(|(token, texts)| self.token_hidden[token as usize] = texts);
            self.hidden_texts = hidden_texts;
        }
        self.token_texts = self.token_hidden.clone();
        self.all_texts = self.hidden_texts + self.texts.len();
        let mut last_text = vec![NONE; self.grams_of.len()];
        let mut held = corpus.held_elements();
        for (text, tokens) in self.texts.iter().enumerate() {
            let is_hidden = held.next() != Some(true);
            self.hidden_texts += usize::from(is_hidden);
            for token in tokens.iter().map(|&token| token as usize) {
                if std::mem::replace(&mut last_text[token], text as u32) != text as u32 {
                    self.token_texts[token] += 1;
                    self.token_hidden[token] += u32::from(is_hidden);
                }
            }
        }
        self.gram_texts = vec![0; self.grams.len()];
        for (grams, &count) in self.grams_of.iter().zip(&self.token_texts) {
            for gram in grams.iter().map(|&gram| gram as usize) {
                self.gram_texts[gram] = (self.gram_texts[gram] + count).min(self.all_texts as u32);
            }
        }
    }

    /// The tokens that the vector of a text is made of.
    pub fn leading(&self, text: u32) -> &[u32] {
        let tokens = &self.texts[text];
        &tokens[..tokens.len().min(LEADING_TOKENS)]
    }

    /// ln((N + 1) / (df + 0.5)), for something that df of the N texts have.
    pub fn idf(&self, texts: u32) -> f32 {
        ((self.all_texts + 1) as f32 / (texts as f32 + 0.5)).ln()
    }
}

/// Numbers tokens as they are met.
#[derive(Default)]
struct TokenTable {
    analyser: Analyser,
    tokens: Dictionary,
    is_public: Vec<bool>,
    /// Tokens before stemming, and the number of each one's stem.
    spellings: Dictionary,
    stems: Vec<u32>,
}

impl TokenTable {
    fn intern(&mut self, token: &str) -> u32 {
        let id = self.tokens.intern(token);
        if id as usize == self.is_public.len() {
            self.is_public.push(false);
        }
        id
    }

    /// Adds to `out` the tokens of `count` texts, each of which `text_of` gives normalised.
    fn texts(
        &mut self,
        count: usize,
        text_of: impl Fn(u32) -> String + Sync,
        is_public: &[bool],
        out: &mut Ragged<u32>,
    ) {
        let analyser = self.analyser;
        let cut = |text: usize| {
            let text = text_of(text as u32);
            let mut spellings = String::with_capacity(2 * text.len());
            analyser.for_each_token(&text, |spelling| spellings.extend([spelling, " "]));
            spellings
        };
        for first in (0..count).step_by(TEXTS_AT_ONCE) {
            let cut: Vec<String> = (first..count.min(first + TEXTS_AT_ONCE)).into_par_iter().map(cut).collect();
            for (spellings, &is_public) in cut.iter().zip(&is_public[first..]) {
                for spelling in spellings.split_terminator(' ') {
                    let token = self.stem(spelling);
                    self.is_public[token as usize] |= is_public;
                    out.add(token);
                }
                out.close();
            }
        }
    }

    fn stem(&mut self, spelling: &str) -> u32 {
        let id = self.spellings.intern(spelling) as usize;
        if id == self.stems.len() {
            let stem = self.intern(&self.analyser.stem(spelling));
            self.stems.push(stem);
        }
        self.stems[id]
    }

    fn into_lexicon(self, mut texts: Ragged<u32>, mut of_term: Ragged<u32>) -> Lexicon {
        let mut order = self.tokens.sorted(|token| self.is_public[token as usize]);
        let trails = trailing(&texts, self.tokens.len());
        let (mut tokens, mut unsorted, mut grams) = <(Dictionary, Dictionary, Dictionary)>::default();
        for &token in &order {
            tokens.intern(&self.tokens[token]);
            if !trails[token as usize] {
                self.analyser.for_each_gram(&self.tokens[token], |gram| _ = unsorted.intern(gram));
            }
        }
        unsorted.sorted(|_| true).into_iter().for_each(|gram| _ = grams.intern(&unsorted[gram]));
        order.extend(self.tokens.ids().filter(|&token| !self.is_public[token as usize]));

        let mut grams_of = Ragged::default();
        let mut new_ids = vec![NONE; order.len()];
        let mut is_trailing = Vec::new();
        for token in order {
            self.analyser.for_each_gram(&self.tokens[token], |gram| {
                grams.find(gram).into_iter().for_each(|gram| grams_of.add(gram))
            });
            // A withheld token with no known n-gram is nothing at all.
            if self.is_public[token as usize] || !grams_of.open().is_empty() {
                new_ids[token as usize] = grams_of.len() as u32;
                grams_of.close();
                is_trailing.push(trails[token as usize]);
            }
        }
        [&mut texts, &mut of_term]
            .into_iter()
            .for_each(|lists| lists.retain_map(|token| some(new_ids[token as usize])));
        Lexicon { tokens, grams, grams_of, of_term, texts, is_trailing, ..Lexicon::default() }
    }
}

/// For each of `count` tokens, whether some text has it and none has it among its leading tokens.
fn trailing(texts: &Ragged<u32>, count: usize) -> Vec<bool> {
    let mut trails = vec![false; count];
    texts.iter().flat_map(|text| text.iter().skip(LEADING_TOKENS)).for_each(|&token| trails[token as usize] = true);
    texts.iter().flat_map(|text| text.iter().take(LEADING_TOKENS)).for_each(|&token| trails[token as usize] = false);
    trails
}
