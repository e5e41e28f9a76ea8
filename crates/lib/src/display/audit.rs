//! Prints what was read, dropped and why.

use std::io::{Result, Write};

use indicatif::HumanCount;
use session2vec_data::{Action, Session, printable};
use session2vec_logs::{Audit, Counts, FileAudit, Reason};

const FILES_SHOWN: usize = 10;

/// The whole audit, with examples of each kind of dropped row.
pub fn write_full_audit(out: &mut dyn Write, audit: &Audit) -> Result<()> {
    let mut before = None;
    for file in audit.files.iter().take(FILES_SHOWN) {
        write_file(out, file, before.replace(file))?;
    }
    if audit.files.len() > FILES_SHOWN {
        writeln!(out, "and {}", counted((audit.files.len() - FILES_SHOWN) as u64, "more file", "more files"))?;
    }
    writeln!(out, "{}", rows(&audit.counts))?;
    for reason in audit.counts.dropped.keys() {
        write_reason(out, audit, *reason)?;
    }
    write_result(out, audit)
}

/// The audit in a few lines. Only unreadable rows get examples, since only they call for a fix.
pub fn write_audit(out: &mut dyn Write, audit: &Audit) -> Result<()> {
    match &audit.files[..] {
        [file] => write_file(out, file, None)?,
        files => writeln!(out, "{}", counted(files.len() as u64, "file", "files"))?,
    }
    let (unreadable, cleaned): (Vec<_>, Vec<_>) = audit.counts.dropped.iter().partition(|(why, _)| why.is_unreadable());
    writeln!(out, "{}", rows(&audit.counts))?;
    for (reason, _) in unreadable {
        write_reason(out, audit, *reason)?;
    }
    for (reason, rows) in cleaned {
        writeln!(out, "  {} {}", HumanCount(*rows), reason.describe())?;
    }
    write_result(out, audit)
}

/// A session as people read it: each query, and what was clicked for it.
pub fn write_session(out: &mut dyn Write, number: usize, session: &Session<'_>) -> Result<()> {
    writeln!(out, "session {number}")?;
    for search in session.searches {
        let times = if search.count > 1 { format!("  ×{}", HumanCount(search.count.into())) } else { String::new() };
        writeln!(out, "  {}{times}", printable(search.query))?;
        if !search.shown.is_empty() {
            let docs: Vec<_> = search.shown.iter().map(|shown| printable(shown.doc)).collect();
            writeln!(out, "    shown: {}", docs.join(", "))?;
        }
        for click in search.clicks {
            let title = click.title.map(|title| format!("  {}", printable(title))).unwrap_or_default();
            let action = match click.action {
                Action::Click => "",
                Action::Cart => "  (cart)",
                Action::Purchase => "  (purchase)",
            };
            writeln!(out, "    → {}{title}{action}", printable(click.doc))?;
        }
    }
    Ok(())
}

/// Columns that are those of the file `before` are not listed again.
fn write_file(out: &mut dyn Write, file: &FileAudit, before: Option<&FileAudit>) -> Result<()> {
    let format = if file.format.is_empty() { "empty" } else { &file.format };
    writeln!(out, "{}: {format}, {}", file.name, counted(file.rows, "row", "rows"))?;
    let columns = |file: &FileAudit| (file.columns.clone(), file.fields.clone(), file.unused_columns.clone());
    if before.map(columns) == Some(columns(file)) {
        return Ok(());
    }
    if !file.columns.is_empty() {
        let named = |(role, name): &(&str, String)| if role == name { name.clone() } else { format!("{role}={name}") };
        writeln!(out, "  columns: {}", file.columns.iter().map(named).collect::<Vec<_>>().join(", "))?;
    }
    if !file.fields.is_empty() {
        let fields = file.fields.iter().map(|(name, how)| format!("{name} ({how})"));
        writeln!(out, "  fields: {}", Vec::from_iter(fields).join(", "))?;
    }
    if !file.unused_columns.is_empty() {
        let more = if file.unused_columns.len() > 20 { ", …" } else { "" };
        writeln!(out, "  not used: {}{more}", file.unused_columns[..file.unused_columns.len().min(20)].join(", "))?;
    }
    Ok(())
}

fn rows(counts: &Counts) -> String {
    let read = counted(counts.rows_read, "row", "rows");
    format!("{read} read = {} used + {} dropped", HumanCount(counts.rows_used), HumanCount(counts.rows_dropped()))
}

fn write_reason(out: &mut dyn Write, audit: &Audit, reason: Reason) -> Result<()> {
    let advice = reason.advice().map(|advice| format!(". {advice}")).unwrap_or_default();
    writeln!(out, "  {} {}{advice}", HumanCount(audit.counts.dropped_for(reason)), reason.describe())?;
    for example in audit.examples.iter().filter(|example| example.reason == reason) {
        let text = if example.text.is_empty() { String::new() } else { format!(": {}", example.text) };
        writeln!(out, "      {}, line {}{text}", example.file, example.line)?;
    }
    Ok(())
}

fn write_result(out: &mut dyn Write, audit: &Audit) -> Result<()> {
    let counts = &audit.counts;
    let mut parts = Vec::new();
    if counts.sessions > 0 {
        parts.push(counted(counts.sessions, "session", "sessions"));
        parts.push(counted(counts.searches, "search", "searches"));
        parts.extend((counts.impressions > 0).then(|| counted(counts.impressions, "impression", "impressions")));
        let joined = counts.share_of_clicks_joined().map(|share| format!(" ({} joined to a query)", percent(share)));
        parts.push(counted(counts.clicks, "click", "clicks") + &joined.unwrap_or_default());
    }
    if let Some(share) = counts.share_of_docs_with_title() {
        let about = if counts.sessions > 0 && counts.docs > 1 << 16 { "about " } else { "" };
        parts.push(format!(
            "{about}{} ({} with a title)",
            counted(counts.docs, "document", "documents"),
            percent(share)
        ));
    }
    if !parts.is_empty() {
        writeln!(out, "{}", parts.join(", "))?;
    }
    if counts.sessions > 0 {
        writeln!(out, "people: {}", counts.describe_people())?;
    }
    let notes = [
        (counts.rows_alone, "with no usable user or session id: each is its own session"),
        (counts.results_pages, "with a results page as document: the search was kept, the click was not"),
        (counts.values_ignored, "with a rank, dwell time or count of results that is not a number: used without it"),
    ];
    for (count, note) in notes.into_iter().filter(|(count, _)| *count > 0) {
        writeln!(out, "note: {} {note}", counted(count, "row", "rows"))?;
    }
    audit.warnings.iter().try_for_each(|warning| writeln!(out, "warning: {warning}"))
}

/// Rounded down, so that 100% means all.
fn percent(share: f64) -> String {
    format!("{}%", (share * 1000.0).floor() / 10.0)
}

fn counted(count: u64, one: &str, many: &str) -> String {
    format!("{} {}", HumanCount(count), if count == 1 { one } else { many })
}
