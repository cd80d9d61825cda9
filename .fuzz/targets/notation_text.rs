//! Any text as a roll, in the dialect that its length picks.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| oddly_fuzz::check_roll(&String::from_utf8_lossy(bytes), bytes.len() as u8));
