//! Groups words into subtitles.

use std::sync::Arc;

use earmark_archive::{Archive, Archived};
use earmark_audio::{Length, Span};
use earmark_lattice::Word;
use earmark_spot::Transcriber;
use unicode_width::UnicodeWidthStr;

use crate::Error;

/// Columns in a line, of which a Japanese or Korean character takes two. A cue has two lines at most.
const LINE_WIDTH: usize = 42;
const LONGEST_CUE: Length = Length::from_millis(7000);
/// A pause this long ends a cue, as the end of a sentence does where the recogniser marks it.
const PAUSE: Length = Length::from_millis(450);

/// Read beyond each end of a span, so that a phrase on the edge is whole.
const MARGIN: Length = Length::from_millis(10_000);

/// One subtitle.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cue {
    /// When it is shown.
    pub span: Span,
    /// One or two lines of text.
    pub lines: Vec<String>,
    breaks_without_space: bool,
}

impl Cue {
    /// Its text on one line.
    pub fn text(&self) -> String {
        self.lines.join(if self.breaks_without_space { "" } else { " " })
    }

    /// As a SubRip block, `number` counting from 1.
    pub fn to_srt(&self, number: usize) -> String {
        format!(
            "{number}\n{} --> {}\n{}\n",
            self.span.start.clock(','),
            self.span.end.clock(','),
            self.lines.join("\n")
        )
    }

    /// As a WebVTT block. A file starts with the line `WEBVTT`.
    pub fn to_vtt(&self) -> String {
        let text = self.lines.join("\n").replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        format!("{} --> {}\n{text}\n", self.span.start.clock('.'), self.span.end.clock('.'))
    }
}

/// Makes [`Cue`]s from words as they come.
#[derive(Default)]
pub struct Cues {
    open: Option<Cue>,
}

impl Cues {
    /// Takes the next word, and returns the cue that it does not fit in.
    pub fn push(&mut self, word: &Word) -> Option<Cue> {
        if let Some(cue) = &mut self.open
            && word.span.start.since(cue.span.end) < PAUSE
            && !cue.lines[cue.lines.len() - 1].ends_with(['。', '？', '！', '?', '!'])
            && word.span.end.since(cue.span.start) <= LONGEST_CUE
        {
            let last = cue.lines.len() - 1;
            let added = if word.is_joined { word.text.clone() } else { format!(" {}", word.text) };
            let fits = cue.lines[last].width() + added.width() <= LINE_WIDTH;
            if fits {
                cue.lines[last] += &added;
            } else if last == 0 {
                cue.lines.push(word.text.clone());
                cue.breaks_without_space = word.is_joined;
            }
            if fits || last == 0 {
                cue.span.end = word.span.end;
                return None;
            }
        }
        self.open.replace(Cue {
            span: word.span,
            lines: vec![word.text.clone()],
            breaks_without_space: false,
        })
    }

    /// The cue in progress, at the end of a recording.
    pub fn flush(&mut self) -> Option<Cue> {
        self.open.take()
    }
}

/// The code of a language, and words in it.
type Line = (Arc<str>, Vec<Word>);

/// The words of `recording` that start in `span`, in a line for each subtitle. A line has its language.
pub fn lines_in(archive: &Archive, recording: &Archived, span: Span) -> Result<Vec<Line>, Error> {
    let blocks: Vec<_> = archive.blocks(recording, span.widened(MARGIN))?.collect::<Result<_, _>>()?;
    let (mut reader, mut cues, mut lines) =
        (Transcriber::default(), Cues::default(), Vec::<(_, Vec<_>)>::new());
    let words = blocks.iter().map(Some).chain([None]).flat_map(|block| reader.push(block));
    for word in words.filter(|word| span.holds(word.span.start)) {
        match (cues.push(&word), lines.last_mut()) {
            (None, Some((_, line))) => line.push(word),
            _ => {
                let place = blocks.partition_point(|block| block.span.end <= word.span.middle());
                lines.push((blocks[place.min(blocks.len() - 1)].language.clone(), vec![word]));
            }
        }
    }
    Ok(lines)
}

#[cfg(test)]
mod tests {
    use super::*;
    use earmark_lattice::{WordReader, synthetic};

    #[test]
    fn wide_characters_take_two_columns_and_no_spaces() {
        let text = "日本銀行は金融政策決定会合を開き、".repeat(5);
        let (mut reader, mut maker) = (earmark_spot::Transcriber::default(), Cues::default());
        let words = [reader.push(Some(&synthetic::steps_in("ja", &text))), reader.push(None)].concat();
        let mut cues: Vec<_> = words.iter().filter_map(|word| maker.push(word)).collect();
        cues.extend(maker.flush());
        let lines: Vec<_> = cues.into_iter().flat_map(|cue| cue.lines).collect();
        assert!(
            lines.iter().all(|line| line.chars().count() <= LINE_WIDTH / 2 && !line.starts_with('、')),
            "{lines:?}"
        );
        assert_eq!(lines.concat(), text);
    }

    #[test]
    fn cues_hold_every_word_in_two_short_lines() {
        let text = format!("hello ... {}", "extraordinary scenes at <b>home</b> ".repeat(12));
        let words = WordReader::read_all([&synthetic::steps(&text)]);
        let mut maker = Cues::default();
        let mut cues: Vec<_> = words.iter().filter_map(|word| maker.push(word)).collect();
        cues.extend(maker.flush());

        assert_eq!(cues[0].to_srt(1), "1\n00:00:00,400 --> 00:00:00,700\nhello\n");
        assert!(cues[1].to_vtt().contains("&lt;b&gt;home"));
        assert!(
            cues.iter()
                .all(|cue| cue.lines.len() <= 2 && cue.lines.iter().all(|line| line.len() <= LINE_WIDTH))
        );
        let shown: Vec<_> = cues.iter().flat_map(|cue| cue.lines.clone()).collect();
        assert_eq!(shown.join(" "), text.replace("... ", "").trim());
    }
}
