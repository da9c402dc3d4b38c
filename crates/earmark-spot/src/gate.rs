//! Which runs of heard words may be candidates for a form.
//!
//! The spotter and the concordance both ask here, so they agree. The rules speak only of words and
//! their keys, and every run that passes has a word that an index can find by itself.

use bitflags::bitflags;

use crate::Tongue;
use crate::distance::Costs;
use crate::english::is_function_word;
use crate::form::{Ending, Form, Keys};
use crate::korean::is_no_number;
use crate::pronounced::Marks;
use crate::spoken::{Spoken, said};

/// The two keys by which words are compared.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum KeyKind {
    Spelling,
    Sound,
}

impl KeyKind {
    pub const BOTH: [Self; 2] = [Self::Spelling, Self::Sound];

    pub fn costs(self, tongue: Tongue) -> &'static Costs {
        match self {
            Self::Spelling => tongue.letter_costs(),
            Self::Sound => tongue.phone_costs(),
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

/// Whether a run's key of `heard` symbols may be near a form's key of `length`.
pub(crate) fn lengths_agree(length: usize, heard: usize) -> bool {
    length.abs_diff(heard) <= 1 + length / 3
}

bitflags! {
    /// What one word of several is to a form. With none of these it is a stranger.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Role: u8 {
        /// It is like some part of the form…
        const PIECE = 1;
        /// …its start…
        const HEAD = 1 << 1;
        /// …or its end.
        const TAIL = 1 << 2;
        /// A piece that is large or rare enough to be worth looking up.
        const ANCHOR = 1 << 3;
        /// An unusual word that is much of the form. The recogniser was lost here, so a neighbour
        /// may be anything.
        const CUE = 1 << 4;
    }
}

/// Which parts of a form's keys a word's are like.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Inside {
    parts: Role,
    /// Whether it is some part letter for letter.
    is_exact: bool,
}

impl Inside {
    /// From what [`Costs::inside`] gives for a key of `length` symbols.
    pub fn from_costs(kind: KeyKind, length: usize, costs: [u32; 3]) -> Self {
        let parts = [Role::PIECE, Role::HEAD, Role::TAIL].into_iter().zip(costs);
        let parts = parts.filter(|&(_, cost)| cost <= piece_tolerance(length).into()).map(|(part, _)| part);
        Self { parts: parts.collect(), is_exact: kind == KeyKind::Spelling && costs[0] == 0 }
    }

    fn of(form: &Form, word: &Spoken) -> Self {
        let mut inside = Self::default();
        for kind in KeyKind::BOTH {
            let piece = &kind.of(&word.keys)[0];
            for key in kind.of(&form.keys).iter().filter(|key| (1..=key.len()).contains(&piece.len())) {
                let Self { parts, is_exact } =
                    Self::from_costs(kind, piece.len(), kind.costs(form.tongue).inside(piece, key));
                inside = Self { parts: inside.parts | parts, is_exact: inside.is_exact || is_exact };
            }
        }
        inside
    }
}

/// The role of a word whose spelling has `length` symbols.
pub(crate) fn role(form: &Form, length: usize, is_unusual: bool, inside: Inside) -> Role {
    let whole = form.keys.spelling.len();
    let parts = inside.parts;
    let may_be_letters =
        || whole <= 4 || form.words.iter().any(|word| word.is_initials || word.text.len() == 1);
    match is_unusual {
        _ if parts.is_empty() => parts,
        true if 3 * length >= whole.min(12) => parts | Role::ANCHOR | Role::CUE,
        true if length >= 3 || may_be_letters() => parts | Role::ANCHOR,
        // One word is almost never misheard as several common ones.
        false if form.words.len() == 1 && !inside.is_exact => parts,
        _ if length >= whole.div_ceil(2).min(form.longest_word).min(4) => parts | Role::ANCHOR,
        _ => parts,
    }
}

/// Whether words with these `roles` can be found from one of them: they are all pieces, from a head
/// to a tail; or all but one are, and a cue is at the end where it belongs.
pub(crate) fn can_be_looked_up(roles: impl Iterator<Item = Role>) -> bool {
    let (mut first, mut last, mut all, mut strangers) = (None, Role::empty(), Role::empty(), 0);
    for role in roles {
        (first, last, all, strangers) =
            (first.or(Some(role)), role, all | role, strangers + usize::from(role.is_empty()));
    }
    let first = first.unwrap_or_default();
    let is_whole = first.contains(Role::HEAD) && last.contains(Role::TAIL);
    (strangers == 0 && is_whole && all.contains(Role::ANCHOR))
        || (strangers <= 1
            && (first.contains(Role::HEAD | Role::CUE) || last.contains(Role::TAIL | Role::CUE)))
}

/// Whether a run whose keys have `size` symbols in all is enough of `form`.
pub(crate) fn is_long_enough(form: &Form, size: usize) -> bool {
    2 * size >= form.keys.size()
}

/// Whether `run`, whose keys are `keys`, is a candidate. `siblings` are the forms of the same spelling.
pub(crate) fn admits(form: &Form, siblings: &[Form], run: &[&Spoken], keys: &Keys) -> bool {
    let is_near = |kind: KeyKind| {
        let heard = &kind.of(keys)[0];
        kind.of(&form.keys).iter().any(|key| {
            lengths_agree(key.len(), heard.len())
                && kind.costs(form.tongue).between(key, heard) <= tolerance(key.len()).into()
        })
    };
    let role =
        |word: &&Spoken| role(form, word.keys.spelling.len(), word.is_unusual(), Inside::of(form, word));
    is_long_enough(form, keys.size())
        && may_be(form, run, keys)
        && KeyKind::BOTH.into_iter().any(is_near)
        && (run.len() == 1
            || (!is_padded(form, siblings, run, keys) && can_be_looked_up(run.iter().map(role))))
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
    if form.tongue != Tongue::English {
        return keeps_to_words(form, run, keys);
    }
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

/// As [`may_be`], where words are not spaced apart.
fn keeps_to_words(form: &Form, run: &[&Spoken], keys: &Keys) -> bool {
    let (term, first, last) = (&form.keys, run[0].marks, run[run.len() - 1].marks);
    // 京都 is not in 東京都, nor 소리 in 목소리. But 引越 is 引越し; Korean adds on at the end; and a word
    // that no dictionary has may be the term with a syllable stuck to it.
    let extra = keys.sounds[0].len().saturating_sub(term.sounds[0].len());
    let may_add_on =
        form.tongue == Tongue::Korean || extra <= if last.contains(Marks::UNKNOWN) { 2 } else { 1 };
    let is_longer_word = keys.letters.len() > term.letters.len()
        && keys
            .letters
            .windows(term.letters.len().max(1))
            .skip(usize::from(may_add_on))
            .any(|part| part == term.letters);
    // A particle belongs to the word before it, and particles alone are no word.
    let borrows_particle = first.contains(Marks::GRAMMAR | Marks::INSIDE)
        && run.iter().any(|word| !word.marks.contains(Marks::INSIDE));
    let is_only_grammar = run.iter().all(|word| word.marks.contains(Marks::GRAMMAR))
        && (first.contains(Marks::INSIDE) || last.contains(Marks::FOLLOWED))
        && keys.letters != term.letters;
    let has_number = [form.number_edges[0], first.contains(Marks::NUMBER)];
    let is_by_chance = form.tongue == Tongue::Korean
        && ((has_number == [true, false] && is_no_number(said(run)))
            || (has_number == [false, true] && is_no_number(form.words.iter())));
    !(is_longer_word || borrows_particle || is_only_grammar || is_by_chance)
}
