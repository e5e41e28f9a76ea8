//! An open model, and what it says of itself.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;
use session2vec_kernels::dot;
use session2vec_search::Space;

use crate::options::options;
use crate::rules::Rules;
use crate::{Collections, Indexing, Info, Kind, Result, Tuning, check_text};

/// The items of each kind that are shown for a dimension.
const SALIENT: usize = 5;

/// A trained model, open for questions. Opening reads almost nothing, and any number of threads may share it.
#[derive(Debug)]
pub struct Model {
    pub(crate) space: Space,
    pub(crate) rules: Rules,
}

options! {
    /// The options of [`Model::describe`].
    pub struct InfoOptions {
        /// Check every byte of the file against its checksums
        #[arg(long)]
        pub verify: bool,
        /// Show the salient terms, queries and brands or sites of each dimension
        #[arg(long)]
        pub dimensions: bool,
    }
}

/// For each dimension, the frequent terms, queries and sites with the largest values in it.
pub type Dimensions = Vec<BTreeMap<Kind, Vec<String>>>;

/// What `info` tells of a model.
#[derive(Clone, Debug, Serialize)]
pub struct Description<'a> {
    /// The version of its file's format.
    pub format_version: u32,
    /// The size of its file.
    pub bytes: u64,
    /// Its settings and counts.
    #[serde(flatten)]
    pub info: &'a Info,
    /// What its classifier knows, if it has one.
    pub collections: Option<Collections>,
    /// The salient items, if they were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dimensions: Option<Dimensions>,
}

impl Model {
    pub(crate) fn at(space: Space, path: &Path) -> Self {
        Model { space, rules: Rules::beside(path) }
    }

    /// Maps the model at `path`. Its answers obey the rules in `path` + `.rules.csv`, if there is such a file.
    ///
    /// **The file must not be written over or shortened while the `Model` lives:** that gives wrong answers, or ends
    /// the process by `SIGBUS`. Removing it is fine, and so is renaming another over it, which is how this library
    /// saves. Where a tool such as `cp` may write to `path`, use [`Model::open_copy`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Space::open(path.as_ref()).map(|space| Model::at(space, path.as_ref()))
    }

    /// Maps a private copy, in `TMPDIR`, of the model at `path`, so that writing over the original does no harm.
    pub fn open_copy(path: impl AsRef<Path>) -> Result<Self> {
        Space::open_copy(path.as_ref()).map(|space| Model::at(space, path.as_ref()))
    }

    /// The model whose file has these bytes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Space::from_bytes(bytes).map(|space| Model { space, rules: Rules::default() })
    }

    /// The bytes of its file.
    pub fn as_bytes(&self) -> &[u8] {
        self.space.as_bytes()
    }

    /// Saves a copy at `path`, which keeps its old contents unless all goes well.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.space.save(path.as_ref())
    }

    /// Checks the whole file. Questions check only the parts that they use.
    pub fn verify(&self) -> Result<()> {
        self.space.verify()
    }

    /// Works out now what the first questions would wait for, and indexes the spellings. It takes time and memory,
    /// which many questions repay. No answer changes.
    pub fn prepare(&self) -> Result<()> {
        self.space.prepare()
    }

    /// Sixteen hexadecimal digits that tell this model from any other.
    pub fn id(&self) -> String {
        self.space.model_id()
    }

    /// Its settings and counts.
    pub fn info(&self) -> &Info {
        self.space.info()
    }

    /// What its classifier knows, if it has one.
    pub fn collections(&self) -> Result<Option<Collections>> {
        self.space.collections()
    }

    /// The salient items of each dimension: table 1 of the session2vec paper.
    pub fn dimensions(&self) -> Result<Dimensions> {
        self.space.salient(SALIENT)
    }

    /// The command `info`.
    pub fn describe(&self, options: &InfoOptions) -> Result<Description<'_>> {
        if options.verify {
            self.verify()?;
        }
        Ok(Description {
            format_version: self.space.file().version(),
            bytes: self.space.bytes(),
            info: self.info(),
            collections: self.collections()?,
            dimensions: options.dimensions.then(|| self.dimensions()).transpose()?,
        })
    }

    /// The kinds of item that have vectors.
    pub fn kinds(&self) -> Vec<Kind> {
        self.info().items.keys().copied().filter(|&kind| self.space.directions(kind).is_ok()).collect()
    }

    /// What people call its items of a kind: the kind's name, or `brand` for sites that are brands.
    pub fn label(&self, kind: Kind) -> String {
        self.keys(kind).map_or_else(|_| kind.to_string(), |keys| kind.label(keys))
    }

    /// The text or id of every item of a kind, in sorted order.
    pub fn keys(&self, kind: Kind) -> Result<impl ExactSizeIterator<Item = &str>> {
        let keys = self.space.items(kind)?.keys;
        Ok((0..keys.len() as u32).map(move |id| keys.get(id)))
    }

    /// The cosine of a query with each of some others, where the model knows both.
    pub fn cosines(&self, query: &str, others: &[&str]) -> Result<Vec<Option<f32>>> {
        let direction = |text| self.space.direction(check_text(text)?, Kind::Query);
        let Some(asked) = direction(query)? else { return Ok(vec![None; others.len()]) };
        others.iter().map(|other| Ok(direction(other)?.map(|other| dot(&asked, &other)))).collect()
    }

    /// The same model, which compares a question with every item, and uses no index of neighbours.
    pub fn exact(self) -> Self {
        Model { space: self.space.exact(), ..self }
    }

    /// Whether any kind has too many items to scan for every question, and no index.
    ///
    /// The default model is saved with those of its documents and queries.
    pub fn needs_index(&self) -> bool {
        !self.space.unindexed_kinds().is_empty()
    }

    /// Gives each such kind an index in memory. It ends with [`Error::Stopped`](crate::Error::Stopped) if it is cut short.
    pub fn index(&self, indexing: &Indexing<'_>) -> Result<()> {
        self.space.build_indexes(indexing)
    }

    /// The kinds whose neighbours are found through an index, with how widely it is searched.
    pub fn indexes(&self) -> Result<BTreeMap<Kind, Tuning>> {
        self.space.tunings()
    }
}
