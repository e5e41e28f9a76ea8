//! Opens a model with its rules.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use session2vec::{Model, RulesFile};

/// Where a model's rules are, and whether it uses its indexes.
#[derive(clap::Args)]
pub struct Opening {
    /// A table of what to pin, bury, hide and block [default: MODEL.rules.csv, if it exists]
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    /// Always scan for neighbours, however large the model, and use no index
    #[arg(long)]
    pub exact: bool,
}

impl Opening {
    pub fn rules_file(&self, model: &Path) -> RulesFile {
        RulesFile::of(model, self.rules.as_deref())
    }

    pub fn open(&self, path: &Path) -> anyhow::Result<Model> {
        let model = Model::open(path)?;
        let model = if self.exact { model.exact() } else { model };
        if let Some(warning) = model.set_rules(self.rules_file(path).read()?)? {
            writeln!(io::stderr(), "{warning}")?;
        }
        Ok(model)
    }
}
