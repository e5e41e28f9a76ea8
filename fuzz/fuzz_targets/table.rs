//! Decoding, recognising a format, splitting cells and finding the header.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    session2vec_fuzz::log(bytes, None);
    session2vec_fuzz::catalog_and_text(bytes);
});
