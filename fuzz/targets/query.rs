//! See `earmark_fuzz::query`.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    earmark_fuzz::query(bytes);
});
