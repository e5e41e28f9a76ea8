//! TREC Session XML.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    session2vec_fuzz::log(bytes, Some(session2vec_logs::Format::Trec));
});
