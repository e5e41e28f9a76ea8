//! Plain text (`--text`) as word ids, on disk.

use std::path::PathBuf;

use rayon::prelude::*;
use session2vec_logs::{ReadOptions, read_lines};
use session2vec_text::{WordBreaks, normalise_into};

use super::Counted;
use crate::store::{BlockFile, Dictionary, NONE};
use crate::{Event, Observer, Result};

/// A longer line is cut into sentences of this many words, as word2vec does.
const SENTENCE_WORDS: usize = 1000;
const BLOCK_NUMBERS: usize = 4096;
/// The lines that one thread cuts at a time.
const PIECE_BYTES: usize = 64 << 10;
const PIECES_A_THREAD: usize = 8;

/// Sentences of word ids. Read a block of them with [`sentences`].
#[derive(Debug)]
pub(crate) struct Prose {
    pub words: Counted,
    pub blocks: BlockFile,
}

impl Prose {
    pub fn read(paths: &[PathBuf], options: &ReadOptions, breaks: WordBreaks, observer: Observer<'_>) -> Result<Self> {
        let mut prose = Prose { words: Counted::default(), blocks: BlockFile::new()? };
        let (mut pieces, mut piece, mut block) = (Vec::new(), String::new(), Vec::new());
        for path in paths {
            let audit = read_lines(path, options, |line| -> Result<()> {
                piece.extend([line, "\n"]);
                if piece.len() >= PIECE_BYTES {
                    pieces.push(std::mem::replace(&mut piece, String::with_capacity(2 * PIECE_BYTES)));
                    if pieces.len() >= PIECES_A_THREAD * rayon::current_num_threads() {
                        prose.add(&mut pieces, breaks, &mut block)?;
                    }
                }
                Ok(())
            })?;
            observer(Event::FileRead(&audit));
        }
        pieces.push(piece);
        prose.add(&mut pieces, breaks, &mut block)?;
        prose.blocks.push(&mut block)?;
        Ok(prose)
    }

    pub fn is_empty(&self) -> bool {
        self.words.keys.is_empty()
    }

    /// Cuts `pieces` on all threads, and then numbers their new words in order, so that ids never depend on threads.
    fn add(&mut self, pieces: &mut Vec<String>, breaks: WordBreaks, block: &mut Vec<u32>) -> Result<()> {
        let known = self.words.len();
        let cut: Vec<_> = pieces.par_drain(..).map(|lines| cut(&lines, breaks, &self.words.keys)).collect();
        for (ids, new_words) in cut {
            let new_ids: Vec<u32> = new_words.ids().map(|word| self.words.add(&new_words[word], 0)).collect();
            for sentence in sentences(&ids).flat_map(|line| line.chunks(SENTENCE_WORDS)) {
                block.extend(sentence.iter().map(|&id| {
                    let word = (id as usize).checked_sub(known).map_or(id, |new| new_ids[new]);
                    self.words.counts[word as usize] += 1;
                    word
                }));
                block.push(NONE);
                if block.len() >= BLOCK_NUMBERS {
                    self.blocks.push(block)?;
                }
            }
        }
        Ok(())
    }
}

/// The words of `lines` as ids, and the words that are not `known`, whose ids follow its last.
fn cut(lines: &str, breaks: WordBreaks, known: &Dictionary) -> (Vec<u32>, Dictionary) {
    let (mut ids, mut new_words, mut text) = (Vec::new(), Dictionary::default(), String::new());
    for line in lines.split('\n') {
        normalise_into(line, &mut text);
        breaks.for_each_word(&text, |word| {
            ids.push(known.find(word).unwrap_or_else(|| known.len() as u32 + new_words.intern(word)));
        });
        ids.push(NONE);
    }
    (ids, new_words)
}

/// The sentences in a block of [`Prose`].
pub(crate) fn sentences(block: &[u32]) -> impl Iterator<Item = &[u32]> {
    block.split(|&word| word == NONE).filter(|sentence| !sentence.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_of_many_pieces_comes_back_word_for_word() {
        let mut rng = fastrand::Rng::with_seed(1);
        let lines: Vec<String> = (1..90_000).map(|line| format!("w{} w{}", rng.u32(..line), rng.u32(..50))).collect();
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, lines.join("\n")).unwrap();
        let read = || Prose::read(&[file.path().into()], &ReadOptions::default(), WordBreaks::Automatic, &|_| {});
        let prose = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(read).unwrap();

        let (mut found, mut counts) = (Vec::new(), vec![0; prose.words.len()]);
        let collect = |block: &[u32]| -> Result<()> {
            for words in sentences(block) {
                words.iter().for_each(|&word| counts[word as usize] += 1);
                found.push(words.iter().map(|&word| &prose.words.keys[word]).collect::<Vec<_>>().join(" "));
            }
            Ok(())
        };
        prose.blocks.for_each(collect).unwrap();
        assert!(found == lines && counts == prose.words.counts);
    }
}
