//! See `earmark_fuzz::nist`.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    earmark_fuzz::nist(bytes);
});
