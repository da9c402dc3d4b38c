//! What it costs to mistake one phone or letter for another, in tenths of a plain error.
//!
//! A phone is a byte. Consonants are their letters, and `C` ch, `J` j, `S` sh, `Z` zh, `T` thin,
//! `D` this, `G` ng. Vowels are `i` beat, `I` bit, `e` bait, `E` bet, `@` bat, `a` father,
//! `c` bought, `o` boat, `U` book, `u` boot, `^` but, `Y` bite, `W` bout, `O` boy.

use std::sync::LazyLock;

use crate::distance::Costs;

const VOWELS: &str = "iIeE@acoUu^YWO";

pub(crate) fn is_vowel(phone: u8) -> bool {
    VOWELS.as_bytes().contains(&phone)
}

#[rustfmt::skip]
pub(crate) static PHONE_COSTS: LazyLock<Costs> = LazyLock::new(|| Costs::new(
    &[
        (VOWELS, 5),
        ("iI", 2), ("IE", 3), ("eE", 2), ("ei", 3), ("E@", 3), ("@a", 2), ("ac", 2), ("co", 2), ("ao", 3), ("Uu", 2),
        ("ou", 3), ("Ye", 3), ("Yi", 3), ("YI", 3), ("Wc", 2), ("Wo", 3), ("Wu", 3), ("ea", 3), ("e@", 3),
        ("^I", 2), ("^E", 2), ("^a", 2), ("^@", 2), ("^U", 2), ("^u", 3), ("^o", 3), ("^c", 3), ("^i", 3),
        ("pbtdkg", 8), ("fvTDszSZ", 8), ("ptk", 7), ("bdg", 7), ("mnG", 5), ("SZCJ", 4), ("lr", 7), ("lw", 7), ("rw", 7),
        ("pb", 4), ("td", 4), ("kg", 4), ("fv", 4), ("sz", 2), ("TD", 2), ("nG", 2), ("Tt", 3), ("Dd", 4), ("Tf", 5),
        ("Ts", 6), ("sS", 5), ("zZ", 5), ("bv", 4), ("vw", 4), ("pf", 6), ("gJ", 4), ("Jy", 5), ("Jh", 6), ("kC", 5),
        ("tC", 6), ("dJ", 6), ("ks", 8), ("kh", 7), ("yi", 3), ("yI", 4), ("wu", 3), ("wo", 5), ("ln", 8), ("rd", 7),
    ],
    &[(VOWELS, 6), ("^I", 5), ("hyw", 4), ("rtd", 7), ("lngG", 8)],
));

#[rustfmt::skip]
pub(crate) static LETTER_COSTS: LazyLock<Costs> = LazyLock::new(|| Costs::new(
    &[
        ("aeiouy", 5), ("iy", 2), ("ie", 4), ("ou", 4), ("uw", 4), ("ckq", 2), ("sz", 3), ("cs", 4), ("gj", 4),
        ("vw", 5), ("fv", 6), ("bv", 6), ("pb", 6), ("td", 6), ("kg", 6), ("cg", 6), ("mn", 6), ("jy", 6), ("fp", 7),
    ],
    &[("aeiouy", 6), ("e", 5), ("h", 4), ("'", 1), ("w", 7), ("c", 7)],
));
