//! A is to B as C is to what?

use session2vec_data::{Kind, Result};
use session2vec_kernels::add_scaled;

use crate::answer::unit;
use crate::space::scan;
use crate::{Hit, Space};

impl Space {
    /// For each `[a, b, c]`, the `k` items of `kind` nearest to b − a + c, best first (Mikolov et al., 2013).
    ///
    /// The three are taken at unit length and are never results. There are none if the model knows nothing about one
    /// of them. Many questions at once are faster than one at a time.
    pub fn analogies(&self, questions: &[[&str; 3]], kind: Kind, k: usize) -> Result<Vec<Vec<Hit>>> {
        let vectors = self.vectors(kind, self.default_variant(kind, kind))?;
        let asked = questions.iter().map(|question| self.offset(question, kind)).collect::<Result<Vec<_>>>()?;
        let answer = |(question, found): (&[&str; 3], Vec<(f32, u32)>)| {
            let given = question.iter().map(|text| self.find(text, kind)).collect::<Result<Vec<_>>>()?;
            let others = found.into_iter().filter(|&(_, id)| !given.contains(&Some(id)));
            Ok(others.take(k).map(self.hits(kind)?).collect())
        };
        questions.iter().zip(scan::nearest(vectors, &asked, k.saturating_add(3))).map(answer).collect()
    }

    /// What an analogy is between, unless the caller says.
    pub fn analogy_kind(&self) -> Kind {
        if self.holds(Kind::Term) { Kind::Term } else { Kind::Query }
    }

    fn offset(&self, question: &[&str; 3], kind: Kind) -> Result<Option<Vec<f32>>> {
        let mut sum = vec![0.0; self.info().dim];
        for (text, sign) in question.iter().zip([-1.0, 1.0, 1.0]) {
            let Some(vector) = self.direction(text, kind)? else { return Ok(None) };
            add_scaled(&mut sum, &vector, sign);
        }
        Ok(unit(sum))
    }
}
