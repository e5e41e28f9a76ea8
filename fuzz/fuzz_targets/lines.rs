//! The formats with one event a line and no table's header: combined and W3C access logs, SogouQ and ORCAS.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    use session2vec_logs::Format::{Access, Orcas, Sogou};
    for format in [Access, Sogou, Orcas] {
        session2vec_fuzz::log(bytes, Some(format));
    }
});
