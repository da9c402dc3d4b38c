//! See `earmark_fuzz::nist`.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| _ = earmark_fuzz::nist(bytes));
