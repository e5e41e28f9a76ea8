//! Watches the dictionaries fill while a file is read.

use session2vec_data::Result;

use crate::Event;
use crate::job::Job;

/// Memory is checked, and the observer may stop the run, after this many sessions or rows.
const CHECKED_EVERY: u64 = 256;

pub(crate) struct Gauge<'a> {
    job: Job<'a>,
    /// What the reader holds.
    besides: usize,
    rows: u64,
    /// The bytes that each row took, once memory has run out. The rest are only counted, to tell what all would need.
    full: Option<f64>,
}

impl<'a> Gauge<'a> {
    pub fn new(job: Job<'a>, besides: usize) -> Self {
        Gauge { job, besides, rows: 0, full: None }
    }

    /// Whether to take another row, given what the dictionaries hold.
    pub fn has_room(&mut self, held: impl FnOnce() -> usize) -> Result<bool> {
        self.rows += 1;
        if self.rows.is_multiple_of(CHECKED_EVERY) {
            self.job.tell(Event::Advanced(0))?;
            let held = held();
            // A hash table that grows is in memory twice for a moment.
            if self.full.is_none() && self.job.reserve(held + held / 2 + self.besides).is_err() {
                self.full = Some(held as f64 / self.rows as f64);
            }
        }
        Ok(self.full.is_none())
    }

    /// Tells that the file was `read`, or refuses it.
    pub fn end(self, read: Event<'_>) -> Result<()> {
        self.check()?;
        self.job.tell(read)
    }

    /// Refuses the file if memory ran out.
    pub fn check(&self) -> Result<()> {
        let Some(each) = self.full else { return Ok(()) };
        Err(self.job.budget.expecting((each * self.rows as f64) as usize).refusal())
    }
}
