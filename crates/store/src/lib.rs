//! Containers that training and answering share, in memory and on disk.

mod blocks;
mod dictionary;
mod float_file;
mod names;
mod ragged;
mod sorted;
mod top_k;
mod whole_file;

pub use blocks::BlockFile;
pub use dictionary::Dictionary;
pub use float_file::FloatFile;
pub use names::Names;
pub use ragged::{Lists, Ragged};
pub use sorted::find_each;
pub use top_k::TopK;
pub use whole_file::{WholeFile, remove_unfinished_files, write_whole};

/// In place of an id: there is none.
pub const NONE: u32 = u32::MAX;

/// `id`, unless it is [`NONE`].
#[inline]
pub fn some(id: u32) -> Option<u32> {
    (id != NONE).then_some(id)
}
