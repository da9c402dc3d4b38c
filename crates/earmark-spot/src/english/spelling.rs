//! British and American spellings of one word. The recogniser writes either, mostly the American.

use super::lexicon::entry;

#[rustfmt::skip]
const BRITISH_AND_AMERICAN: &[(&str, &str)] = &[
    ("our", "or"), ("ise", "ize"), ("isi", "izi"), ("isa", "iza"), ("yse", "yze"), ("ysi", "yzi"), ("tre", "ter"),
    ("bre", "ber"), ("ence", "ense"), ("elle", "ele"), ("elli", "eli"), ("ello", "elo"), ("ogue", "og"),
    ("amme", "am"), ("aed", "ed"), ("aem", "em"), ("aeo", "eo"),
];

/// The other spellings of `word`: in the lexicon, and said alike where the dictionary has both.
pub(super) fn other_spellings(word: &str) -> Vec<String> {
    let swaps = BRITISH_AND_AMERICAN
        .iter()
        .flat_map(|&(british, american)| [(british, american), (american, british)]);
    let respelt = swaps.filter_map(|(from, to)| {
        // In a first syllable, "our" and "or" make different words: "mourning" and "morning".
        let has_syllable = |at: usize| word[..at].contains(['a', 'e', 'i', 'o', 'u', 'y']);
        let at = word.rfind(from).filter(|&at| {
            has_syllable(at) || (at > 0 && [from, to].iter().any(|part| part.starts_with("ae")))
        })?;
        Some([&word[..at], to, &word[at + from.len()..]].concat())
    });
    let is_same_word = |other: &String| {
        let (Some((_, ours)), Some((_, theirs))) = (entry(word), entry(other)) else { return false };
        let reduced = |sound: &str| sound.replace('I', "^");
        ours.is_empty()
            || theirs.is_empty()
            || ours.split(' ').any(|a| theirs.split(' ').any(|b| reduced(a) == reduced(b)))
    };
    respelt.filter(is_same_word).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_cross_the_atlantic_both_ways() {
        for (british, american) in [
            ("labour", "labor"),
            ("defence", "defense"),
            ("organisation", "organization"),
            ("centre", "center"),
        ] {
            assert_eq!(other_spellings(british), [american]);
            assert_eq!(other_spellings(american), [british]);
        }
        for word in ["four", "tour", "prize", "mourning", "sense", "contour"] {
            assert_eq!(other_spellings(word), [""; 0], "{word}");
        }
    }
}
