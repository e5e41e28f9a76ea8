//! Who typed what: the counts behind `--min-users`.

use super::Sessions;
use crate::Result;

impl Sessions {
    /// Whether at least `min_users` distinct people typed each of `items` things. `items_of` lists those in a query.
    pub fn typed_by_enough<Items: IntoIterator<Item = u32>>(
        &self,
        min_users: u32,
        items: usize,
        items_of: impl Fn(u32) -> Items,
    ) -> Result<Vec<bool>> {
        if min_users <= 1 {
            return Ok(vec![true; items]);
        }
        Ok(self.people_by_item(items, items_of)?.map(|people| people >= min_users).collect())
    }

    /// How many distinct people typed each of `items` things.
    pub fn people_by_item<Items: IntoIterator<Item = u32>>(
        &self,
        items: usize,
        items_of: impl Fn(u32) -> Items,
    ) -> Result<impl Iterator<Item = u32>> {
        // One person's sessions are consecutive, so the last person seen tells whether this one is new.
        let mut tallies = vec![(0_u32, 0_u32); items];
        self.for_each(|session| {
            for item in session.searches.iter().flat_map(|search| items_of(search.query)) {
                let (last_person, people) = &mut tallies[item as usize];
                if *last_person != session.visit.person {
                    *last_person = session.visit.person;
                    *people = people.saturating_add(session.visit.people);
                }
            }
        })?;
        Ok(tallies.into_iter().map(|(_, people)| people))
    }
}
