//! What a user should know about how well the terms can be found.

use earmark_engine::{Language, Terms, Tongue};

const MOST_TERMS_NAMED: usize = 10;

fn named(labels: &[&str]) -> Option<String> {
    let mut named: Vec<_> =
        labels.iter().take(MOST_TERMS_NAMED).map(|label| format!("\"{label}\"")).collect();
    if labels.len() > named.len() {
        named.push(format!("and {} more", labels.len() - named.len()));
    }
    (!named.is_empty()).then(|| named.join(", "))
}

pub fn about_short_terms(terms: &Terms) -> Option<String> {
    let short = named(&terms.too_short())?;
    Some(format!("warning: too short to trust, so expect false hits and misses; a phrase is safer: {short}"))
}

/// "No hits" must not hide that a term could never have matched. `place` is where `language` is spoken.
pub fn about_script(terms: &Terms, language: &Language, place: &str) -> Option<String> {
    let foreign = named(&terms.foreign_to(language.code()))?;
    Some(format!(
        "{language} was heard in {place}, where a term in another script seldom matches; give it an alias in {language}: {foreign}"
    ))
}

pub fn about_scores(terms: &Terms, language: &Language, model: &str) -> Option<String> {
    let calibration = terms.options().calibration(language.code(), model);
    match Tongue::of(language.code()) {
        Tongue::Other => Some(format!("{language} is matched by spelling alone, and its scores are rough")),
        _ if calibration.suits(model) => None,
        _ => Some(format!(
            "warning: scores in {language} are calibrated for {}, and may mean less for {model}",
            calibration.model
        )),
    }
}
