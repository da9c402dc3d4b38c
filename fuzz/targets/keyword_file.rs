//! See `earmark_fuzz::keyword_file`.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    earmark_fuzz::keyword_file(bytes);
});
