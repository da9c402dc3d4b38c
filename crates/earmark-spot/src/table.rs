//! Sorted tables of text, searched where they lie in the program, so that nothing is parsed at start-up.

use std::cmp::Ordering;

/// What follows `key` and a tab on a line of `table`, whose lines are sorted by their bytes.
pub(crate) fn find(table: &'static str, key: &str) -> Option<&'static str> {
    // Bytes, since searching text for a character has a cost that a short line never repays.
    let (bytes, mut lines) = (table.as_bytes(), 0..table.len());
    let line_at = |byte: usize| {
        let start = bytes[..byte].iter().rposition(|&byte| byte == b'\n').map_or(0, |newline| newline + 1);
        start
            ..bytes[byte..].iter().position(|&byte| byte == b'\n').map_or(bytes.len(), |length| byte + length)
    };
    while !lines.is_empty() {
        let line = line_at(lines.start.midpoint(lines.end));
        match bytes[line.clone()].iter().take_while(|&&byte| byte != b'\t').cmp(key.as_bytes()) {
            Ordering::Less => lines.start = line.end + 1,
            Ordering::Greater => lines.end = line.start,
            Ordering::Equal => {
                return Some(table[line][key.len()..].strip_prefix('\t')?.trim_end_matches('\r'));
            }
        }
    }
    None
}
