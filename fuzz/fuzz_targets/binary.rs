//! What is read of Parquet files and zip archives before their libraries read them: page headers, types and sizes.
#![no_main]

libfuzzer_sys::fuzz_target!(init: session2vec_fuzz::ignore_caught_panics(), |bytes: &[u8]| {
    session2vec_fuzz::binary(bytes);
});
