//! What an update did.

use std::collections::BTreeMap;

use serde::Serialize;
use session2vec_data::{Kind, Result, Variant};
use session2vec_kernels::normalise;
use session2vec_search::{Space, cosine};

/// Drift is measured on about this many items of each kind.
const MEASURED_ITEMS: usize = 10_000;

/// What an update did.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Update {
    /// Whether anything was new. If not, the output is the model as it was.
    pub changed: bool,
    /// The new searches.
    pub searches: u64,
    /// Files that were passed over because the model had learnt from them.
    pub repeated_files: usize,
    /// Searches of the other files that it had learnt from.
    pub repeated_searches: u64,
    /// Whether the model has a history, so that its counts are those of one training.
    pub has_history: bool,
    /// Rows of the history that passed the retention period.
    pub expired_rows: u64,
    /// Rows of the history that were erased, or lost their query or document.
    pub erased_rows: u64,
    /// How many items of each kind the model no longer holds.
    pub removed: BTreeMap<Kind, usize>,
    /// How many new items of each kind the model holds.
    pub added: BTreeMap<Kind, usize>,
    /// How far the vectors of the items that it had have moved.
    pub drift: BTreeMap<Kind, Drift>,
}

/// The cosines between items' old vectors and their new ones.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Drift {
    /// Their mean.
    pub mean: f32,
    /// One item in a hundred is below this.
    pub low: f32,
}

impl Update {
    /// Fills in how `new` differs from `old`.
    pub(crate) fn compare(&mut self, old: &Space, new: &Space) -> Result<()> {
        for (&kind, &items) in &new.info().items {
            self.added.insert(kind, items - shared_items(old, new, kind)?);
            self.drift.extend(drift(old, new, kind)?.map(|drift| (kind, drift)));
        }
        for (&kind, &items) in &old.info().items {
            self.removed.insert(kind, items - shared_items(old, new, kind)?);
        }
        Ok(())
    }
}

fn shared_items(old: &Space, new: &Space, kind: Kind) -> Result<usize> {
    if !old.holds(kind) || !new.holds(kind) {
        return Ok(0);
    }
    // Profiles that were under plain hashes are the same people under the new key.
    let were_plain = kind == Kind::User && old.profile_key()?.is_none();
    let given_key = new.profile_key()?.filter(|_| were_plain);
    let old = old.items(kind)?.keys;
    let new = new.items(kind)?.keys;
    if let Some(key) = given_key {
        return Ok((0..old.len() as u32).filter(|&id| new.find(&key.hash(old.get(id))).is_some()).count());
    }
    // Both are in order.
    let mut rest = (0..new.len() as u32).map(|id| new.get(id)).peekable();
    let is_shared = |&key: &&str| {
        while rest.next_if(|&other| other < key).is_some() {}
        rest.peek() == Some(&key)
    };
    Ok((0..old.len() as u32).map(|id| old.get(id)).filter(is_shared).count())
}

fn drift(old: &Space, new: &Space, kind: Kind) -> Result<Option<Drift>> {
    if !old.holds(kind) {
        return Ok(None);
    }
    let old_keys = old.items(kind)?.keys;
    let new_keys = new.items(kind)?.keys;
    let before = old.vectors(kind, Variant::A)?;
    let after = new.vectors(kind, Variant::A)?;
    let moved = |id: u32| {
        let mut vector = before.get(id);
        (normalise(&mut vector) > 0.0).then(|| cosine(after, &vector, new_keys.find(old_keys.get(id))?))?
    };
    let step = old_keys.len().div_ceil(MEASURED_ITEMS).max(1);
    let mut cosines: Vec<f32> = (0..old_keys.len() as u32).step_by(step).filter_map(moved).collect();
    cosines.sort_by(f32::total_cmp);
    let mean = (cosines.iter().copied().map(f64::from).sum::<f64>() / cosines.len() as f64) as f32;
    Ok(cosines.get(cosines.len() / 100).map(|&low| Drift { mean, low }))
}
