//! Program files as editors save them.

use crate::error::{Error, Result};

/// Windows-1252 from 0x80 to 0x9f; its other bytes are the same numbers in Unicode.
const WINDOWS: [char; 32] = [
    '€', '\u{81}', '‚', 'ƒ', '„', '…', '†', '‡', 'ˆ', '‰', 'Š', '‹', 'Œ', '\u{8d}', 'Ž', '\u{8f}', '\u{90}', '‘', '’',
    '“', '”', '•', '–', '—', '˜', '™', 'š', '›', 'œ', '\u{9d}', 'ž', 'Ÿ',
];

/// UTF-8; or UTF-16, with or without a byte-order mark; or else Windows-1252.
pub(super) fn decode(bytes: &[u8]) -> Result<String> {
    let zeros = |parity: usize| bytes.iter().skip(parity).step_by(2).filter(|byte| **byte == 0).count();
    let wide = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units = bytes.chunks(2).map(|pair| <[u8; 2]>::try_from(pair).map_or(0xfffd, unit));
        char::decode_utf16(units).map(|letter| letter.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
    };
    let text: String = match bytes {
        [0xff, 0xfe, ..] => wide(bytes, u16::from_le_bytes),
        [0xfe, 0xff, ..] => wide(bytes, u16::from_be_bytes),
        _ if 4 * zeros(1) > bytes.len() => wide(bytes, u16::from_le_bytes),
        _ if 4 * zeros(0) > bytes.len() => wide(bytes, u16::from_be_bytes),
        // Text pasted together from two encodings keeps the parts that are UTF-8.
        _ => bytes.utf8_chunks().fold(String::new(), |mut text, chunk| {
            text.push_str(chunk.valid());
            text.extend(
                chunk
                    .invalid()
                    .iter()
                    .map(|&byte| *WINDOWS.get(usize::from(byte).wrapping_sub(0x80)).unwrap_or(&char::from(byte))),
            );
            text
        }),
    };
    if text.trim_end_matches('\0').contains('\0') {
        let error = Error::input("not-text", "this is not a text file").at(Default::default());
        return Err(error.with_hint("save the program as plain text, in UTF-8"));
    }
    Ok(text)
}
