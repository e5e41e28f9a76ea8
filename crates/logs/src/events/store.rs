//! Holds cleaned events until all are read, then joins them by query id and keys them by person.

use super::aliases::Aliases;
use super::{Event, Facts, Items, Key, Sorter, join, session_hash};
use crate::auditor::Auditor;
use crate::error::Result;

/// One thread's events.
pub(crate) struct Store {
    facts: Facts,
    aliases: Aliases,
    /// Events with a query id, which wait for the others that have it.
    unjoined: Sorter,
    ready: Sorter,
}

impl Store {
    pub fn new(memory: usize) -> Self {
        let seventh = memory / 7;
        Store {
            facts: Facts::default(),
            aliases: Aliases::new(seventh),
            unjoined: Sorter::new(seventh),
            ready: Sorter::new(5 * seventh),
        }
    }

    pub fn push(&mut self, event: &Event<'_>) -> Result<()> {
        self.aliases.note(event)?;
        if event.has_ids_alone() {
            return Ok(());
        }
        if event.query_id.is_empty() {
            return push_ready(&mut self.ready, &mut self.facts, event);
        }
        self.unjoined.push(Key { group: session_hash(event.query_id), within: 0 }, |out| event.encode(out))
    }

    /// The events, keyed by person, and what they showed of the log.
    pub fn finish(
        stores: Vec<Store>,
        items: Items,
        memory: usize,
        auditor: &mut Auditor,
    ) -> Result<(Vec<Sorter>, Facts)> {
        let mut facts = Facts { items, ..Facts::default() };
        stores.iter().for_each(|store| facts.absorb(&store.facts));
        let (mut aliases, (unjoined, mut ready)): (Vec<_>, (Vec<_>, Vec<_>)) =
            stores.into_iter().map(|store| (store.aliases, (store.unjoined, store.ready))).unzip();
        join::join(unjoined, &mut aliases[0], auditor, &mut |event| push_ready(&mut ready[0], &mut facts, event))?;
        facts.identities = Aliases::resolve(aliases, facts.constant_session())?;
        if facts.identities.joined() == 0 {
            return Ok((ready, facts));
        }
        let mut by_person = Sorter::new(memory / 8 * 3);
        Sorter::drain(ready, |key, record| {
            by_person
                .push(Key { group: facts.identities.person(key.group), ..key }, |out| out.extend_from_slice(record))
        })?;
        Ok((vec![by_person], facts))
    }
}

fn push_ready(ready: &mut Sorter, facts: &mut Facts, event: &Event<'_>) -> Result<()> {
    facts.note(event);
    ready.push(event.key(), |out| event.encode(out))
}
