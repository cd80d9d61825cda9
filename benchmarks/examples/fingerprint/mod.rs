//! Stands for an exact table in one number, so that it can be compared with a peer's.

use oddly::Count;

/// Exact tables are compared as polynomials, at this point and modulo this prime. `sums.py` has the same two.
const POINT: u128 = 1_234_567_890_123_456_789;
const PRIME: u128 = (1 << 61) - 1;

/// A number below 2^68 that is the same modulo the prime, since 2^61 is 1.
fn fold(number: u128) -> u128 {
    (number & PRIME) + (number >> 61)
}

pub fn print_counts(counts: impl DoubleEndedIterator<Item = Count>) {
    let (mut fingerprint, mut bytes) = (0, 0);
    for count in counts.rev() {
        let digits = count.to_le_bytes();
        let word = |chunk: &[u8]| chunk.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        let residue = digits.chunks(8).rev().fold(0, |high, chunk| fold(8 * high + u128::from(word(chunk))));
        fingerprint = (fingerprint * POINT + residue) % PRIME;
        bytes += digits.len();
    }
    println!("fingerprint {fingerprint}\nbytes {bytes}");
}
