//! A vector for text that the model knows nothing about, for programs that need one for every text.
//!
//! It is a random direction that the text chooses, so that two such texts are far apart. It keeps out of the directions
//! along which the model's own vectors lie, so that it is far from those too.

use session2vec_data::{Kind, Result};
use session2vec_kernels::{View, add_scaled, dot, multiply, normalise};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::Space;
use crate::space::cached;

/// The model's directions are found from this many items of each kind, in this many rounds.
const SAMPLED_ITEMS: usize = 2048;
const ROUNDS: usize = 12;

impl Space {
    /// A unit vector of `dimensions` for `text`, which is always the same.
    ///
    /// With more dimensions than the model has, it lies in the added ones alone, where a document takes the odd and
    /// anything else the even. Its cosine with every real vector, and between those two sorts, is then exactly zero.
    pub fn placeholder(&self, text: &str, kind: Kind, dimensions: usize) -> Result<Vec<f32>> {
        let dim = self.info().dim;
        let seed = xxh3_64(format!("{kind} {}", session2vec_text::normalise(text)).as_bytes());
        let mut vector = noise(seed, dimensions);
        if dimensions > dim {
            let is_own = |at: usize| at >= dim && (at - dim) % 2 == usize::from(kind == Kind::Doc);
            vector.iter_mut().enumerate().filter(|(at, _)| !is_own(*at)).for_each(|(_, value)| *value = 0.0);
        } else {
            remove(&mut vector, cached(&self.cache.principal_directions, || self.principal_directions())?);
        }
        normalise(&mut vector);
        Ok(vector)
    }

    /// An orthonormal basis of the five eighths of the space in which its vectors mostly lie, by orthogonal iteration.
    fn principal_directions(&self) -> Result<Vec<f32>> {
        let dim = self.info().dim;
        let mut sample = Vec::new();
        for directions in [Kind::Doc, Kind::Query, Kind::Term].into_iter().filter_map(|kind| self.directions(kind).ok())
        {
            let ids = (0..directions.count()).step_by((directions.count() as usize).div_ceil(SAMPLED_ITEMS).max(1));
            sample.extend(ids.filter_map(|id| directions.unit(id)).flatten());
        }
        let mut moments = vec![0.0; dim * dim];
        multiply(&mut moments, View::new(&sample, dim).transposed(), View::new(&sample, dim), 1.0);
        // A small model has fewer directions than are looked for.
        moments.iter_mut().step_by(dim + 1).for_each(|own| *own += 0.01);
        let mut basis = noise(0, dim * 5 / 8 * dim);
        for _ in 0..ROUNDS {
            let before = basis.clone();
            multiply(&mut basis, View::new(&before, dim), View::new(&moments, dim), 1.0);
            for done in (0..basis.len()).step_by(dim) {
                let (earlier, rest) = basis.split_at_mut(done);
                remove(&mut rest[..dim], earlier);
                normalise(&mut rest[..dim]);
            }
        }
        Ok(basis)
    }
}

/// Numbers from −1 to 1, none of them 0.
fn noise(seed: u64, count: usize) -> Vec<f32> {
    let value = |at: u64| f32::from(xxh3_64_with_seed(&at.to_le_bytes(), seed) as i16 | 1) / f32::from(i16::MAX);
    (0..count as u64).map(value).collect()
}

/// Takes from `vector` its part along each row of an orthonormal `basis`.
fn remove(vector: &mut [f32], basis: &[f32]) {
    for direction in basis.chunks(vector.len()) {
        add_scaled(vector, direction, -dot(vector, direction));
    }
}
