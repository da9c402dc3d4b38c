//! Letter-to-sound rules, for words that the dictionary lacks. Those are mostly foreign names, so
//! lone vowels get their continental values.

use std::sync::LazyLock;

type Rule = (&'static str, &'static str, &'static str);

/// Tried in order at each letter: `(letters, what must follow, phones)`. A leading `^` ties a rule
/// to the start of the word. What follows is any of the given letters, with `$` for the end of
/// the word and `C` for any consonant; or anything, if empty.
#[rustfmt::skip]
const RULES: &[Rule] = &[
    ("^kn", "", "n"), ("^gn", "", "n"), ("^wr", "", "r"), ("^ps", "", "s"), ("^pf", "", "f"), ("^mc", "", "m^k"),
    ("^ng", "aeiouy", "n"), ("^ht", "", "t"),
    ("^xi", "aeou", "S"), ("^x", "iu", "S"), ("^x", "", "z"), ("^gh", "", "g"), ("^eu", "", "yu"),
    ("tion", "", "S^n"), ("ssion", "", "S^n"), ("sion", "", "Z^n"), ("cian", "", "S^n"), ("ture", "$s", "C^r"),
    ("cial", "", "S^l"), ("tial", "", "S^l"), ("cious", "", "S^s"), ("tious", "", "S^s"), ("ous", "$", "^s"),
    ("eaux", "$", "o"), ("eau", "", "o"), ("eigh", "", "e"), ("igh", "", "Y"), ("augh", "", "c"), ("ough", "", "o"),
    ("tsch", "", "C"), ("tch", "", "C"), ("sch", "", "S"), ("ch", "rl", "k"), ("ch", "", "C"), ("cz", "", "C"),
    ("sh", "", "S"), ("sz", "", "S"), ("zh", "", "J"), ("th", "", "T"), ("ph", "", "f"), ("wh", "", "w"),
    ("kh", "", "k"), ("gh", "", "g"), ("dh", "", "d"), ("bh", "", "b"), ("rh", "", "r"), ("dj", "", "J"),
    ("dg", "", "J"), ("dt", "", "t"), ("ck", "", "k"), ("cc", "eiy", "C"), ("sc", "eiy", "s"), ("c", "eiy", "s"),
    ("c", "", "k"), ("que", "$", "k"), ("qu", "", "kw"), ("qi", "", "Ci"), ("q", "", "k"), ("x", "", "ks"),
    ("ng", "$C", "G"), ("nk", "", "Gk"), ("gg", "", "g"), ("gue", "$", "g"), ("gu", "eiy", "g"), ("ge", "$", "J"),
    ("g", "y", "J"), ("j", "", "J"), ("mb", "$", "m"), ("tz", "", "ts"), ("h", "$C", ""),
    ("air", "", "Er"), ("aa", "", "a"), ("ai", "$", "Y"), ("ai", "", "e"), ("ay", "aeiou", "Yy"), ("ay", "", "e"),
    ("ae", "", "e"), ("ao", "", "W"), ("au", "", "W"), ("aw", "$C", "c"), ("ar", "$C", "ar"),
    ("a", "$", "^"), ("a", "", "a"),
    ("ee", "", "i"), ("ea", "$", "i^"), ("ea", "", "i"), ("ei", "", "Y"), ("ey", "$", "i"), ("ey", "C", "e"),
    ("eu", "", "u"), ("ew", "$C", "u"), ("er", "$C", "^r"), ("e", "", "E"),
    ("ie", "$C", "i"), ("ii", "", "i"), ("ir", "C", "^r"), ("i", "$aeou", "i"), ("i", "", "I"),
    ("oo", "", "u"), ("oa", "", "o"), ("oe", "", "o"), ("oi", "", "O"), ("oy", "$C", "O"), ("ou", "", "u"),
    ("ow", "$C", "o"), ("or", "$C", "cr"), ("o", "", "o"),
    ("ue", "$", "u"), ("ur", "C", "^r"), ("u", "aei", "w"), ("u", "", "u"),
    ("y", "aeiou", "y"), ("yy", "", "i"), ("y", "$", "i"), ("y", "", "I"), ("'", "", ""),
];

/// The rules that begin with each byte.
static RULES_BY_LETTER: LazyLock<Vec<Vec<Rule>>> = LazyLock::new(|| {
    let mut rules = vec![Vec::new(); 256];
    RULES
        .iter()
        .for_each(|rule| rules[usize::from(rule.0.trim_start_matches('^').as_bytes()[0])].push(*rule));
    rules
});

/// The phones that `word`, in lower case, suggests.
pub(super) fn sound_of_letters(word: &str) -> Vec<u8> {
    let (word, lengthened) = without_silent_e(word.as_bytes());
    let (mut phones, mut at) = (Vec::with_capacity(word.len() + 2), 0);
    while at < word.len() {
        let rest = &word[at..];
        let (length, sound) = match rest[0] {
            vowel if Some(at) == lengthened => (1, long_vowel(vowel)),
            letter => RULES_BY_LETTER[usize::from(letter)]
                .iter()
                .find_map(|rule| apply(rule, rest, at == 0))
                .unwrap_or((1, &rest[..1])),
        };
        phones.extend_from_slice(sound);
        at += length;
    }
    phones.dedup();
    phones
}

fn is_vowel_letter(letter: u8) -> bool {
    b"aeiouy".contains(&letter)
}

/// The letters that a rule takes from the front of `rest`, and their phones.
fn apply(&(letters, follows, phones): &Rule, rest: &[u8], at_start: bool) -> Option<(usize, &'static [u8])> {
    let letters = letters.strip_prefix('^').filter(|_| at_start).unwrap_or(letters);
    let next = rest.strip_prefix(letters.as_bytes())?.first();
    let allows = |allowed: u8| match next {
        None => allowed == b'$',
        Some(&next) => allowed == next || (allowed == b'C' && !is_vowel_letter(next)),
    };
    (follows.is_empty() || follows.bytes().any(allows)).then_some((letters.len(), phones.as_bytes()))
}

/// Drops the e of "-ane", "-ite" and their like, and says which vowel it lengthens.
fn without_silent_e(word: &[u8]) -> (&[u8], Option<usize>) {
    match *word {
        [.., before, vowel, consonant, b'e'] if is_vowel_letter(vowel) && !is_vowel_letter(consonant) => {
            let end = word.len() - usize::from(!b"cg".contains(&consonant));
            (&word[..end], (!is_vowel_letter(before)).then_some(word.len() - 3))
        }
        _ => (word, None),
    }
}

fn long_vowel(letter: u8) -> &'static [u8] {
    match letter {
        b'a' => b"e",
        b'e' => b"i",
        b'o' => b"o",
        b'u' => b"u",
        _ => b"Y",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_name_sound_alike() {
        let cases = [
            ("zelenskyy", "zelenski"),
            ("khashoggi", "kashogi"),
            ("philippov", "filipov"),
            ("schultz", "shults"),
            ("qatada", "catada"),
            ("blayne", "blain"),
        ];
        for (one, other) in cases {
            assert_eq!(sound_of_letters(one), sound_of_letters(other), "{one} and {other}");
        }
    }
}
