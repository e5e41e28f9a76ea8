//! The distribution of negatives: terms by their count to the power ¾.

use fastrand::Rng;

/// Draws rows in constant time, by Walker's alias method.
pub(super) struct Noise {
    /// For each row, the chance out of 2³² that it stands, and the row that is drawn in its place if not.
    slots: Vec<(u32, u32)>,
}

impl Noise {
    pub fn new(counts: &[u64]) -> Self {
        let mut shares: Vec<f64> = counts.iter().map(|&count| (count as f64).powf(0.75)).collect();
        let mean = shares.iter().sum::<f64>() / shares.len() as f64;
        shares.iter_mut().for_each(|share| *share /= mean);
        let rows = 0..shares.len() as u32;
        let mut slots: Vec<(u32, u32)> = rows.clone().map(|row| (u32::MAX, row)).collect();
        let (mut light, mut heavy): (Vec<u32>, Vec<u32>) = rows.partition(|&row| shares[row as usize] < 1.0);
        while let (Some(row), Some(&alias)) = (light.pop(), heavy.last()) {
            let share = shares[row as usize];
            slots[row as usize] = ((share * f64::from(u32::MAX)) as u32, alias);
            shares[alias as usize] -= 1.0 - share;
            if shares[alias as usize] < 1.0 {
                light.extend(heavy.pop());
            }
        }
        Noise { slots }
    }

    #[inline]
    pub fn draw(&self, rng: &mut Rng) -> u32 {
        let bits = rng.u64(..);
        let row = ((bits >> 32) * self.slots.len() as u64) >> 32;
        let (chance, alias) = self.slots[row as usize];
        std::hint::select_unpredictable((bits as u32) < chance, row as u32, alias)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_are_drawn_by_their_count_to_the_power_of_three_quarters() {
        let noise = Noise::new(&[256, 81, 16, 16, 1]);
        let mut rng = Rng::with_seed(1);
        let mut drawn = [0.0_f64; 5];
        (0..108_000).for_each(|_| drawn[noise.draw(&mut rng) as usize] += 1.0);
        for (drawn, expected) in drawn.into_iter().zip([64e3_f64, 27e3, 8e3, 8e3, 1e3]) {
            assert!((drawn - expected).abs() < 4.0 * expected.sqrt(), "{drawn} is not {expected}");
        }
    }
}
