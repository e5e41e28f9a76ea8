//! Which column fills which role.

use super::names::fold;
use crate::error::{Error, excerpt};
use crate::options::ReadOptions;

/// What a column is for.
#[derive(Clone, Copy)]
pub(crate) struct Role {
    /// Its name in `--columns`.
    pub name: &'static str,
    /// Lists of the column names that mean it, best first.
    pub aliases: &'static [&'static str],
    pub required: bool,
}

impl Role {
    pub const fn needed(name: &'static str, aliases: &'static [&'static str]) -> Role {
        Role { name, aliases, required: true }
    }

    pub const fn optional(name: &'static str, aliases: &'static [&'static str]) -> Role {
        Role { name, aliases, required: false }
    }
}

/// The roles of one kind of table, with the columns that the user named for them.
pub(crate) struct Schema<'a> {
    pub roles: &'a [Role],
    named: Vec<Option<&'a str>>,
    /// Whether a column that the user named must be there. One `--columns` serves a log and its catalogue.
    strict: bool,
}

/// A role and how well a column's name fits it; lower is better, and 0 is the user's word.
pub(crate) type Fit = (usize, usize);

impl<'a> Schema<'a> {
    pub fn new(roles: &'a [Role], options: &'a ReadOptions, strict: bool) -> Self {
        Schema { roles, named: roles.iter().map(|role| options.columns.name_for(role.name)).collect(), strict }
    }

    /// The roles that a column of this name can fill.
    pub fn fits(&self, name: &str) -> Vec<Fit> {
        if name.len() > 200 {
            return Vec::new();
        }
        let folded = fold(name);
        let is_named =
            |given: &str| !given.is_empty() && (given == name || !folded.is_empty() && fold(given) == folded);
        let named: Vec<Fit> = (0..self.roles.len())
            .filter(|role| self.named[*role].is_some_and(is_named))
            .map(|role| (role, 0))
            .collect();
        if !named.is_empty() {
            return named;
        }
        // "Time (UTC)" is a time, and the nested `search.query` a query, unless a better name is there.
        let bare = name.split(['(', '[', '（']).next().unwrap_or(name);
        let last = name.rsplit('.').next().filter(|last| !["id", "name", "url"].contains(last)).unwrap_or(name);
        let spellings = [folded, fold(bare), fold(last)];
        let by_alias = spellings.iter().enumerate().find_map(|(spelling, name)| {
            let open = self.roles.iter().enumerate().filter(|(role, _)| self.takes_aliases(*role));
            let fits = open.filter_map(|(index, role)| {
                let rank = role.aliases.iter().flat_map(|list| list.split(' ')).position(|alias| alias == name)?;
                Some((index, 1 + spelling * 1_000 + rank))
            });
            fits.min_by_key(|(_, rank)| *rank)
        });
        by_alias.into_iter().collect()
    }

    fn takes_aliases(&self, role: usize) -> bool {
        self.named[role].is_none_or(|name| !self.strict && !name.is_empty())
    }

    /// For each role, the index of the best of `names`.
    pub fn assign<'n>(&self, names: impl Iterator<Item = &'n str>) -> Vec<Option<usize>> {
        let mut best = vec![None; self.roles.len()];
        for (column, name) in names.enumerate().filter(|(_, name)| !name.is_empty()) {
            for (role, rank) in self.fits(name) {
                best[role] = Some(best[role].map_or((rank, column), |other| (rank, column).min(other)));
            }
        }
        best.into_iter().map(|best| best.map(|(_, column)| column)).collect()
    }

    /// The first role that must be filled and is not.
    pub fn missing(&self, is_filled: impl Fn(usize) -> bool) -> Option<usize> {
        let is_named = |role: usize| self.strict && self.named[role].is_some_and(|name| !name.is_empty());
        (0..self.roles.len()).find(|&role| (self.roles[role].required || is_named(role)) && !is_filled(role))
    }

    pub fn missing_error(&self, file: &str, line: u64, role: usize, names: &[&str]) -> Error {
        let found = names.iter().take(30).map(|name| format!("\"{}\"", excerpt(name))).collect::<Vec<_>>().join(", ");
        let role_name = self.roles[role].name;
        let problem = match self.named[role] {
            _ if names.iter().any(|name| name.contains(['\0', '\u{ffff}'])) => {
                "this is not UTF-8 text. If it is a table, name its encoding, as in --encoding gb18030 or --encoding utf-16le"
                    .to_owned()
            }
            Some(name) if !name.is_empty() => {
                format!("there is no column \"{name}\", which --columns names as {role_name}. The columns are {found}")
            }
            _ => format!("no {role_name} column among {found}. Name it with --columns {role_name}=NAME"),
        };
        Error::at_line(file, line, problem)
    }
}
