//! Catalogues and XML feeds, and their join to a log. A zero byte ends the catalogue, and the log's documents follow.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut parts = bytes.splitn(2, |byte| *byte == 0);
    session2vec_fuzz::join(parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
});
