//! Splitting JSON, its envelopes, nested fields, and the events and requests that come in it.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    session2vec_fuzz::log(&[b"[]\n", bytes].concat(), None);
});
