//! Plain text (`--text`) as word ids, on disk.

use std::path::PathBuf;

use session2vec_logs::{ReadOptions, read_lines};
use session2vec_text::{WordBreaks, normalise_into};

use super::Counted;
use crate::Result;
use crate::store::{BlockFile, NONE};

/// A longer line is cut into sentences of this many words, as word2vec does.
const SENTENCE_WORDS: usize = 1000;
const BLOCK_NUMBERS: usize = 4096;

/// Sentences of word ids. Read a block of them with [`sentences`].
#[derive(Debug)]
pub(crate) struct Prose {
    pub words: Counted,
    pub blocks: BlockFile,
}

impl Prose {
    pub fn read(paths: &[PathBuf], options: &ReadOptions, word_breaks: WordBreaks) -> Result<Self> {
        let mut prose = Prose { words: Counted::default(), blocks: BlockFile::new()? };
        let (mut text, mut line, mut block) = (String::new(), Vec::new(), Vec::new());
        for path in paths {
            read_lines(path, options, |raw| -> Result<()> {
                normalise_into(raw, &mut text);
                line.clear();
                word_breaks.for_each_word(&text, |word| line.push(prose.words.add(word, 1)));
                for sentence in line.chunks(SENTENCE_WORDS) {
                    block.extend_from_slice(sentence);
                    block.push(NONE);
                    if block.len() >= BLOCK_NUMBERS {
                        prose.blocks.push(&mut block)?;
                    }
                }
                Ok(())
            })?;
        }
        prose.blocks.push(&mut block)?;
        Ok(prose)
    }

    pub fn is_empty(&self) -> bool {
        self.words.keys.is_empty()
    }
}

/// The sentences in a block of [`Prose`].
pub(crate) fn sentences(block: &[u32]) -> impl Iterator<Item = &[u32]> {
    block.split(|&word| word == NONE).filter(|sentence| !sentence.is_empty())
}
