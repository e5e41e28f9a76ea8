//! Documents' fields: which documents pass a filter, and the values that an answer shows.

use std::ops::Range;

use fixedbitset::FixedBitSet;
use session2vec_data::{Error, FieldType, Kind, Result, VALUE_SEPARATOR, as_flag, excerpt, fold_name};
use session2vec_format::section;
use session2vec_text::normalise;

use super::Space;
use crate::filter::{Filter, Operator};
use crate::{FieldValue, Hit};

/// The most values that the filters of one question may have together.
pub const FILTER_VALUES: usize = 1024;

/// The documents that pass a question's filters.
#[derive(Debug)]
pub(crate) struct Allowed {
    docs: FixedBitSet,
    count: usize,
}

impl Allowed {
    #[inline]
    pub fn has(&self, doc: u32) -> bool {
        self.docs.contains(doc as usize)
    }

    /// Whether a document passes. With no filters, all do.
    #[inline]
    pub fn test(allowed: Option<&Self>) -> impl Fn(u32) -> bool + Copy {
        move |doc| allowed.is_none_or(|allowed| allowed.has(doc))
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn docs(&self) -> impl Iterator<Item = u32> {
        self.docs.ones().map(|doc| doc as u32)
    }
}

impl Space {
    /// The items of `kind` that pass all `filters`, or `None` if there are none to pass.
    pub(crate) fn allowed(&self, filters: &[Filter], kind: Kind) -> Result<Option<Allowed>> {
        if filters.is_empty() {
            return Ok(None);
        } else if kind != Kind::Doc {
            return Err(Error::WrongCall("only documents have fields to filter by".into()));
        } else if filters.iter().map(|filter| filter.values.len()).sum::<usize>() > FILTER_VALUES {
            return Err(Error::WrongCall(format!("the filters are over the limit of {FILTER_VALUES} values")));
        }
        let mut allowed = FixedBitSet::with_capacity(self.items(Kind::Doc)?.keys.len());
        allowed.insert_range(..);
        for filter in filters {
            let field = self.field(&filter.field)?;
            let docs = self.file.lists::<u32>(&section::field_docs(field));
            let mut keys = filter
                .values
                .iter()
                .map(|value| self.keys_passing(field, filter, value))
                .collect::<Result<Vec<_>>>()?;
            keys.sort_by_key(|keys| keys.start);
            let docs = docs?;
            let mut having = FixedBitSet::with_capacity(allowed.len());
            let mut done = 0;
            for Range { start, end } in keys {
                having.extend((start.max(done)..end).flat_map(|key| docs.get(key as u32)).map(|&doc| doc as usize));
                done = done.max(end);
            }
            if filter.operator == Operator::NotEqual {
                allowed.difference_with(&having)
            } else {
                allowed.intersect_with(&having)
            }
        }
        Ok(Some(Allowed { count: allowed.count_ones(..), docs: allowed }))
    }

    /// Gives each document among `hits` its values of the fields with these `names`, or of all for `*`.
    pub fn show_fields<'h>(&self, names: &[String], hits: impl Iterator<Item = &'h mut Hit>) -> Result<()> {
        let infos = &self.info.fields;
        let mut shown = Vec::new();
        for name in names {
            if name == "*" { shown.extend(0..infos.len()) } else { shown.push(self.field(name)?) }
        }
        shown.sort_unstable();
        shown.dedup();
        for hit in hits.filter(|hit| hit.kind == Kind::Doc && !names.is_empty()) {
            let Some(doc) = self.items(Kind::Doc)?.keys.find(&hit.key) else { continue };
            let fields = hit.fields.get_or_insert_default();
            for &field in &shown {
                let cell = self.file.strings(&section::field_values(field))?.get(doc);
                fields.extend(value_of(cell, infos[field].field_type).map(|value| (infos[field].name.clone(), value)));
            }
        }
        Ok(())
    }

    /// What each document has in each keyword field.
    pub fn keyword_cells(&self) -> Result<Vec<&str>> {
        let mut texts = Vec::new();
        for (field, _) in self.info.fields.iter().enumerate().filter(|(_, info)| info.field_type == FieldType::Keyword)
        {
            let cells = self.file.strings(&section::field_values(field))?;
            texts.extend((0..cells.len() as u32).map(|doc| cells.get(doc)));
        }
        Ok(texts)
    }

    /// The number of the field called `name`, or else of the shortest whose name ends so, as `Variant Price` does.
    fn field(&self, name: &str) -> Result<usize> {
        let wanted = fold_name(name);
        let names = self.info.fields.iter().map(|field| field.name.as_str());
        let ends_so = |own: &str| {
            let mut later_words = own.match_indices([' ', '_', '.', '-', ':']).map(|(at, _)| &own[at..]);
            fold_name(own) == wanted || later_words.any(|words| fold_name(words) == wanted)
        };
        let found =
            names.clone().enumerate().filter(|(_, own)| ends_so(own)).min_by_key(|(_, own)| fold_name(own).len());
        found.map(|(field, _)| field).ok_or_else(|| {
            let held = match Vec::from_iter(names).join(", ") {
                held if held.is_empty() => "It has none: train it with a --catalog that has more columns".into(),
                held => format!("It has {held}"),
            };
            Error::WrongCall(format!("the model has no field \"{}\". {held}", excerpt(name)))
        })
    }

    /// The places among a field's keys of those that compare with `value` as `filter` asks; for `!=`, that equal it.
    fn keys_passing(&self, field: usize, filter: &Filter, value: &str) -> Result<Range<usize>> {
        let info = &self.info.fields[field];
        let refusal = |advice: &str| {
            Error::WrongCall(format!(
                "cannot filter by {}: {} is a {} field, so {advice}",
                excerpt(&filter.to_string()),
                info.name,
                info.field_type
            ))
        };
        let is_equality = matches!(filter.operator, Operator::Equal | Operator::NotEqual);
        if info.field_type == FieldType::Keyword && is_equality {
            let last_of_path = value.rsplit(" > ").next().unwrap_or(value);
            let key = self.file.strings(&section::field_keys(field))?.find(&normalise(last_of_path));
            return Ok(key.map_or(0..0, |key| key as usize..key as usize + 1));
        } else if !info.field_type.is_ordered() {
            let wanted = if is_equality { FieldType::Keyword } else { FieldType::Number };
            return Err(refusal(&format!("train with --fields '{}={wanted}' if it is meant as one", info.name)));
        }
        let [lowest, highest] = span_of(value, info.field_type).ok_or_else(|| {
            refusal(match info.field_type {
                FieldType::Number => "give a number such as 19.99",
                FieldType::Date => "give a year, month or day such as 2026-03-04",
                _ => "give true, false or a number",
            })
        })?;
        let keys = self.file.array::<f64>(&section::field_keys(field))?;
        let start = keys.partition_point(|&key| key < lowest);
        let end = keys.partition_point(|&key| key <= highest);
        Ok(match filter.operator {
            Operator::Equal | Operator::NotEqual => start..end,
            Operator::Less => 0..start,
            Operator::LessOrEqual => 0..end,
            Operator::Greater => end..keys.len(),
            Operator::GreaterOrEqual => start..keys.len(),
        })
    }
}

/// The lowest and highest numbers that `value` stands for. A year stands for all its days.
fn span_of(value: &str, field_type: FieldType) -> Option<[f64; 2]> {
    match (field_type, as_flag(value)) {
        (FieldType::Flag | FieldType::Stock, Some(true)) => Some([f64::MIN_POSITIVE, f64::MAX]),
        (FieldType::Flag | FieldType::Stock, Some(false)) => Some([f64::MIN, 0.0]),
        (FieldType::Date, _) => {
            let parts = value.split('-').map(|part| part.parse::<u16>().ok()).collect::<Option<Vec<_>>>()?;
            let fits = parts.len() <= 3
                && parts.iter().zip([1000..=9999, 1..=12, 1..=31]).all(|(part, range)| range.contains(part));
            let day =
                |missing: u16| (0..3).fold(0.0, |day, at| 100.0 * day + f64::from(*parts.get(at).unwrap_or(&missing)));
            fits.then(|| [day(0), day(99)])
        }
        _ => value
            .trim_matches(['$', '€', '£', '¥', ' '])
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite())
            .map(|number| [number; 2]),
    }
}

fn value_of(cell: &str, field_type: FieldType) -> Option<FieldValue> {
    let mut values = cell.split_terminator(VALUE_SEPARATOR);
    let mut numbers = values.clone().filter_map(|value| value.parse::<f64>().ok());
    let first = values.clone().next()?;
    Some(match field_type {
        FieldType::Keyword => FieldValue::Keywords(values.by_ref().map(String::from).collect()),
        FieldType::Number => FieldValue::Number(numbers.reduce(f64::min)?),
        FieldType::Flag | FieldType::Stock => FieldValue::Flag(numbers.any(|number| number > 0.0)),
        _ => FieldValue::Text(first.into()),
    })
}
