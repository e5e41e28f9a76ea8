//! Plain text (`--text`) as word ids, on disk.

use std::path::PathBuf;

use session2vec_data::Result;
use session2vec_history::Part;
use session2vec_logs::{ReadOptions, read_lines};
use session2vec_store::{BlockFile, NONE};
use session2vec_text::normalise_into;

use crate::job::Job;
use crate::words::{number_words, pieces_at_once};
use crate::{Counted, Event, History, estimates};

/// A longer line is cut into sentences of this many words, as word2vec does.
const SENTENCE_WORDS: usize = 1000;
const BLOCK_NUMBERS: usize = 4096;
/// The lines that one thread cuts at a time.
const PIECE_BYTES: usize = 64 << 10;

/// Sentences of word ids. Read a block of them with [`sentences`].
#[derive(Debug)]
pub struct PlainText {
    /// Its words.
    pub words: Counted,
    /// Its sentences as word ids, each followed by `NONE`.
    pub blocks: BlockFile,
}

impl PlainText {
    /// Reads the history's text, and files that have a sentence or a paragraph on each line.
    pub fn read(paths: &[PathBuf], options: &ReadOptions, history: Option<&History>, job: Job<'_>) -> Result<Self> {
        let mut plain_text = PlainText { words: Counted::default(), blocks: BlockFile::new()? };
        let mut pieces = Vec::new();
        let mut piece = String::new();
        let mut block = Vec::new();
        let mut stored = history.map(|history| history.next.part(Part::Text));
        let mut add = |line: &str| -> Result<()> {
            stored.as_mut().map(|stored| stored.push(|out| out.extend(line.as_bytes()))).transpose()?;
            piece.extend([line, "\n"]);
            if piece.len() >= PIECE_BYTES {
                pieces.push(std::mem::replace(&mut piece, String::with_capacity(2 * PIECE_BYTES)));
                if pieces.len() >= pieces_at_once() {
                    plain_text.add(&std::mem::take(&mut pieces), &mut block, job)?;
                }
            }
            Ok(())
        };
        if let Some(kept) = history.and_then(|history| history.earlier.as_ref()) {
            kept.for_each(Part::Text, |line| add(&String::from_utf8_lossy(line)))?;
        }
        for path in paths {
            job.tell(Event::FileRead(&read_lines(path, options, &mut add)?))?;
        }
        stored.map(|mut stored| stored.flush()).transpose()?;
        pieces.push(piece);
        plain_text.add(&pieces, &mut block, job)?;
        plain_text.blocks.push(&mut block)?;
        Ok(plain_text)
    }

    /// Whether it has no words.
    pub fn is_empty(&self) -> bool {
        self.words.keys.is_empty()
    }

    fn add(&mut self, pieces: &[String], block: &mut Vec<u32>, job: Job<'_>) -> Result<()> {
        estimates::plain_words(job, &self.words)?;
        job.tell(Event::Advanced(0))?;
        let cut = number_words(pieces, job.settings.analyser, &mut self.words.keys, |lines, each| {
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

/// The sentences in a block of [`PlainText`].
pub fn sentences(block: &[u32]) -> impl Iterator<Item = &[u32]> {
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
        let read = || PlainText::read(&[file.path().into()], &ReadOptions::default(), None, Job::plain());
        let plain_text = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(read).unwrap();

        let mut found = Vec::new();
        let mut counts = vec![0; plain_text.words.len()];
        let collect = |block: &[u32]| -> Result<()> {
            for words in sentences(block) {
                words.iter().for_each(|&word| counts[word as usize] += 1);
                found.push(words.iter().map(|&word| &plain_text.words.keys[word]).collect::<Vec<_>>().join(" "));
            }
            Ok(())
        };
        plain_text.blocks.for_each(collect).unwrap();
        assert!(found == lines && counts == plain_text.words.counts);
    }
}
