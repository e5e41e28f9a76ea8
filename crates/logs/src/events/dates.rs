//! Settles whether `04/03/2026` has its day or its month first: once for a file, never for a value.

use crate::audit::Audit;
use crate::auditor::Place;
use crate::error::{Error, Result, excerpt};

const ADVICE: &str = "Pass --time-format day-first or --time-format month-first";

/// What one file's dates have shown.
#[derive(Clone, Default)]
struct Evidence {
    /// A line whose date can only be read in that way.
    day_first: Option<u64>,
    month_first: Option<u64>,
    /// The first date that can be read in both ways.
    open: Option<(u64, String)>,
}

#[derive(Default)]
pub(super) struct DateOrder(Vec<Evidence>);

impl DateOrder {
    /// Notes a date that can be read with its day first, its month first, or both.
    pub fn note(&mut self, place: Place, text: &str, day_first: bool, month_first: bool) {
        self.0.resize(self.0.len().max(place.file as usize + 1), Evidence::default());
        let evidence = &mut self.0[place.file as usize];
        if day_first && month_first {
            evidence.open.get_or_insert_with(|| (place.line, excerpt(text)));
        } else if day_first {
            evidence.day_first.get_or_insert(place.line);
        } else {
            evidence.month_first.get_or_insert(place.line);
        }
    }

    pub fn absorb(&mut self, other: DateOrder) {
        fn earliest<T: Ord>(own: &mut Option<T>, other: Option<T>) {
            *own = own.take().into_iter().chain(other).min();
        }
        self.0.resize(self.0.len().max(other.0.len()), Evidence::default());
        for (own, other) in self.0.iter_mut().zip(other.0) {
            earliest(&mut own.day_first, other.day_first);
            earliest(&mut own.month_first, other.month_first);
            earliest(&mut own.open, other.open);
        }
    }

    /// For each file, whether its day comes first. A file that does not show it follows the others.
    pub fn settle(&self, audit: &Audit) -> Result<Vec<bool>> {
        let any_day_first = self.0.iter().any(|evidence| evidence.day_first.is_some());
        let any_month_first = self.0.iter().any(|evidence| evidence.month_first.is_some());
        let settled = self.0.iter().zip(&audit.files).map(|(evidence, file)| match evidence {
            Evidence { day_first: Some(day), month_first: Some(month), .. } => {
                let problem = format!("this date has its day first, but the one on line {month} its month. {ADVICE}");
                Err(Error::at_line(&file.name, *day, problem))
            }
            Evidence { day_first: Some(_), .. } => Ok(true),
            Evidence { month_first: Some(_), .. } => Ok(false),
            Evidence { open: Some((line, text)), .. } if any_day_first == any_month_first => {
                let problem = format!("cannot tell whether the day or the month comes first in \"{text}\". {ADVICE}");
                Err(Error::at_line(&file.name, *line, problem))
            }
            _ => Ok(any_day_first),
        });
        settled.collect()
    }
}
