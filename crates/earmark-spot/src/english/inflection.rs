//! Plurals and the other inflections of a word.

use super::lexicon::{is_function_word, zipf};
use super::listed;

/// Endings whose plural is irregular, also at the end of a compound ("spokeswoman").
#[rustfmt::skip]
const PLURAL_ENDINGS: &[(&str, &str)] = &[
    ("man", "men"), ("child", "children"), ("person", "people"), ("foot", "feet"), ("tooth", "teeth"),
    ("goose", "geese"), ("mouse", "mice"), ("sis", "ses"), ("ife", "ives"), ("lf", "lves"), ("eaf", "eaves"),
    ("ief", "ieves"), ("oaf", "oaves"), ("terion", "teria"), ("menon", "mena"), ("erium", "eria"),
    ("dex", "dices"), ("quiz", "quizzes"),
];
/// These look like the plural of another word, and are not.
const FALSE_PLURALS: &str =
    "news has this yes does goods odds mars theses bases nieves carmen ramen amen omen";

/// Each line is one word's irregular forms.
const IRREGULAR: &str = "be is are was were been\nhave has had\ndo does did done\ngo goes went gone
    say said\nmake made\ntake took taken\ncome came\nsee saw seen\nknow knew known\nget got gotten\ngive gave given
    find found\nthink thought\ntell told\nbecome became\nleave left\nfeel felt\nbring brought\nbegin began begun
    keep kept\nhold held\nwrite wrote written\nstand stood\nhear heard\nmean meant\nmeet met\nrun ran\npay paid
    sit sat\nspeak spoke spoken\nlead led\ngrow grew grown\nlose lost\nfall fell fallen\nsend sent\nbuild built
    draw drew drawn\nbreak broke broken\nspend spent\nrise rose risen\ndrive drove driven\nbuy bought\nwear wore worn
    choose chose chosen\nseek sought\nthrow threw thrown\ncatch caught\ndeal dealt\nwin won\nfight fought\nsell sold
    teach taught\neat ate eaten\nsing sang sung\nstrike struck\nshoot shot\nflee fled\nfly flew flown\nsink sank sunk
    steal stole stolen\nfreeze froze frozen\nhide hid hidden\nshake shook shaken\nswear swore sworn\nlend lent
    withdraw withdrew withdrawn\nblow blew blown\ndie dying\nlie lying\ngood better best\nbad worse worst";

fn ends_in_consonant_y(word: &str) -> bool {
    word.strip_suffix('y').is_some_and(|stem| !stem.ends_with(['a', 'e', 'i', 'o', 'u']))
}

/// The plurals of `word`. Regular ones are made even for unknown words, which are mostly names.
pub(crate) fn plurals(word: &str) -> Vec<String> {
    if is_function_word(word) || word.contains('\'') {
        return Vec::new();
    }
    let is_attested = |plural: &String| zipf(plural).is_some_and(|zipf| zipf > 0.0);
    let irregular =
        PLURAL_ENDINGS.iter().filter_map(|(one, many)| Some(format!("{}{many}", word.strip_suffix(one)?)));
    let mut found: Vec<String> = irregular.filter(|plural| zipf(plural).is_some()).collect();
    if ends_in_consonant_y(word) {
        found.extend(Some(format!("{}ies", &word[..word.len() - 1])).filter(is_attested));
    } else if word.ends_with('o') {
        found.extend(Some(format!("{word}es")).filter(is_attested));
    }
    if word.ends_with(['s', 'x', 'z']) || word.ends_with("sh") || word.ends_with("ch") {
        // A word that ends in a lone s is most often a plural already.
        found.extend(Some(format!("{word}es")).filter(|plural| !word.ends_with('s') || is_attested(plural)));
    }
    if !word.ends_with('s') {
        found.push(format!("{word}s"));
    }
    found.retain(|plural| !listed(FALSE_PLURALS, plural) && !is_function_word(plural));
    found
}

/// Every other inflection of `word`, or of the word that it is an inflection of.
pub(crate) fn inflections(word: &str) -> Vec<String> {
    let irregular_with = |word: &str| IRREGULAR.lines().filter(|line| listed(line, word)).collect::<Vec<_>>();
    let stems =
        (1..=4).filter_map(|cut| word.get(..word.len().checked_sub(cut)?)).filter(|stem| stem.len() > 1);
    let mut bases: Vec<String> =
        stems.flat_map(|stem| ["", "e", "y"].map(|end| format!("{stem}{end}"))).collect();
    bases.extend(
        PLURAL_ENDINGS.iter().filter_map(|(one, many)| Some(format!("{}{one}", word.strip_suffix(many)?))),
    );
    bases.retain(|base| {
        base.len() > 2 && is_common(base) && regular_inflections(base, false).iter().any(|form| form == word)
    });
    // "hoping" could come from "hop" or "hope", but "hop" would double its p; prefer the longer.
    bases.sort_by_key(String::len);
    let mut bases: Vec<String> = bases.pop().into_iter().chain([word.to_owned()]).collect();
    bases.extend(
        irregular_with(word).iter().filter_map(|line| line.split_whitespace().next()).map(str::to_owned),
    );

    let mut found = bases.clone();
    for base in &bases {
        found.extend(regular_inflections(base, true));
        found.extend(irregular_with(base).iter().flat_map(|line| line.split_whitespace()).map(str::to_owned));
    }
    found.sort();
    found.dedup();
    found.retain(|form| form != word);
    found
}

fn is_common(word: &str) -> bool {
    zipf(word).is_some_and(|zipf| zipf > 0.0)
}

fn regular_inflections(base: &str, with_degrees: bool) -> Vec<String> {
    let is_vowel = |letter: &u8| b"aeiou".contains(letter);
    let mut stems = vec![base.strip_suffix('e').unwrap_or(base).to_owned()];
    if let [.., before, vowel, last] = base.as_bytes()
        && !is_vowel(before)
        && is_vowel(vowel)
        && !b"aeiouwxy".contains(last)
    {
        let is_one_syllable = base.bytes().filter(is_vowel).count() == 1;
        stems.truncate(usize::from(!is_one_syllable));
        stems.push(format!("{base}{}", char::from(*last)));
    } else if ends_in_consonant_y(base) {
        stems.push(format!("{}i", &base[..base.len() - 1]));
    }
    let mut found = plurals(base);
    for stem in stems {
        // "-er" is an inflection only of words that take "-est"; otherwise it makes a new noun.
        let has_degrees = with_degrees && is_common(&format!("{stem}est")) && is_common(&format!("{stem}er"));
        let endings = ["ed", "ing", "er", "est"].into_iter().take(if has_degrees { 4 } else { 2 });
        found.extend(endings.map(|ending| format!("{stem}{ending}")).filter(|form| is_common(form)));
    }
    found.extend(Some(format!("{base}ing")).filter(|form| base.ends_with("ee") && is_common(form)));
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plurals_are_formed() {
        let cases = [
            ("rate", "rates", true),
            ("tax", "taxes", true),
            ("virus", "viruses", true),
            ("city", "cities", true),
            ("crisis", "crises", true),
            ("spokeswoman", "spokeswomen", true),
            ("volvo", "volvos", true),
            ("new", "news", false),
            ("hi", "his", false),
            ("human", "humen", false),
        ];
        for (word, plural, expected) in cases {
            assert_eq!(
                plurals(word).iter().any(|form| form == plural),
                expected,
                "{word}: {:?}",
                plurals(word)
            );
        }
    }

    #[test]
    fn inflections_meet_from_any_side() {
        let cases = [
            ("vote", "voting", true),
            ("voted", "votes", true),
            ("ban", "banned", true),
            ("striking", "struck", true),
            ("cities", "city", true),
            ("high", "highest", true),
            ("vote", "voter", false),
            ("hoping", "hopped", false),
            ("university", "universe", false),
        ];
        for (word, other, expected) in cases {
            assert_eq!(
                inflections(word).iter().any(|form| form == other),
                expected,
                "{word}: {:?}",
                inflections(word)
            );
        }
    }
}
