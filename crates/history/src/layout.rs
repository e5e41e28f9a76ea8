//! The layout of a history file: `MAGIC`, blocks, and a trailer.
//!
//! A block is its part (1 byte), its number (8), its length (4) and its ciphertext. Its plain text is a Zstandard frame
//! of records, each after its length (4). The trailer is a nonce, and then, encrypted, the blocks' key and
//! the sum of their heads' checksums.

use chacha20poly1305::Nonce;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The last byte is the version of the layout.
pub(crate) const MAGIC: &[u8; 8] = b"S2VHIST\x01";
pub(crate) const BLOCK_HEAD_BYTES: usize = 13;
pub(crate) const KEY_BYTES: usize = 32;
pub(crate) const NONCE_BYTES: usize = 12;
const TAG_BYTES: usize = 16;
pub(crate) const TRAILER_BYTES: usize = NONCE_BYTES + KEY_BYTES + size_of::<u64>() + TAG_BYTES;

/// What the records of a block are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Part {
    /// One record of settings and counts.
    Notes = 1,
    /// Cleaned rows of the log.
    Rows = 2,
    /// Documents of the catalogue.
    Catalog = 3,
    /// Rows of a labels file.
    Labels = 4,
    /// Pieces of plain text.
    Text = 5,
    /// Which product each page of the log shows.
    Items = 6,
}

/// What ties a history to one model.
#[derive(Clone, Copy)]
pub struct Seal {
    /// The key that the model holds.
    pub key: [u8; KEY_BYTES],
    /// The checksum of the model's file.
    pub model: u64,
}

/// Each file has a key of its own, so a counter is a safe nonce.
pub(crate) fn nonce_of(block: u64) -> Nonce {
    let mut nonce = [0; NONCE_BYTES];
    nonce[..size_of::<u64>()].copy_from_slice(&block.to_le_bytes());
    nonce.into()
}

/// The sum of these shows that no block is missing, or would be passed over as one of another part.
pub(crate) fn head_checksum(block: u64, part: u8) -> u64 {
    xxh3_64_with_seed(&block.to_le_bytes(), part.into())
}
