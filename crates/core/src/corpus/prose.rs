//! Plain text (`--text`) as word ids, on disk.

use std::path::PathBuf;

use session2vec_logs::{ReadOptions, read_lines};
use session2vec_text::normalise_into;

use super::Counted;
use super::words::{number_words, pieces_at_once};
use crate::job::Job;
use crate::store::{BlockFile, NONE};
use crate::{Event, Result};

/// A longer line is cut into sentences of this many words, as word2vec does.
const SENTENCE_WORDS: usize = 1000;
const BLOCK_NUMBERS: usize = 4096;
/// The lines that one thread cuts at a time.
const PIECE_BYTES: usize = 64 << 10;

/// Sentences of word ids. Read a block of them with [`sentences`].
#[derive(Debug)]
pub(crate) struct Prose {
    pub words: Counted,
    pub blocks: BlockFile,
}

impl Prose {
    pub fn read(paths: &[PathBuf], options: &ReadOptions, job: Job<'_>) -> Result<Self> {
        let mut prose = Prose { words: Counted::default(), blocks: BlockFile::new()? };
        let (mut pieces, mut piece, mut block) = (Vec::new(), String::new(), Vec::new());
        for path in paths {
            let audit = read_lines(path, options, |line| -> Result<()> {
                piece.extend([line, "\n"]);
                if piece.len() >= PIECE_BYTES {
                    pieces.push(std::mem::replace(&mut piece, String::with_capacity(2 * PIECE_BYTES)));
                    if pieces.len() >= pieces_at_once() {
                        prose.add(&std::mem::take(&mut pieces), &mut block, job)?;
                    }
                }
                Ok(())
            })?;
            job.tell(Event::FileRead(&audit))?;
        }
        pieces.push(piece);
        prose.add(&pieces, &mut block, job)?;
        prose.blocks.push(&mut block)?;
        Ok(prose)
    }

    pub fn is_empty(&self) -> bool {
        self.words.keys.is_empty()
    }

    fn add(&mut self, pieces: &[String], block: &mut Vec<u32>, job: Job<'_>) -> Result<()> {
        job.budget.expecting(2 * self.words.bytes()).holding(self.words.bytes() * 3 / 2)?;
        job.tell(Event::Advanced(0))?;
        let cut = number_words(pieces, job.settings.word_breaks, &mut self.words.keys, |lines, each| {
            let mut text = String::new();
            for line in lines.split('\n') {
                normalise_into(line, &mut text);
                each(&text);
            }
        });
        self.words.counts.resize(self.words.keys.len(), 0);
        for sentence in cut.iter().flat_map(|ids| sentences(ids)).flat_map(|line| line.chunks(SENTENCE_WORDS)) {
            sentence.iter().for_each(|&word| self.words.counts[word as usize] += 1);
            block.extend(sentence.iter().chain([&NONE]));
            if block.len() >= BLOCK_NUMBERS {
                self.blocks.push(block)?;
            }
        }
        Ok(())
    }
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
        let read = || Prose::read(&[file.path().into()], &ReadOptions::default(), Job::plain());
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
