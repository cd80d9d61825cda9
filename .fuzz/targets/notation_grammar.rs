//! Well-formed rolls.

#![no_main]

use oddly_fuzz::grammar::{NOTATION, text};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let [dialect, choices @ ..] = bytes {
        oddly_fuzz::check_roll(&text(NOTATION, choices), *dialect);
    }
});
