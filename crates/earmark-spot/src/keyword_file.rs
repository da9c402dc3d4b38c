//! Lists of keywords, as editors and spreadsheets save them.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::keyword::is_list;
use crate::terms::check_count;
use crate::{Aliases, Error, Keyword, Kwlist};

const LARGEST_FILE: u64 = 16 << 20;
const MOST_FAULTS_SHOWN: usize = 10;

/// Reads a keyword on each line of a file in UTF-8, or in UTF-16 with a byte order mark; or the
/// terms of a NIST kwlist. Each also gets its saved `aliases`.
///
/// `#` starts a comment at the start of a line, or between spaces. Every line at fault is named.
pub fn read_keyword_file(path: &Path, aliases: &Aliases) -> Result<Vec<Keyword>, Error> {
    let (text, name) = (read_text(path)?, path.display().to_string());
    match Kwlist::parse(&text, &name)? {
        Some(list) => {
            check_count(list.terms.len())?;
            let keyword = |(id, term): &(String, String)| {
                aliases.keyword(term).map_err(|error| Error::new(format!("{name}, {id}: {error}")))
            };
            list.terms.iter().map(keyword).collect()
        }
        None => parse(&text, &name, aliases),
    }
}

pub(crate) fn read_text(path: &Path) -> Result<String, Error> {
    let (name, mut bytes) = (path.display(), Vec::new());
    let read = File::open(path).and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes));
    match read {
        Err(error) => Err(Error::new(format!("{name}: cannot read the keyword file: {error}"))),
        Ok(size) if size as u64 > LARGEST_FILE => {
            Err(Error::new(format!("{name}: a keyword file is text of at most {} MB", LARGEST_FILE >> 20)))
        }
        Ok(_) => Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned()),
    }
}

fn parse(text: &str, name: &str, aliases: &Aliases) -> Result<Vec<Keyword>, Error> {
    let (mut keywords, mut faults) = (Vec::new(), Vec::new());
    let lines = || text.lines().flat_map(|line| line.split('\r'));
    // A term takes a hundred times the memory of its line, so they are counted first.
    check_count(lines().filter(|line| without_comment(line.trim()).contains(char::is_alphanumeric)).count())?;
    for (number, line) in (1..).zip(lines()) {
        if line.contains(['\u{fffd}', '\0']) {
            return Err(Error::new(format!(
                "{name}, line {number}: this is not UTF-8 text; save the file as UTF-8"
            )));
        }
        match parse_line(line, aliases) {
            Ok(keyword) => keywords.extend(keyword),
            Err(_) if faults.len() == MOST_FAULTS_SHOWN => {
                faults.push(format!("{name}: more faults follow, from line {number}"));
                break;
            }
            Err(fault) => faults.push(format!("{name}, line {number}: {fault}")),
        }
    }
    if keywords.is_empty() && faults.is_empty() {
        faults.push(format!("{name}: there are no terms in it; write one on each line"));
    }
    if faults.is_empty() { Ok(keywords) } else { Err(Error::new(faults.join("\n"))) }
}

fn parse_line(line: &str, aliases: &Aliases) -> Result<Option<Keyword>, Error> {
    // A spreadsheet pads rows with empty cells, and quotes a cell that holds a comma.
    let is_padding = |c: char| c.is_whitespace() || ",;、，；\u{feff}\u{200b}\u{1a}".contains(c);
    let line = without_comment(line.trim_matches(is_padding)).trim_matches(is_padding);
    let line = without_list_marker(line);
    let quoted = line.strip_prefix(['"', '“']).and_then(|rest| rest.strip_suffix(['"', '”']));
    let cell = quoted
        .filter(|cell| !cell.replace("\"\"", "").contains(['"', '“']))
        .map(|cell| cell.replace("\"\"", "\""));
    let text = cell.as_deref().map_or(line, |cell| without_comment(cell.trim()));
    if text.is_empty() {
        return Ok(None);
    }
    let term = Aliases::split(text).0.trim();
    let label =
        term.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).filter(|label| !label.contains('"'));
    if cell.is_none() && label.is_none() && is_list(term) {
        return Err(Error::new(format!(
            "{term:?} could be one phrase or several terms; put a phrase in double quotes, terms on lines of \
             their own, and aliases after ="
        )));
    }
    aliases.keyword(&text.replacen(term, label.unwrap_or(term), 1)).map(Some)
}

/// Lists pasted from documents come with bullets or numbers. Japanese and Korean ones need no space after them.
fn without_list_marker(line: &str) -> &str {
    static MARKER: LazyLock<Regex> = LazyLock::new(|| {
        let spaced = r"(?:[-*•–ㅇ]|[가나다라마바사아자차카타파하][.)]|\d{1,3}[.)])[\s\u{3000}\u{a0}]";
        let close = r"[・･ㆍ·●○■□◆◇▶▷★☆※①-⑳]|[(（][0-9０-９]{1,3}[)）]";
        let numbered = r"[0-9０-９]{1,3}[.)．）]\u{3000}?([\u{3040}-\u{d7a3}])";
        Regex::new(&format!("^(?:{spaced}|{close}|{numbered})")).expect("the pattern is valid")
    });
    let start = MARKER
        .captures(line)
        .map_or(0, |marker| marker.get(1).map_or(marker[0].len(), |first| first.start()));
    line[start..].trim_start()
}

/// A `#` that touches a word is part of the term, as in "Flight #7". A `※` starts a note, or at the front is a bullet.
fn without_comment(line: &str) -> &str {
    let starts_comment = |&(at, mark): &(usize, &str)| {
        (at == 0) != (mark == "※")
            || (line[..at].ends_with(char::is_whitespace)
                && !line[at + mark.len()..].starts_with(|c: char| c.is_ascii_digit()))
    };
    line.match_indices(['#', '＃', '※']).find(starts_comment).map_or(line, |(at, _)| &line[..at]).trim_end()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn too_many_terms_are_refused_before_any_is_read() {
        let error = parse(&"a*\n# comment\n\n".repeat(300_000), "list", &Aliases::default()).unwrap_err();
        assert!(error.to_string().starts_with("there are 300000 terms"), "{error}");
    }

    #[test]
    fn a_list_reads_the_same_however_it_was_saved() {
        let clean =
            "Beyoncé\n$5,000\nWHO = World Health Organization | W H O\n\"Washington, D.C.\"\nFlight #7\n";
        let expected = parse(clean, "list", &Aliases::default()).unwrap();
        let labels: Vec<_> = expected.iter().map(Keyword::label).collect();
        assert_eq!(labels, ["Beyoncé", "$5,000", "WHO", "Washington, D.C.", "Flight #7"]);

        let each_line = |change: fn(&str) -> String| clean.lines().map(change).collect::<String>();
        let variants = [
            clean.replace('\n', "\r\n"),
            clean.replace('\n', "\r"),
            clean.replace(" | ", ", "),
            format!("# Names\n\n{clean}\n,,\n"),
            each_line(|line| format!("  {line}\u{a0} # why\n")),
            each_line(|line| format!("{line};;\n")),
            each_line(|line| format!("12.\t{line}\n")),
            each_line(|line| format!("• {line}\n")),
            each_line(|line| format!("\"{}\",\n", line.trim_matches('"'))),
        ];
        for variant in variants {
            assert_eq!(parse(&variant, "list", &Aliases::default()), Ok(expected.clone()), "{variant:?}");
        }
    }

    #[test]
    fn japanese_and_korean_lists_lose_their_markers_and_notes() {
        let text = "１．岸田\n1.岸田\n①岸田\n（２）岸田\n※岸田\n岸田※要確認\n岸田　＃政治\n1)한국\n가. 한국\nㅇ 한국\n3.11震災\nドナルド＝トランプ";
        let keywords = parse(text, "list", &Aliases::default()).unwrap();
        let mut labels: Vec<_> = keywords.iter().map(Keyword::label).collect();
        labels.dedup();
        assert_eq!(labels, ["岸田", "한국", "3.11震災", "ドナルド＝トランプ"]);
    }

    #[test]
    fn faults_are_named_by_line() {
        let cases = [
            ("ok\nUkraine, Russia\n", "list, line 2: \"Ukraine, Russia\" could be one phrase or several"),
            ("\"a\",\"b\"\n", "could be one phrase or several"),
            ("ok\n\n☔ rain\n", "line 3: cannot search for \"☔ rain\""),
            ("東京、大阪\n", "could be one phrase or several"),
            ("= alias\n", "no letters or digits"),
            ("Beyonc\u{fffd}\n", "save the file as UTF-8"),
            ("Zelenskyy OR Putin\n", "OR is not an operator in a term"),
            ("Ukrain* = Kyiv\n", "no wildcards"),
            ("# nothing\n", "no terms"),
        ];
        for (text, message) in cases {
            let error = parse(text, "list", &Aliases::default()).unwrap_err().to_string();
            assert!(error.contains(message), "{text:?} gave {error}");
        }
    }
}
