//! Any bytes as a program.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| oddly_fuzz::check_program(bytes));
