//! Well-formed programs.

#![no_main]

use oddly_fuzz::grammar::{ANYDICE, text};

libfuzzer_sys::fuzz_target!(|choices: &[u8]| oddly_fuzz::check_program(text(ANYDICE, choices).as_bytes()));
