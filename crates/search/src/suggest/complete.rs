//! Finishes a query with a phrase that is fit to show.

use session2vec_data::{Kind, Result};
use session2vec_format::{Link, Parameters, Strings, section};
use session2vec_kernels::softmax;
use session2vec_store::TopK;
use session2vec_text::{is_paired, keystrokes, normalise};

use super::endings::{Endings, SCANNED_WORDS};
use super::prefixes::key_of;
use super::table::PhraseTable;
use crate::answer::blend;
use crate::spelling::{Corrector, keyed_alias, sound_alias};
use crate::{Context, ContextVectors, Hit, Space};

/// With no session, the scores are shares among this many phrases.
const FEWEST_CANDIDATES: usize = 50;
/// A shorter prefix is one slip from too many phrases.
const SHORTEST_MISTYPED: usize = 4;
/// A rewording goes on as the last query did for this many more letters.
const REWORDED_LETTERS: usize = 3;

/// A phrase's weight, and its number.
type Weighted = (f32, u32);

impl Space {
    /// For each of `prefixes`, its `k` likeliest completions, with their shares of the chance as scores.
    ///
    /// The default model offers queries and phrases of titles that are spelt right and find something. Any other model
    /// offers its queries as they were typed. Nothing is ever added that `--min-users` withheld.
    pub fn complete(&self, prefixes: &[&str], context: &Context, k: usize) -> Result<Vec<Vec<Hit>>> {
        let ContextVectors { need, profile, seen, .. } = self.context_vectors(context, Kind::Query)?;
        let need = blend(need, profile.as_deref(), self.parameters().completion_profile_weight);
        let completer = PhraseTable::open(self)?
            .map(|table| Completer::new(self, table, need.as_deref(), &context.after, &seen, k));
        let completer = completer.transpose()?;
        let complete = |typed: &&str| match &completer {
            Some(completer) => completer.complete(typed),
            None => self.complete_as_typed(typed, need.as_deref(), &context.after, k),
        };
        prefixes.iter().map(complete).collect()
    }
}

struct Completer<'a> {
    table: PhraseTable<'a>,
    corrector: Corrector<'a>,
    parameters: &'a Parameters,
    need: Option<&'a [f32]>,
    /// The phrases of the session's queries, and of those that others went on to from its last.
    earlier: Vec<u32>,
    followers: Vec<u32>,
    /// The letters of its last query.
    latest: String,
    k: usize,
    /// How many of the heaviest matches are scored.
    pool: usize,
}

impl<'a> Completer<'a> {
    fn new(
        space: &'a Space,
        table: PhraseTable<'a>,
        need: Option<&'a [f32]>,
        after: &[String],
        seen: &[u32],
        k: usize,
    ) -> Result<Self> {
        let parameters = space.parameters();
        let links =
            seen.last().map(|&last| Result::<_>::Ok(space.file.lists::<Link>(&section::links(Kind::Query))?.get(last)));
        let links = links.transpose()?.unwrap_or_default();
        let pool = if need.is_some() { parameters.suggestions.session_candidates } else { FEWEST_CANDIDATES };
        // The right form of a misspelt query is no repeat, but just what the person wants next.
        let as_typed =
            |&query: &u32| table.of_query(query).filter(|&phrase| table.phrases[phrase as usize].query == query);
        Ok(Completer {
            corrector: Corrector::open(space)?,
            earlier: seen.iter().filter_map(as_typed).collect(),
            latest: after.last().map(|query| key_of(space.info().analyser, &normalise(query)).0).unwrap_or_default(),
            followers: links.iter().take(20).filter_map(|link| table.of_query(link.item)).collect(),
            // One phrase may match in several of its spellings.
            pool: pool.max(k.saturating_mul(3)),
            table,
            parameters,
            need,
            k,
        })
    }

    /// Each way to read the prefix is tried only if those before it give nothing.
    fn complete(&self, typed: &str) -> Result<Vec<Hit>> {
        let text = self.corrector.vocabulary.analyser.presentable(typed);
        let is_closed = typed.ends_with(char::is_whitespace);
        let hits = self.as_written(&text, is_closed)?;
        if !hits.is_empty() || text.is_empty() {
            return Ok(hits);
        }
        let key = self.key(&text, is_closed);
        if key.chars().count() >= SHORTEST_MISTYPED && !is_paired(&key) {
            let ranges = self.table.starts.nearly_starting(&key);
            let pool = self.pool / ranges.len().max(1) + self.k.min(self.pool);
            let found: Vec<Weighted> =
                ranges.into_iter().flat_map(|range| self.table.starts.heaviest(range, pool)).collect();
            if !found.is_empty() {
                return self.best(found);
            }
        }
        let (head, last) = self.endings().split(&text, is_closed);
        let with_head_corrected = || Some(format!("{} {last}", self.corrector.correct(head)?).trim_end().into());
        let respellings: [&dyn Fn() -> Option<String>; 3] =
            [&|| Some([head, self.in_other_script(text.rsplit(' ').next()?)?].concat()), &with_head_corrected, &|| {
                self.corrector.correct(&text)
            }];
        for respelt in respellings.into_iter().filter_map(|respell| respell()) {
            let hits = self.as_written(&respelt, is_closed)?;
            if !hits.is_empty() {
                return Ok(hits);
            }
        }
        Ok(Vec::new())
    }

    fn key(&self, text: &str, is_closed: bool) -> String {
        let (key, _) = key_of(self.corrector.vocabulary.analyser, text);
        if is_closed && !key.is_empty() { key + " " } else { key }
    }

    /// The phrases that start with `text` or have it at a later word, or else `text` with an ending.
    fn as_written(&self, text: &str, is_closed: bool) -> Result<Vec<Hit>> {
        let PhraseTable { starts, later_words, .. } = self.table;
        let key = self.key(text, is_closed);
        if key.is_empty() && !text.is_empty() {
            return Ok(Vec::new());
        }
        let mut found: Vec<Weighted> = starts.heaviest(starts.starting(&key), self.pool).collect();
        let is_cut_short = found.len() == self.pool;
        if is_cut_short {
            let analyser = self.corrector.vocabulary.analyser;
            let matches = |&&phrase: &&u32| key_of(analyser, self.table.texts.get(phrase)).0.starts_with(&key);
            found.extend(
                self.followers
                    .iter()
                    .filter(matches)
                    .map(|&phrase| (self.table.phrases[phrase as usize].weight, phrase)),
            );
        }
        if is_cut_short && self.latest.starts_with(&key) {
            // People mostly reword their last query, however rare it is.
            let start = &self.latest[..self.latest.ceil_char_boundary(key.len() + REWORDED_LETTERS)];
            found.extend(starts.heaviest(starts.starting(start), FEWEST_CANDIDATES));
        }
        // One letter starts some word of nearly everything.
        if key.len() > 1 {
            let later =
                later_words.heaviest(later_words.starting(&key), FEWEST_CANDIDATES.max(self.k.saturating_mul(3)));
            found.extend(later.map(|(weight, phrase)| (weight * self.parameters.suggestions.later_word, phrase)));
        }
        if !found.is_empty() {
            return self.best(found);
        }
        let finished = self.endings().of(text, is_closed);
        Ok(self.hits(finished.iter().map(|(weight, _)| weight.ln()).collect(), |place| &finished[place].1))
    }

    /// A phrase's chance follows its weight, and its cosine with the session.
    fn best(&self, mut found: Vec<Weighted>) -> Result<Vec<Hit>> {
        found.sort_unstable_by(|a, b| a.1.cmp(&b.1).then(b.0.total_cmp(&a.0)));
        found.dedup_by_key(|&mut (_, phrase)| phrase);
        let (weights, phrases): (Vec<f32>, Vec<u32>) = found.into_iter().unzip();
        let mut chances: Vec<f32> = weights.into_iter().map(f32::ln).collect();
        if let Some(need) = self.need {
            for ((chance, cosine), phrase) in chances.iter_mut().zip(self.table.cosines(need, &phrases)?).zip(&phrases)
            {
                // An earlier query is as near to the session as can be, though it is what the person has moved on from.
                *chance +=
                    if self.earlier.contains(phrase) { 0.0 } else { self.parameters.completion_cosine_weight * cosine };
            }
        }
        Ok(self.hits(chances, |place| self.table.texts.get(phrases[place])))
    }

    /// The best of some texts, from the logarithms of their chances.
    fn hits<'t>(&self, mut chances: Vec<f32>, text: impl Fn(usize) -> &'t str) -> Vec<Hit> {
        softmax(&mut chances);
        let best = TopK::of(self.k, chances.into_iter().zip(0..));
        best.into_iter().map(|(score, place)| Hit::of_query(text(place as usize).into(), score)).collect()
    }

    fn endings(&self) -> Endings<'a> {
        Endings { table: self.table, corrector: self.corrector }
    }

    /// The commonest word that `typed` starts in another keyboard layout, or in Latin letters.
    fn in_other_script(&self, typed: &str) -> Option<&'a str> {
        let vocabulary = &self.corrector.vocabulary;
        let starting = |keys: Strings<'a>, start: String| {
            (keys.first_from(&start)..keys.len() as u32)
                .take(SCANNED_WORDS)
                .take_while(move |&at| keys.get(at).starts_with(&start))
        };
        let is_foreign =
            |&word: &u32| vocabulary.is_sound(word) && vocabulary.letters.keys.get(word).is_ascii() != typed.is_ascii();
        let aliased = [keyed_alias(typed), sound_alias(typed)].into_iter().filter(|alias| alias.len() > 2);
        let aliased =
            aliased.flat_map(|alias| starting(vocabulary.aliases, alias)).map(|at| vocabulary.aliased[at as usize]);
        let words = aliased.chain(starting(vocabulary.letters.keys, keystrokes(typed))).filter(is_foreign);
        Some(vocabulary.shown.get(words.max_by_key(|&word| vocabulary.words[word as usize].count as u64)?))
    }
}
