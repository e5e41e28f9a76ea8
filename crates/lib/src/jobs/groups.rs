//! The groups of options that several jobs share, and the settings that each stands for.

use std::path::PathBuf;
use std::time::Duration;

use session2vec_corpus::{Inputs, Settings};
use session2vec_logs::ReadOptions;
use session2vec_text::{Analyser, WordBreaks};

use crate::options::options;
use crate::{ByteSize, CatalogIs, Columns, Encoding, EventNames, FieldTypes, LogFormat, TimeFormat};

options! {
    /// What cannot be told from the files themselves.
    #[command(next_help_heading = "Reading")]
    pub struct Reading {
        /// Columns whose names are not recognised, as in time=a,user=b,query=c,doc=d
        ///
        /// The other roles are session, title, site, rank, count, dwell, event, collection, date, query_id,
        /// client, page, clicked, clicks, impressions, results, type, dwell_ms, agent and people. Write a nested JSON
        /// field as a.b, and leave a column out with ROLE=
        #[arg(long, value_name = "ROLE=NAME,...")]
        pub columns: Option<Columns>,
        /// Event names that are not recognised, as in click=tile_tap,cart=bag; also search, impression, purchase and
        /// ignore
        #[arg(long, value_name = "KIND=NAME,...")]
        pub events: Option<EventNames>,
        /// The log's format: csv, tsv, json, ubi, ga4, access, aol, sogou, orcas or trec [default: told from the file]
        #[arg(long)]
        pub format: Option<LogFormat>,
        /// The encoding of files without a byte-order mark, such as windows-1252 or gb18030 [default: utf-8]
        #[arg(long)]
        pub encoding: Option<Encoding>,
        /// day-first, month-first, seconds, milliseconds, or a pattern such as '%d/%m/%Y %H:%M'
        #[arg(long, value_name = "FORMAT")]
        pub time_format: Option<TimeFormat>,
        /// The URL parameter that holds the query in an access log or GA4 export [default: q, query, s and the like]
        #[arg(long, value_name = "NAME")]
        pub query_param: Option<String>,
        /// The pause that ends a session; if given, it also cuts the log's own sessions [default: 15m]
        #[arg(long, value_name = "TIME")]
        pub session_gap: Option<Duration>,
        /// How to take a catalogue's columns, as in cost=number,notes=off; also text, keyword, date, flag, stock and
        /// stored [default: told from the data]
        #[arg(long, value_name = "COLUMN=TYPE,...")]
        pub fields: Option<FieldTypes>,
    }
}

impl Reading {
    pub(crate) fn options(&self) -> ReadOptions {
        let Reading { columns, events, format, encoding, time_format, query_param, session_gap, fields } = self.clone();
        ReadOptions {
            columns: columns.unwrap_or_default(),
            events: events.unwrap_or_default(),
            format,
            encoding,
            time_format,
            query_param,
            session_gap,
            fields: fields.unwrap_or_default(),
            ..ReadOptions::default()
        }
    }
}

options! {
    /// What `train` and `compare` share.
    pub struct Learning {
        /// A table of doc and title, and perhaps more fields; its documents can be found though nobody clicked them
        #[arg(long, value_name = "FILE")]
        pub catalog: Option<PathBuf>,
        /// Plain text to learn words from; repeatable
        #[arg(long, value_name = "FILE")]
        pub text: Vec<PathBuf>,
        /// Hold a query, term or document only if this many people typed or opened it, or the catalogue or --text has it
        #[arg(long, value_name = "N")]
        pub min_users: u32 = Settings::default().min_users,
        /// Cut text at spaces alone, because it is already tokenised
        #[arg(long, alias = "tokenized")]
        pub tokenised: bool,
        /// Seeds every random choice
        #[arg(long, value_name = "N")]
        pub seed: u64 = Settings::default().seed,
    }
}

impl Learning {
    pub(crate) fn inputs(&self) -> Inputs {
        Inputs { catalog: self.catalog.clone(), texts: self.text.clone(), ..Inputs::default() }
    }

    pub(crate) fn settings(&self, rest: Settings) -> Settings {
        let word_breaks = if self.tokenised { WordBreaks::Spaces } else { WordBreaks::Automatic };
        let analyser = Analyser { word_breaks, ..Analyser::default() };
        Settings { min_users: self.min_users, seed: self.seed, analyser, ..rest }
    }
}

options! {
    /// How much of the machine a run may use.
    #[command(next_help_heading = "Machine")]
    pub struct Resources {
        /// The most memory that the run may hold, as in 8GiB [default: what is available]
        #[arg(long, value_name = "SIZE")]
        pub memory: Option<ByteSize>,
        /// How many threads to use [default: all cores]
        #[arg(long, value_name = "N")]
        pub threads: Option<usize>,
    }
}

impl Resources {
    pub(crate) fn settings(&self) -> Settings {
        Settings { memory: self.memory.map(|size| size.as_u64()), threads: self.threads, ..Settings::default() }
    }
}

options! {
    /// The options of a run that can be resumed.
    pub struct LongRun {
        /// Its memory and threads.
        #[command(flatten)]
        pub resources: Resources,
        /// How often to save the state of training beside the output, so that the same command can go on from there
        /// [default: 5m]
        #[arg(long, value_name = "TIME", help_heading = "Machine")]
        pub checkpoint_every: Option<Duration>,
    }
}

impl LongRun {
    pub(crate) fn settings(&self) -> Settings {
        let rest = self.resources.settings();
        Settings { checkpoint_every: self.checkpoint_every.unwrap_or(rest.checkpoint_every), ..rest }
    }
}

options! {
    /// What `train` and `update` keep.
    pub struct Keeping {
        /// whole: no other document is a result; additions: others are too [default: told from what the catalogue has]
        #[arg(long, value_name = "WHAT", requires = "catalog")]
        pub catalog_is: Option<CatalogIs>,
        /// Learn from and keep only this many days before the latest [default: as it was; at first 90, or all that the
        /// log spans]
        #[arg(long, value_name = "DAYS")]
        pub retain: Option<u32>,
    }
}

impl Keeping {
    pub(crate) fn settings(&self, rest: Settings) -> Settings {
        Settings { catalog_is: self.catalog_is, retained_days: self.retain, ..rest }
    }
}
