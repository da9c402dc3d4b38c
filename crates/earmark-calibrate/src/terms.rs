//! English terms to fit on, made from the words of a set.

use std::collections::{BTreeMap, BTreeSet};

use earmark_spot::{SHORTEST_NAME, dictionary_words};
use fastrand::Rng;

use crate::reference::Reference;

/// Words said more often than this are too common to be searched for.
const MOST_USES: usize = 40;
/// One in this many of the spoken phrases, of each length, becomes a term.
const PHRASE_SHARES: [(usize, usize); 3] = [(2, 4), (3, 10), (4, 10)];
/// For each spoken word, this many terms are never spoken: common ones and rare ones. They set
/// how often a searched term is expected to be absent.
const ABSENT_SHARES: [(bool, f32); 2] = [(false, 0.35), (true, 0.01)];
/// And this many are rare spellings of words that are spoken.
const HOMOPHONE_SHARE: f32 = 0.12;
pub const RARE_ZIPF: f32 = 3.3;
/// How romanisations of one name differ.
#[rustfmt::skip]
const RESPELLINGS: &[(&str, &str)] = &[
    ("i", "y"), ("y", "i"), ("i", "ii"), ("i", "ee"), ("u", "ou"), ("u", "oo"), ("a", "aa"), ("k", "q"), ("k", "kh"),
    ("c", "k"), ("f", "ph"), ("v", "w"), ("sh", "sch"), ("ch", "tch"), ("d", "dh"), ("g", "gh"), ("j", "dj"),
];

pub struct TrainingTerms {
    pub all: BTreeSet<String>,
    /// These count only where their own sound was heard. Elsewhere they would be a crowd of absent
    /// names, each chosen to be near a spoken word.
    pub homophones: BTreeSet<String>,
    /// Other ways to spell names that the lexicon lacks, each with the reference's way.
    pub respellings: BTreeMap<String, String>,
}

impl TrainingTerms {
    pub fn new(reference: &Reference) -> Self {
        let (words, mut rng) = (Words::of(reference), Rng::with_seed(1));
        let mut texts: BTreeSet<String> =
            words.uses.keys().filter(|word| words.is_searchable(word)).map(|&word| word.to_owned()).collect();
        let word_count = texts.len() as f32;
        texts.extend(words.phrases(reference, &mut rng));
        let homophones = words.homophones(&texts, (HOMOPHONE_SHARE * word_count) as usize, &mut rng);
        texts.extend(homophones.iter().cloned());
        for (wants_rare, share) in ABSENT_SHARES {
            let unspoken = words.unspoken().filter(|word| words.is_rare(word) == wants_rare);
            texts.extend(
                rng.choose_multiple(unspoken, (share * word_count) as usize).into_iter().map(str::to_owned),
            );
        }
        let respellings = words.respellings(&mut rng);
        texts.extend(respellings.keys().cloned());
        Self { all: texts, homophones, respellings }
    }
}

struct Words<'a> {
    /// How often each word of the reference was said.
    uses: BTreeMap<&'a str, usize>,
    /// The frequency and sound of each word of the lexicon.
    dictionary: BTreeMap<&'static str, (f32, &'static str)>,
}

fn is_plain(word: &str) -> bool {
    word.len() >= 3 && word.bytes().all(|letter| letter.is_ascii_lowercase())
}

impl<'a> Words<'a> {
    fn of(reference: &'a Reference) -> Self {
        let mut uses = BTreeMap::new();
        for (word, _) in reference.words.values().flatten() {
            *uses.entry(word.as_str()).or_insert(0) += 1;
        }
        Self {
            uses,
            dictionary: dictionary_words().map(|(word, zipf, sound)| (word, (zipf, sound))).collect(),
        }
    }

    fn is_searchable(&self, word: &str) -> bool {
        is_plain(word) && self.uses[word] <= MOST_USES
    }

    fn is_rare(&self, word: &str) -> bool {
        self.dictionary.get(word).is_none_or(|&(zipf, _)| zipf < RARE_ZIPF)
    }

    fn unspoken(&self) -> impl Iterator<Item = &'static str> {
        self.dictionary.keys().copied().filter(|word| is_plain(word) && !self.uses.contains_key(word))
    }

    fn phrases(&self, reference: &Reference, rng: &mut Rng) -> Vec<String> {
        let mut phrases = Vec::new();
        for (length, one_in) in PHRASE_SHARES {
            for run in reference.words.values().flat_map(|words| words.windows(length)) {
                let ends = [&*run[0].0, &*run[length - 1].0];
                // Pairs with a rare word are mostly full names, which matter too much to sample.
                let is_wanted =
                    rng.usize(..one_in) == 0 || (length == 2 && ends.iter().any(|end| self.is_rare(end)));
                if is_wanted && ends.iter().all(|end| self.is_searchable(end)) {
                    phrases.push(run.iter().map(|(word, _)| word.as_str()).collect::<Vec<_>>().join(" "));
                }
            }
        }
        phrases
    }

    /// Without these, nearly every spoken name would be in the lattice as it is typed, and a user's
    /// own spelling would seem a sign of a wrong hit.
    fn respellings(&self, rng: &mut Rng) -> BTreeMap<String, String> {
        let is_name = |word: &&&str| {
            is_plain(word) && word.len() > SHORTEST_NAME && !self.dictionary.contains_key(**word)
        };
        let respell = |name: &&str| {
            let ways = RESPELLINGS.iter().flat_map(|(from, to)| {
                name.match_indices(from)
                    .map(move |(at, _)| [&name[..at], to, &name[at + from.len()..]].concat())
            });
            let respelt = rng.choose_multiple(ways, 1).pop()?;
            (!self.uses.contains_key(&*respelt)).then(|| (respelt, (*name).to_owned()))
        };
        self.uses.keys().filter(is_name).filter_map(respell).collect()
    }

    /// Rare spellings of the sounds of `spoken`.
    fn homophones(&self, spoken: &BTreeSet<String>, count: usize, rng: &mut Rng) -> BTreeSet<String> {
        let sound_of =
            |word: &str| self.dictionary.get(word).map(|entry| entry.1).filter(|sound| !sound.is_empty());
        let sounds: BTreeSet<_> = spoken.iter().filter_map(|word| sound_of(word)).collect();
        let alike = self.unspoken().filter(|word| {
            word.len() >= SHORTEST_NAME
                && self.is_rare(word)
                && sound_of(word).is_some_and(|sound| sounds.contains(sound))
        });
        rng.choose_multiple(alike, count).into_iter().map(str::to_owned).collect()
    }
}
