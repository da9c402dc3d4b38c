//! Which runs of heard words may be candidates for a form.
//!
//! The spotter and the concordance both ask here, so they agree. The rules speak only of words and
//! their keys, and every run that passes has a word that an index can find by itself.

use crate::distance::Costs;
use crate::english::{LETTER_COSTS, PHONE_COSTS, is_function_word};
use crate::form::{Ending, Form, Keys};
use crate::spoken::Spoken;

/// Words of a run that may be unlike any part of the form, if another is a [`Role::Cue`].
pub(crate) const MOST_STRANGERS: usize = 2;

/// The two keys by which words are compared.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum KeyKind {
    Spelling,
    Sound,
}

impl KeyKind {
    pub const BOTH: [Self; 2] = [Self::Spelling, Self::Sound];

    pub fn costs(self) -> &'static Costs {
        match self {
            Self::Spelling => &LETTER_COSTS,
            Self::Sound => &PHONE_COSTS,
        }
    }

    /// A form is compared in each of its pronunciations, and heard words in their first.
    pub fn of(self, keys: &Keys) -> &[Vec<u8>] {
        match self {
            Self::Spelling => std::slice::from_ref(&keys.spelling),
            Self::Sound => &keys.sounds,
        }
    }
}

/// The most that a form's key of `length` symbols may differ from a run's, in tenths of an error.
pub(crate) fn tolerance(length: usize) -> u8 {
    (3 + 5 * length / 2).min(42) as u8
}

/// The most that a word's key of `length` symbols may differ from a part of a form's, likewise.
pub(crate) fn piece_tolerance(length: usize) -> u8 {
    (2 * length).min(42) as u8
}

/// What one word of several is to a form.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    /// Unlike any part of it.
    #[default]
    Stranger,
    /// Like a part of it, but too small a part to look up.
    Piece,
    /// A piece that is worth looking up.
    Anchor,
    /// An unusual word that is much of it. The recogniser was lost here, so its neighbours may be anything.
    Cue,
}

/// How a word fits inside a form's keys.
#[derive(Clone, Copy, Default)]
pub(crate) struct Inside {
    /// Whether some key of it is within [`piece_tolerance`] of a part of one.
    pub nearly: bool,
    /// Whether its spelling is part of the form's.
    pub exactly: bool,
}

impl Inside {
    fn of(form: &Form, word: &Spoken) -> Self {
        let cost = |kind: KeyKind| {
            let piece = &kind.of(&word.keys)[0];
            let costs = kind.of(&form.keys).iter().map(|key| kind.costs().inside(piece, key));
            costs.min().filter(|&cost| !piece.is_empty() && cost <= piece_tolerance(piece.len()).into())
        };
        let by_spelling = cost(KeyKind::Spelling);
        Self {
            nearly: by_spelling.or_else(|| cost(KeyKind::Sound)).is_some(),
            exactly: by_spelling == Some(0),
        }
    }
}

/// The role of a word whose spelling has `length` symbols.
pub(crate) fn role(form: &Form, length: usize, is_unusual: bool, inside: Inside) -> Role {
    let whole = form.keys.spelling.len();
    // One word is almost never misheard as several common ones.
    let is_piece = if is_unusual || form.words.len() > 1 { inside.nearly } else { inside.exactly };
    let may_be_letters = whole <= 4 || form.words.iter().any(|word| word.is_initials || word.text.len() == 1);
    match is_unusual {
        _ if !is_piece => Role::Stranger,
        true if 3 * length >= whole.min(12) => Role::Cue,
        true if length >= 3 || may_be_letters => Role::Anchor,
        _ if length >= whole.div_ceil(2).min(form.longest_word).min(4) => Role::Anchor,
        _ => Role::Piece,
    }
}

/// The most symbols in the spelling of a run.
pub(crate) fn longest_spelling(form: &Form) -> usize {
    3 * form.keys.spelling.len() / 2 + 4
}

/// Whether a run whose keys have `size` symbols in all is enough of `form`.
pub(crate) fn is_long_enough(form: &Form, size: usize) -> bool {
    2 * size >= form.keys.size()
}

/// Whether `run`, whose keys are `keys`, is a candidate. `siblings` are the forms of the same spelling.
pub(crate) fn admits(form: &Form, siblings: &[Form], run: &[&Spoken], keys: &Keys) -> bool {
    let is_near = |kind: KeyKind| {
        let is_near =
            |key: &Vec<u8>| kind.costs().between(key, &kind.of(keys)[0]) <= tolerance(key.len()).into();
        kind.of(&form.keys).iter().any(is_near)
    };
    is_long_enough(form, keys.size())
        && keys.spelling.len() <= longest_spelling(form)
        && may_be(form, run, keys)
        && KeyKind::BOTH.into_iter().any(is_near)
        && (run.len() == 1 || (can_be_looked_up(form, run) && !is_padded(form, siblings, run, keys)))
}

fn can_be_looked_up(form: &Form, run: &[&Spoken]) -> bool {
    let (mut strangers, mut best) = (0, Role::Stranger);
    for word in run {
        let role = role(form, word.keys.spelling.len(), word.is_unusual(), Inside::of(form, word));
        (strangers, best) = (strangers + usize::from(role == Role::Stranger), best.max(role));
    }
    (best == Role::Anchor && strangers == 0) || (best == Role::Cue && strangers <= MOST_STRANGERS)
}

/// Whether `run` is the term itself with other words around it.
fn is_padded(form: &Form, siblings: &[Form], run: &[&Spoken], keys: &Keys) -> bool {
    let ends = run.iter().scan(0, |end, word| {
        *end += word.keys.letters.len();
        Some(*end)
    });
    let is_term_at = |start: usize| {
        siblings.iter().map(|sibling| &sibling.keys.letters).any(|term| {
            term.len() < keys.letters.len()
                && keys.letters[start..].starts_with(term)
                && ends.clone().any(|end| end == start + term.len())
        })
    };
    keys.letters != form.keys.letters && !form.has_small_initials && ends.clone().chain([0]).any(is_term_at)
}

/// Rules out words that have the form's letters, or nearly, and are plainly another word.
pub(crate) fn may_be(form: &Form, run: &[&Spoken], keys: &Keys) -> bool {
    if form.ending == Ending::Possessive && !run[run.len() - 1].is_possessive {
        return false;
    }
    // "US" is not "us", nor "as"; and "us" is not "U.S.".
    if form.has_small_initials && run.len() <= form.words.len() && !run.iter().any(|word| word.is_letters()) {
        return false;
    }
    let is_all_letters = run.iter().all(|word| word.is_letters());
    if is_all_letters
        && matches!(&form.words[..], [only] if !only.is_initials && is_function_word(&only.text))
    {
        return false;
    }
    // Initials said one by one are not a word that looks like them: "B.T.S." is not "Betts".
    if is_all_letters
        && keys.letters.len() > 2
        && keys.letters != form.keys.letters
        && !form.words.iter().any(|word| word.is_initials || word.text.len() == 1)
    {
        return false;
    }
    // "Were" is not "we're".
    let bare = keys.letters.iter().filter(|&&letter| letter != b'\'');
    keys.letters == form.keys.letters || !bare.eq(&form.keys.letters)
}
