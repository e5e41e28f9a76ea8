//! Times, numbers, event names and URLs, each read from a cell.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let header = b"time\tdoc\tcount\tdwell\trank\tevent\ttitle\tquery\tuser\n";
    session2vec_fuzz::log(&[header, bytes].concat(), Some(session2vec_logs::Format::Tsv));
    let text = String::from_utf8_lossy(bytes);
    let key = session2vec_data::clean_doc(&text);
    assert!(session2vec_data::site_of(&key).is_none_or(|site| !site.contains('@')));
});
