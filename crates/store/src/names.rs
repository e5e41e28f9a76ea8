//! Numbers for names that people spell in more than one way.

use std::ops::Index;

use serde::{Deserialize, Serialize};
use session2vec_text::normalise_into;

use crate::Dictionary;

/// Names that differ only in case, width or spacing share an id, and are shown as they were first spelt.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Names {
    spellings: Dictionary,
    normalised: Dictionary,
    #[serde(skip)]
    scratch: String,
}

impl Names {
    /// The id of `name`, which is added if no spelling of it is there.
    pub fn intern(&mut self, name: &str) -> u32 {
        normalise_into(name, &mut self.scratch);
        let id = self.normalised.intern(&self.scratch);
        if id as usize == self.spellings.len() {
            self.spellings.intern(name);
        }
        id
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        self.spellings.bytes() + self.normalised.bytes()
    }
}

impl Index<u32> for Names {
    type Output = str;

    fn index(&self, id: u32) -> &str {
        &self.spellings[id]
    }
}
