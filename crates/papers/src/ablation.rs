//! Parts of training that an experiment can take away, to see what they do. `benches/papers` is their only user.

/// A build with the feature `ablations` reads one from `SESSION2VEC_ABLATION`. Any other build has none.
#[derive(Clone, Copy, Debug, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Ablation {
    /// Input vectors start at random and trees at zero.
    Word2vecStart,
    /// s2v+ mines no phrases.
    NoPhrases,
    /// A query under the min-count has no row, not a shared one.
    NoSharedRows,
    /// Session vectors stay at zero.
    NoSessionVectors,
}

impl Ablation {
    pub fn is_on(self) -> bool {
        cfg!(feature = "ablations")
            && std::env::var("SESSION2VEC_ABLATION").is_ok_and(|name| name == <&str>::from(self))
    }
}
