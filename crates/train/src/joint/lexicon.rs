//! The tokens and character n-grams of a corpus, and each text as tokens.

use hashbrown::HashMap;
use session2vec_corpus::{Corpus, Terms, sentences};
use session2vec_data::Result;
use session2vec_format::Strings;
use session2vec_store::{Dictionary, NONE, Ragged, some};
use session2vec_text::{Analyser, Bigrams, is_paired, normalise, url_words};

/// `--text` is learnt from in passages of at most this many words, and from this many words in all.
const PASSAGE_WORDS: usize = 16;
pub(super) const PLAIN_TEXT_WORDS: u64 = 20_000_000;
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
        let words: Ragged<u32> = terms.keys.ids().map(|term| table.word(&terms.keys[term])).collect();
        let mut of_term = Ragged::default();
        for term in terms.keys.ids() {
            let parts = terms.keys[term].split(' ').filter_map(|word| terms.keys.find(word));
            table.text(parts.map(|word| &words[word]), terms.is_public[term as usize], &mut of_term);
        }

        let mut texts = Ragged::default();
        let tokens_of = |&term: &u32| &words[term];
        for (query, &is_public) in terms.of_query.iter().zip(&corpus.is_public) {
            table.text(query.iter().map(tokens_of), is_public, &mut texts);
        }
        for (title, &is_public) in terms.of_doc.iter().zip(&corpus.public_docs.docs) {
            table.text(title.iter().map(tokens_of), is_public, &mut texts);
        }
        for (site, &is_public) in
            corpus.sites.keys.ids().map(|site| &corpus.sites.keys[site]).zip(&corpus.public_docs.sites)
        {
            let name = normalise(&if site.contains('.') { url_words(site) } else { site.into() });
            let words: Vec<_> = corpus.analyser.words(&name).into_iter().map(|word| table.word(word)).collect();
            table.text(words.iter().map(Vec::as_slice), is_public, &mut texts);
        }
        let step = corpus.plain_text.words.counts.iter().sum::<u64>().div_ceil(PLAIN_TEXT_WORDS).max(1);
        let mut block = Vec::new();
        for index in (0..corpus.plain_text.blocks.len()).step_by(step as usize) {
            corpus.plain_text.blocks.read(index, &mut block)?;
            for passage in sentences(&block).flat_map(|words| words.chunks(PASSAGE_WORDS)) {
                table.text(passage.iter().map(tokens_of), true, &mut texts);
            }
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
    is_paired: Vec<bool>,
    pairs: HashMap<[u32; 2], u32>,
}

impl TokenTable {
    fn intern(&mut self, token: &str) -> u32 {
        let id = self.tokens.intern(token);
        if id as usize == self.is_public.len() {
            self.is_public.push(false);
            self.is_paired.push(is_paired(token));
        }
        id
    }

    /// The tokens of a word. A phrase has none, because its words stand beside it.
    fn word(&mut self, word: &str) -> Vec<u32> {
        let mut tokens = Vec::new();
        if !word.contains(' ') {
            let analyser = self.analyser;
            analyser.for_each_token(word, |token| tokens.push(self.intern(&analyser.stem(token))));
        }
        tokens
    }

    /// Adds a list of these words' tokens to `out`, each pair of Chinese characters after its second.
    fn text<'a>(&mut self, words: impl Iterator<Item = &'a [u32]>, is_public: bool, out: &mut Ragged<u32>) {
        let mut bigrams = Bigrams::default();
        for &token in words.flatten() {
            out.add(token);
            if let Some(pair) = bigrams.ending_in(token, self.is_paired[token as usize]) {
                let known = self.pairs.get(&pair).copied();
                let id = known.unwrap_or_else(|| self.intern(&[&self.tokens[pair[0]], &self.tokens[pair[1]]].concat()));
                self.pairs.insert(pair, id);
                out.add(id);
            }
        }
        if is_public {
            out.open().iter().for_each(|&token| self.is_public[token as usize] = true);
        }
        out.close();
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
