//! See `earmark_fuzz::saved_model`.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    earmark_fuzz::saved_model(bytes);
});
