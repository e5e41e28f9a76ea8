//! Decoding, recognising a format, splitting cells and finding the header.
#![no_main]

libfuzzer_sys::fuzz_target!(init: session2vec_fuzz::ignore_caught_panics(), |bytes: &[u8]| {
    session2vec_fuzz::log(bytes, None);
    session2vec_fuzz::catalog_and_text(bytes);
});
