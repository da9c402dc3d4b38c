//! Which language is spoken, if any: what Whisper expects before it writes a word.

use std::sync::Arc;

use rten_simd::SimdOp;
use rten_vecmath::Softmax;

use super::config::Config;

/// How many times as likely another language must seem, to be taken over the expected one.
const LOYALTY: f32 = 50.0;
/// And how likely it must be.
const LEAST_SHARE: f32 = 0.7;

/// What some audio seems to be.
#[derive(Clone, Debug, Default)]
pub struct Guess {
    /// Each language's code, and its probability if there is speech. Likeliest first.
    languages: Vec<(Arc<str>, f32)>,
    /// The probability that nobody speaks. `large-v3-turbo` always gives about 0.
    pub no_speech: f32,
}

impl Guess {
    /// From the `logits` that follow the start token.
    pub(super) fn new(config: &Config, mut logits: Vec<f32>) -> Self {
        let mut shares: Vec<f32> =
            config.languages.iter().map(|&(_, token)| logits[token as usize]).collect();
        Softmax::new_mut(&mut shares).dispatch();
        let mut languages: Vec<_> =
            config.languages.iter().map(|(code, _)| code.clone()).zip(shares).collect();
        languages.sort_by(|a, b| b.1.total_cmp(&a.1));
        if languages.is_empty() {
            languages.push(("en".into(), 1.0));
        }
        Self { languages, no_speech: Softmax::new_mut(&mut logits).dispatch()[config.no_speech as usize] }
    }

    /// The likeliest language, and its probability.
    pub fn best(&self) -> (&Arc<str>, f32) {
        (&self.languages[0].0, self.languages[0].1)
    }

    /// The probability of `language`.
    pub fn of(&self, language: &str) -> f32 {
        self.languages
            .iter()
            .find(|(code, _)| **code == *language)
            .map_or(0.0, |&(_, probability)| probability)
    }
}

/// Which language to write a passage in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LanguageChoice {
    /// This one, whatever is spoken.
    Fixed(Arc<str>),
    /// This one, unless the model clearly hears another. That is never English, which `large-v3-turbo`
    /// often guesses of clear Korean, and would then translate into.
    Expected(Arc<str>),
}

impl LanguageChoice {
    /// The language that it names.
    pub fn code(&self) -> &Arc<str> {
        let (Self::Fixed(code) | Self::Expected(code)) = self;
        code
    }

    pub(super) fn choose(&self, guess: &Guess) -> Arc<str> {
        let (best, share) = guess.best();
        let is_other = &**best != "en" && share > LEAST_SHARE.max(LOYALTY * guess.of(self.code()));
        if is_other && matches!(self, Self::Expected(_)) { best } else { self.code() }.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_expected_language_gives_way_to_a_clear_other_but_never_to_english() {
        for (best, share, chosen) in [("ja", 0.99, "ja"), ("ja", 0.93, "ko"), ("en", 0.99, "ko")] {
            let guess =
                Guess { languages: vec![(best.into(), share), ("ko".into(), 1.0 - share)], no_speech: 0.0 };
            assert_eq!(&*LanguageChoice::Expected("ko".into()).choose(&guess), chosen);
            assert_eq!(&*LanguageChoice::Fixed("ko".into()).choose(&guess), "ko");
        }
    }
}
