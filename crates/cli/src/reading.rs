//! The flags of every command that reads a log or a table.

use std::time::Duration;

use session2vec_logs::{Columns, Encoding, EventNames, Format, ReadOptions, TimeFormat};

/// What cannot be told from the files themselves.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Reading")]
pub struct ReadFlags {
    /// Columns whose names are not recognised, as in time=a,user=b,query=c,doc=d
    ///
    /// The other roles are session, title, site, rank, count, dwell, event, collection, date, query_id,
    /// client, page, clicked, clicks, type, dwell_ms, agent and people. Write a nested JSON field as a.b, and leave a column out with ROLE=
    #[arg(long, value_name = "ROLE=NAME,...")]
    pub columns: Option<Columns>,
    /// Event names that are not recognised, as in click=tile_tap,cart=bag; also search, purchase and ignore
    #[arg(long, value_name = "KIND=NAME,...")]
    pub events: Option<EventNames>,
    /// The log's format: csv, tsv, json, ubi, ga4, access, aol, sogou, orcas or trec [default: told from the file]
    #[arg(long)]
    pub format: Option<Format>,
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
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    pub session_gap: Option<Duration>,
}

impl ReadFlags {
    /// The options that these flags stand for, with the default threads and memory.
    pub fn options(&self) -> ReadOptions {
        let ReadFlags { columns, events, format, encoding, time_format, query_param, session_gap } = self.clone();
        let columns = columns.unwrap_or_default();
        let events = events.unwrap_or_default();
        ReadOptions {
            columns,
            events,
            format,
            encoding,
            time_format,
            query_param,
            session_gap,
            ..ReadOptions::default()
        }
    }
}

pub fn parse_time(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse::<jiff::Span>().ok().and_then(|span| {
        span.to_duration(jiff::SpanRelativeTo::days_are_24_hours()).ok().and_then(|time| Duration::try_from(time).ok())
    });
    time.ok_or("give a length of time with its unit, such as 90s, 15m or 2h")
}
