//! The flags that `train` and `compare` share.

use std::path::PathBuf;

use session2vec::{Analyser, Inputs, Settings};

#[derive(clap::Args)]
pub struct LearningFlags {
    /// A table of doc and title, and perhaps site and collection; its documents can be found though nobody clicked them
    #[arg(long, value_name = "FILE")]
    catalog: Option<PathBuf>,
    /// Plain text to learn words from; repeatable
    #[arg(long = "text", value_name = "FILE")]
    texts: Vec<PathBuf>,
    /// Hold a query, term or document only if this many people typed or opened it, or the catalogue or --text has it
    #[arg(long, value_name = "N", default_value_t = Settings::default().min_users)]
    min_users: u32,
    /// Cut text at spaces alone, because it is already tokenised
    #[arg(long, alias = "tokenized")]
    tokenised: bool,
    /// Seeds every random choice
    #[arg(long, value_name = "N", default_value_t = Settings::default().seed)]
    seed: u64,
}

impl LearningFlags {
    /// The default inputs, with these flags.
    pub fn inputs(&self) -> Inputs {
        Inputs { catalog: self.catalog.clone(), texts: self.texts.clone(), ..Inputs::default() }
    }

    pub fn settings(&self, rest: Settings) -> Settings {
        let analyser = if self.tokenised { Analyser::Spaces } else { Analyser::Automatic };
        Settings { min_users: self.min_users, seed: self.seed, analyser, ..rest }
    }
}
