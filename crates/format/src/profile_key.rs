//! What a user's profile is stored under, in place of their id.

use bytemuck::{Pod, Zeroable};
use hmac::{Hmac, Mac};
use session2vec_store::Dictionary;
use sha2::{Digest, Sha256};

/// The first 128 bits of the SHA-256 of an id, in hexadecimal. A model with no key stores profiles under this.
pub fn plain_hash(id: &str) -> String {
    format!("{:x}", Sha256::digest(id))[..32].into()
}

/// A model's secret, without which nobody can test whether a profile is that of a given id.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct ProfileKey([u8; 32]);

impl ProfileKey {
    /// A hash of all the users and of a digest of their sessions. It takes the whole log to guess, and a run repeats.
    pub fn derived(users: &Dictionary, sessions: u64) -> Self {
        let mut hasher = Sha256::new_with_prefix(sessions.to_le_bytes());
        users.ids().for_each(|user| hasher.update(&users[user]));
        ProfileKey(hasher.finalize().into())
    }

    /// The first 128 bits of the HMAC-SHA-256 of a [`plain_hash`], so that a model with no key can be given one.
    pub fn hash(&self, plain_hash: &str) -> String {
        let mac = Hmac::<Sha256>::new_from_slice(&self.0).expect("HMAC takes a key of any length");
        format!("{:x}", mac.chain_update(plain_hash).finalize().into_bytes())[..32].into()
    }
}
