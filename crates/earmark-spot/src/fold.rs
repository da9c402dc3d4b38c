//! Makes one text of the many ways in which it can be encoded.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

const FRACTIONS: [(char, &str); 3] = [('¼', ".25"), ('½', ".5"), ('¾', ".75")];

/// `text` in compatibility form, with Latin letters as plain ASCII, one kind of apostrophe and of
/// dash, and no invisible marks. Case is kept.
pub(crate) fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    // Compatibility form would turn "3½" into "31⁄2".
    let text =
        FRACTIONS.iter().fold(text.replace('´', "'"), |text, &(mark, digits)| text.replace(mark, digits));
    for character in text.nfkc() {
        match character {
            '’' | '‘' | 'ʼ' | 'ʻ' | '`' => folded.push('\''),
            '‐'..='―' => folded.push('-'),
            '\u{ad}'
            | '\u{200b}'..='\u{200f}'
            | '\u{202a}'..='\u{202e}'
            | '\u{2060}'..='\u{2069}'
            | '\u{feff}' => {}
            'ə' => folded.push('a'),
            'Ə' => folded.push('A'),
            'À'..='ʯ' | 'Ḁ'..='ỿ' if character.is_alphabetic() => {
                let plain = deunicode::deunicode_char(character).unwrap_or_default();
                folded.extend(plain.chars().filter(char::is_ascii_alphabetic));
            }
            _ if is_combining_mark(character) && folded.ends_with(|last: char| last.is_ascii()) => {}
            _ => folded.push(character),
        }
    }
    folded
}
