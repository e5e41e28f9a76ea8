//! Splitting JSON, its envelopes, nested fields, UBI and GA4.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    session2vec_fuzz::log(&[b"[]\n", bytes].concat(), None);
});
