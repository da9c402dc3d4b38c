//! Kana as phones, a byte each.
//!
//! They are their usual letters, and `S` sh, `C` ch, `T` ts, `J` j, `N` the final n, `Q` the small
//! tsu, and `_` the second half of a long vowel. `x` marks a small kana that has yet to join the one before.

use std::sync::LazyLock;

use crate::distance::Costs;
use crate::morpheme::hiragana;
use crate::tongue::stand_in;

/// From ぁ to ゖ, in Unicode's order.
static KANA: LazyLock<Vec<&str>> = LazyLock::new(|| {
    "xa a xi i xu u xe e xo o ka ga ki gi ku gu ke ge ko go sa za Si Ji su zu se ze so zo ta da Ci Ji Q Tu zu te de to do \
    na ni nu ne no ha ba pa hi bi pi fu bu pu he be pe ho bo po ma mi mu me mo xya ya xyu yu xyo yo ra ri ru re ro \
    xwa wa i e o N bu ka ga"
        .split(' ')
        .collect()
});

#[rustfmt::skip]
pub(crate) static COSTS: LazyLock<Costs> = LazyLock::new(|| Costs::new(
    &[
        ("aiueo", 8), ("ie", 6), ("uo", 6), ("_a", 4), ("_e", 4), ("_o", 3), ("_i", 3), ("_u", 2), ("ktp", 7), ("gdb", 7),
        ("kg", 4), ("td", 4), ("pb", 4), ("sz", 4), ("SJ", 4), ("hb", 5), ("hp", 5), ("hf", 3), ("fp", 5), ("fb", 5), ("SC", 4),
        ("CJ", 4), ("CT", 5), ("sT", 4), ("zT", 5), ("sS", 5), ("zJ", 4), ("tT", 5), ("tC", 6), ("Sh", 6), ("kC", 7), ("kh", 7),
        ("mn", 5), ("nN", 4), ("mN", 4), ("rd", 5), ("rn", 7), ("bm", 7), ("gn", 7), ("Jy", 7), ("N_", 6), ("yi", 4), ("wu", 4), ("QT", 3),
    ],
    &[("_", 3), ("Q", 4), ("x", 2), ("yw", 5), ("uih", 6), ("N", 7)],
));

/// The phones of the kana in `text`. Other characters get symbols that stand in for them.
pub(crate) fn phones(text: &str) -> Vec<u8> {
    let (mut phones, mut characters) = (Vec::new(), text.chars().map(hiragana).peekable());
    while let Some(character) = characters.next() {
        match character {
            'う' if matches!(characters.peek(), Some('ぁ' | 'ぃ' | 'ぇ' | 'ぉ')) => phones.extend(b"wu"),
            'い' if characters.peek() == Some(&'ぇ') => phones.extend(b"yi"),
            'ぁ'..='ゖ' => phones.extend(KANA[character as usize - 'ぁ' as usize].bytes()),
            'ー' => phones.push(b'_'),
            _ if character.is_ascii() => phones.push(character as u8),
            _ => phones.extend(stand_in(character)),
        }
    }
    settled(&phones)
}

/// `phones` with small kana joined on, and long vowels written one way: トウキョウ is トーキョー.
pub(crate) fn settled(phones: &[u8]) -> Vec<u8> {
    let mut settled = Vec::with_capacity(phones.len());
    for &phone in phones {
        match (&settled[..], phone) {
            ([.., b'S' | b'C' | b'J'], b'y') => {}
            ([.., b'a' | b'i' | b'u' | b'e' | b'o'], b'x') => drop(settled.pop()),
            ([.., b'o'], b'u') | ([.., b'e'], b'i') => settled.push(b'_'),
            ([.., last @ (b'a' | b'i' | b'u' | b'e' | b'o')], _) if *last == phone => settled.push(b'_'),
            _ => settled.push(phone),
        }
    }
    settled
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ways_of_writing_one_sound_meet() {
        let cases = [
            ("とうきょう トーキョー", "to_kyo_"),
            ("せんせい センセー", "seNse_"),
            ("ゔぁっじゅ バッヂュ", "baQJu"),
            ("ゖん", "gaN"),
            ("ノルウェー", "noruwe_"),
        ];
        for (ways, expected) in cases {
            ways.split(' ').for_each(|way| assert_eq!(phones(way), expected.as_bytes(), "{way}"));
        }
    }
}
