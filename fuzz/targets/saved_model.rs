//! See `earmark_fuzz::saved_model`.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| _ = earmark_fuzz::saved_model(bytes));
