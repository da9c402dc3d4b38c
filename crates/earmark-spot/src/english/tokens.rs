//! Splits written text into words, numbers and symbols.

pub(super) const CURRENCIES: &str = "$€£¥₩₹";
const OTHER_SPOKEN_SYMBOLS: &str = "&+%@°";
const SILENT_MARKS: &str = ".,:;!?-−_/()[]\"“”„«»'…·#";

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token {
    /// In its written case. `dotted` is true of initials such as "U.N.".
    Word { text: String, dotted: bool },
    /// Digits, with any commas between thousands and any decimal point.
    Number(String),
    /// One that is always spoken, or a `.`, `:` or `-` that may be, between two tokens.
    Symbol(char),
}

/// The tokens of folded `text`, or the first character that English cannot say.
pub(super) fn tokenise(text: &str) -> Result<Vec<Token>, char> {
    let (mut tokens, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let (before, after) = (&text[..text.len() - rest.len()], &rest[first.len_utf8()..]);
        let is_alphanumeric = |c: char| c.is_ascii_alphanumeric();
        let is_digit = |c: char| c.is_ascii_digit();
        let length = if first.is_ascii_alphabetic() {
            let word = &rest[..word_length(rest.as_bytes())];
            tokens.push(Token::Word { text: word.replace('.', ""), dotted: word.contains('.') });
            word.len()
        } else if is_digit(first)
            || (first == '.' && after.starts_with(is_digit) && !before.ends_with(is_alphanumeric))
        {
            let number = &rest[..number_length(rest.as_bytes())];
            tokens.push(Token::Number(if first == '.' { format!("0{number}") } else { number.to_owned() }));
            number.len()
        } else {
            let is_spoken = match first {
                '.' | ':' => before.ends_with(is_alphanumeric) && after.starts_with(is_alphanumeric),
                '-' => before.ends_with(is_digit) && after.starts_with(is_digit),
                _ => CURRENCIES.contains(first) || OTHER_SPOKEN_SYMBOLS.contains(first),
            };
            if is_spoken {
                tokens.push(Token::Symbol(first));
            } else if !first.is_whitespace() && !SILENT_MARKS.contains(first) {
                return Err(first);
            }
            first.len_utf8()
        };
        rest = &rest[length..];
    }
    Ok(tokens)
}

/// The length of a run of `belongs` bytes, which `joins` may bridge.
fn run_length(bytes: &[u8], belongs: fn(&u8) -> bool, joins: impl Fn(usize) -> bool) -> usize {
    let continues = |at: usize| belongs(&bytes[at]) || (bytes.get(at + 1).is_some_and(belongs) && joins(at));
    (1..bytes.len()).find(|&at| !continues(at)).unwrap_or(bytes.len())
}

fn word_length(bytes: &[u8]) -> usize {
    let is_letter = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_alphabetic);
    let is_between_initials = |at: usize| !is_letter(at.wrapping_sub(2)) && !is_letter(at + 2);
    run_length(bytes, u8::is_ascii_alphabetic, |at| {
        bytes[at] == b'\'' || (bytes[at] == b'.' && is_between_initials(at))
    })
}

fn number_length(bytes: &[u8]) -> usize {
    let digits_after = |at: usize| bytes[at + 1..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    run_length(bytes, u8::is_ascii_digit, |at| {
        !bytes[..at].contains(&b'.') && (bytes[at] == b'.' || (bytes[at] == b',' && digits_after(at) == 3))
    })
}
