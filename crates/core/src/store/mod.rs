//! Compact containers that every stage shares.

mod blocks;
mod dictionary;
mod float_file;
mod names;
mod ragged;
mod whole_file;

pub(crate) use blocks::BlockFile;
pub(crate) use dictionary::Dictionary;
pub(crate) use float_file::FloatFile;
pub(crate) use names::Names;
pub(crate) use ragged::{Lists, Ragged};
pub use whole_file::{WholeFile, remove_unfinished_files, write_whole};

/// In place of an id: there is none.
pub(crate) const NONE: u32 = u32::MAX;

/// `id`, unless it is [`NONE`].
pub(crate) fn some(id: u32) -> Option<u32> {
    (id != NONE).then_some(id)
}
