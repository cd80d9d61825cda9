//! `oddly run`: reads a program's file.

use std::io::Read;
use std::path::Path;

use crate::failure::Failure;

/// More than the library accepts in any encoding, so that an endless input ends in its refusal.
const MOST_BYTES: u64 = 3 << 20;

pub fn read(file: &Path) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    let read = match file.to_str() {
        Some("-") => std::io::stdin().take(MOST_BYTES).read_to_end(&mut bytes),
        _ => std::fs::File::open(file).and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes)),
    };
    let unreadable = |cause| format!("cannot read {:?}: {cause}; name a program's file, or - for standard input", file);
    read.map(|_| bytes).map_err(|cause| Failure::call(unreadable(cause)))
}
