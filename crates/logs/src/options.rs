//! What the caller can say about the input. Each option parses from the text of its flag.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use session2vec_data::FieldTypes;

use crate::values::kind::Kind;
use crate::values::time::TimeFormat;

/// How to read. The defaults suit any file that says what it is.
#[derive(Clone, Debug)]
pub struct ReadOptions {
    /// Columns whose names are not recognised.
    pub columns: Columns,
    /// Event names that are not recognised.
    pub events: EventNames,
    /// The format of the logs; `None` tells it from each file.
    pub format: Option<Format>,
    /// The encoding of files without a byte-order mark; `None` is UTF-8.
    pub encoding: Option<Encoding>,
    /// How times are written; `None` tells it from the values.
    pub time_format: Option<TimeFormat>,
    /// The URL parameter that holds the query in an access log or GA4 export; `None` takes the usual ones.
    pub query_param: Option<String>,
    /// The pause that ends a session. `None` is 15 minutes, and leaves a log's own sessions uncut.
    pub session_gap: Option<Duration>,
    /// The types of a catalogue's columns, where they are not to be told from the data.
    pub fields: FieldTypes,
    /// Whether logs with no rows are no error.
    pub may_be_empty: bool,
    /// Whether the rows are one night or shard of a log whose ids tell people apart, though these rows' may not.
    pub is_share_of_users: bool,
    /// Threads to use.
    pub threads: usize,
    /// Bytes that the sort may hold before it spills to a temporary file.
    pub memory: usize,
    /// Bytes that one file may need at once: a workbook's strings, a Parquet file's pages, a parsed JSON record.
    pub file_memory: usize,
}

impl Default for ReadOptions {
    fn default() -> Self {
        ReadOptions {
            columns: Columns::default(),
            events: EventNames::default(),
            format: None,
            encoding: None,
            time_format: None,
            query_param: None,
            session_gap: None,
            fields: FieldTypes::default(),
            may_be_empty: false,
            is_share_of_users: false,
            threads: std::thread::available_parallelism().map_or(1, usize::from),
            memory: 512 << 20,
            file_memory: crate::limits::FILE_MEMORY,
        }
    }
}

/// The options that say how a site's files are written. A model's history remembers them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ReadingFlags {
    columns: Vec<(String, String)>,
    events: EventNames,
    format: Option<Format>,
    encoding: Option<String>,
    time_format: Option<TimeFormat>,
    query_param: Option<String>,
    session_gap: Option<Duration>,
    #[serde(default)]
    fields: FieldTypes,
}

impl ReadOptions {
    /// These options, with the `earlier` flags for whatever they leave open.
    pub fn after(&self, earlier: &ReadingFlags) -> ReadOptions {
        let is_open =
            |(_, name): &&(Kind, String)| !self.events.0.iter().any(|given| given.1.eq_ignore_ascii_case(name));
        ReadOptions {
            columns: Columns { remembered: earlier.columns.clone(), ..self.columns.clone() },
            events: EventNames(self.events.0.iter().chain(earlier.events.0.iter().filter(is_open)).cloned().collect()),
            format: self.format.or(earlier.format),
            encoding: self.encoding.or(earlier.encoding.as_ref().and_then(|name| name.parse().ok())),
            time_format: self.time_format.clone().or_else(|| earlier.time_format.clone()),
            query_param: self.query_param.clone().or_else(|| earlier.query_param.clone()),
            session_gap: self.session_gap.or(earlier.session_gap),
            fields: self.fields.after(&earlier.fields),
            ..self.clone()
        }
    }

    /// The flags to remember.
    pub fn flags(&self) -> ReadingFlags {
        let columns: BTreeMap<_, _> = self.columns.remembered.iter().chain(&self.columns.given).cloned().collect();
        ReadingFlags {
            columns: columns.into_iter().collect(),
            events: self.events.clone(),
            format: self.format,
            encoding: self.encoding.map(|encoding| encoding.0.name().into()),
            time_format: self.time_format.clone(),
            query_param: self.query_param.clone(),
            session_gap: self.session_gap,
            fields: self.fields.clone(),
        }
    }
}

fn pairs(text: &str) -> impl Iterator<Item = Result<(&str, &str), String>> {
    text.split(',').filter(|pair| !pair.trim().is_empty()).map(|pair| match pair.split_once('=') {
        Some((left, right)) => Ok((left.trim(), right.trim())),
        None => Err(format!("\"{pair}\" has no \"=\"")),
    })
}

/// Roles and the columns that fill them, as in `time=a,query=search.text`. An empty name leaves a role unfilled.
#[derive(Clone, Debug, Default)]
pub struct Columns {
    given: Vec<(String, String)>,
    /// Those of an earlier run. A file need not have them.
    remembered: Vec<(String, String)>,
}

impl Columns {
    const ROLES: &str = "time date user client session query query_id doc page title site rank count clicked clicks type dwell dwell_ms \
                         event collection agent people impressions results sku url handle group variant_id variant_sku barcode \
                         address forwarded method target params status referrer candidate grade label";

    pub(crate) fn name_for(&self, role: &str) -> Option<&str> {
        self.remembered.iter().chain(&self.given).rfind(|(known, _)| known == role).map(|(_, name)| name.as_str())
    }

    /// Whether this run was told the column for `role`.
    pub(crate) fn is_given(&self, role: &str) -> bool {
        self.given.iter().any(|(known, _)| known == role)
    }
}

impl FromStr for Columns {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let columns = pairs(text).map(|pair| {
            let (role, name) = pair?;
            let role = if role.eq_ignore_ascii_case("brand") { "site" } else { role };
            match Self::ROLES.split(' ').find(|known| known.eq_ignore_ascii_case(role)) {
                Some(role) => Ok((role.to_owned(), name.to_owned())),
                None => Err(format!("\"{role}\" is not a role. Write ROLE=COLUMN, with one of: {}", Self::ROLES)),
            }
        });
        columns.collect::<Result<_, _>>().map(|given| Columns { given, remembered: Vec::new() })
    }
}

/// What a log's own event names mean, as in `click=tile_tap,cart=bag,ignore=view`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct EventNames(Vec<(Kind, String)>);

impl EventNames {
    pub(crate) fn kind_of(&self, name: &str) -> Kind {
        let given = self.0.iter().find(|(_, known)| known.eq_ignore_ascii_case(name));
        given.map_or_else(|| Kind::of(name), |(kind, _)| *kind)
    }
}

impl FromStr for EventNames {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let names = pairs(text).map(|pair| match pair? {
            (kind @ ("search" | "impression" | "click" | "cart" | "purchase" | "ignore"), name) => {
                Ok((Kind::of(kind), name.to_owned()))
            }
            (kind, _) => Err(format!("\"{kind}\" is not one of search, impression, click, cart, purchase and ignore")),
        });
        names.collect::<Result<_, _>>().map(EventNames)
    }
}

/// The layout of a log's text. Parquet files and workbooks are always told from their first bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    /// A table with a header, and any usual separator.
    Csv,
    /// A table with a header, separated by tabs. AOL's layout is one.
    Tsv,
    /// JSON records whose fields are columns.
    Json,
    /// OpenSearch User Behavior Insights.
    Ubi,
    /// The Google Analytics 4 export to BigQuery.
    Ga4,
    /// An nginx or Apache access log.
    Access,
    /// The SogouQ layout.
    Sogou,
    /// The ORCAS layout.
    Orcas,
    /// TREC Session Track XML.
    Trec,
}

impl FromStr for Format {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Ok(match text.to_ascii_lowercase().as_str() {
            "csv" | "xlsx" => Format::Csv,
            "tsv" | "aol" => Format::Tsv,
            "json" | "jsonl" | "ndjson" | "parquet" => Format::Json,
            "ubi" => Format::Ubi,
            "ga4" => Format::Ga4,
            "access" | "nginx" | "apache" => Format::Access,
            "sogou" | "sogouq" => Format::Sogou,
            "orcas" => Format::Orcas,
            "trec" => Format::Trec,
            _ => return Err("the formats are csv, tsv, json, ubi, ga4, access, aol, sogou, orcas and trec".into()),
        })
    }
}

/// A text encoding, by its WHATWG label.
#[derive(Clone, Copy, Debug)]
pub struct Encoding(pub(crate) &'static encoding_rs::Encoding);

impl FromStr for Encoding {
    type Err = String;

    fn from_str(label: &str) -> Result<Self, String> {
        let known = encoding_rs::Encoding::for_label_no_replacement(label.as_bytes());
        known.map(Encoding).ok_or_else(|| "try windows-1252, latin1, gb18030, shift_jis, euc-kr or utf-16le".into())
    }
}
