//! Made-up references and hits, small enough to score on paper.

use std::fs;

use earmark_audio::{Span, Time};
use earmark_eval::{
    Alignment, Error, Figures, KwslistWriter, Plot, Reference, Term, Transcript, read_detections,
};

/// "budget" twice, and "bank rate" once: the others span a pause, or two speakers.
const RTTM: &str = ";; synthetic
SPEAKER noon 1 0 100 <NA> <NA> anchor <NA>
LEXEME noon 1 10.0 0.5 Budget lex anchor <NA>
LEXEME noon 1 20.0 0.5 budget lex anchor <NA>
LEXEME noon 1 25.0 0.5 budget frag anchor <NA>
LEXEME noon 1 30.0 0.5 bank lex anchor <NA>
LEXEME noon 1 31.0 0.5 rate lex anchor <NA>
LEXEME noon 1 40.0 0.5 bank lex anchor <NA>
LEXEME noon 1 41.1 0.5 rate lex anchor <NA>
LEXEME noon 1 50.0 0.5 bank lex anchor <NA>
LEXEME noon 1 50.5 0.5 rate lex guest <NA>
LEXEME noon 1 10500 0.5 budget lex anchor <NA>
";
const ECF: &str = r#"<ecf source_signal_duration="10001" version="1" language="english">
  <excerpt audio_filename="audio/noon.sph" channel="1" tbeg="0" dur="10000.8" source_type="bnews"/></ecf>"#;
/// Term, start and score. Each lasts half a second.
const HITS: [(&str, f64, f32); 7] = [
    ("budget", 10.7, 0.9),    // right: its middle is 0.45 s late
    ("budget", 10.0, 0.8),    // a second hit on one occurrence
    ("budget", 20.0, 0.3),    // right, but not accepted
    ("budget", 10500.0, 0.9), // outside the excerpt
    ("bank rate", 30.5, 0.7),
    ("bank rate", 40.5, 0.2),
    ("never & <said>", 60.0, 0.6),
];

fn terms() -> Vec<(String, String)> {
    (1..)
        .zip(["budget", "bank rate", "never & <said>"])
        .map(|(id, text)| (format!("KW-{id}"), text.to_owned()))
        .collect()
}

fn kwslist() -> String {
    let mut writer = KwslistWriter::default();
    for (term, start, score) in HITS {
        writer
            .push(
                term,
                "/in/noon.mp3",
                Span::new(Time::from_seconds(start), Time::from_seconds(start + 0.5)),
                score,
                score > 0.5,
            )
            .unwrap();
    }
    writer.finish(&terms(), "terms.xml", "english", 1.0)
}

fn score<T>(words: &str, hits: &str, report: impl Fn(&Alignment) -> T) -> Result<T, Error> {
    let folder = tempfile::tempdir().unwrap();
    let [words, ecf, hits] = [("words", words), ("ecf", ECF), ("hits", hits)].map(|(name, text)| {
        fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name)
    });
    let terms = terms().into_iter().map(|(id, text)| Term { id, text, group: None }).collect();
    let reference = Transcript::read(&words)?.reference(terms, Some(&ecf))?;
    Ok(report(&Alignment::new(&reference, &read_detections(&hits)?)?))
}

fn figures(words: &str, hits: &str) -> Result<Figures, Error> {
    score(words, hits, |alignment| alignment.figures())
}

#[test]
fn the_figures_are_those_worked_out_on_paper() {
    let found = figures(RTTM, &kwslist()).unwrap();
    assert_eq!((found.spoken, found.correct, found.false_alarms, found.absent_false_alarms), (3, 2, 2, 1));
    // 10,001 trials, so a false "budget" costs 999.9 / 9,999 = 0.1.
    let expected = [
        (found.atwv, (0.5 - 0.1 + 1.0) / 2.0),
        (found.mtwv, (1.0 - 0.1 + 1.0) / 2.0),
        (found.mtwv_threshold, 0.3),
        (found.recall, 2.0 / 3.0),
        (found.precision, 0.5),
        (found.equal_error_rate, 1.0 / 3.0),
        (Some(found.false_alarms_per_hour), 2.0 * 3600.0 / 10_001.0),
    ];
    assert!(expected.iter().all(|(found, expected)| (found.unwrap() - expected).abs() < 1e-9), "{found:?}");
    let nothing = figures(RTTM, "").unwrap();
    assert_eq!((nothing.atwv, nothing.mtwv, nothing.precision), (Some(0.0), Some(0.0), None));
}

#[test]
fn hits_and_words_score_the_same_in_every_format() {
    let accepted = || HITS.into_iter().filter(|hit| hit.2 > 0.5);
    let json = |(term, start, score)| {
        format!(
            r#"{{"query":"{term}","recording":"noon.mp3","start":{start},"end":{},"score":{score}}}"#,
            start + 0.5
        )
    };
    let jsonl = accepted().map(json).collect::<Vec<_>>().join("\r\n");
    let csv: String = accepted()
        .map(|(term, start, score)| format!("{score},{term},noon,{start},{}\n", start + 0.5))
        .collect();
    let csv = format!("\u{feff}Our hits\n\nScore,Query,Recording,Start,End\n{csv},,,,\n");
    let ctm =
        "noon A 10.0 0.5 budget, 0.9\nnoon A 31 0.5 RATE\nnoon\tA\t30\t0.5\tbank\n\nnoon A 20 0,5 budget\n";
    let expected = figures(RTTM, &kwslist()).unwrap().atwv;
    for hits in [jsonl, csv.replace(',', ";").replace('.', ","), csv] {
        assert_eq!(
            (figures(RTTM, &hits).unwrap().atwv, figures(ctm, &hits).unwrap().atwv),
            (expected, expected),
            "{hits}"
        );
    }
}

#[test]
fn files_that_cannot_be_scored_say_why() {
    let hit = |term: &str| format!(r#"{{"query":"{term}","recording":"noon","start":1,"end":2,"score":1}}"#);
    let cases = [
        ("noon 1 10.0 budget", hit("budget"), "line 1: a CTM line has 5 or 6 fields"),
        ("\nnoon 1 ten 0.5 budget", hit("budget"), "line 2: \"ten\" and \"0.5\" are not a start"),
        ("night 1 10 0.5 budget", hit("budget"), "none of its excerpts"),
        (";; nothing", hit("budget"), "it has no words"),
        (
            RTTM,
            ["a/noon", "b/noon"].map(|path| hit("budget").replace("noon", path)).join("\n"),
            "theirs is the same",
        ),
        (RTTM, hit("tax"), "its term is not among those scored"),
        (RTTM, format!("{}\n{{", hit("budget")), "line 2: not a hit as JSON"),
        (RTTM, "noon.mp3  00:00:11.85  0.99  budget".to_owned(), "--format jsonl"),
        (RTTM, kwslist().replace("YES", "MAYBE"), "write YES or NO"),
        (RTTM, "<kwlist/>".to_owned(), "not a NIST kwslist"),
    ];
    for (words, hits, message) in cases {
        let error = figures(words, &hits).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn tables_have_groups_and_spans_that_count_neither_way() {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        ("recordings.tsv", "id\tseconds\nnoon\t10000\n"),
        ("terms.tsv", "term\tgroup\nbudget\tword\nKyïv\tname\n"),
        (
            "occurrences.tsv",
            "term\trecording\tstart\tend\tkind\nbudget\tnoon\t1\t2\tspoken\nKyïv\tnoon\t5\t15\tspoken\n*\tnoon\t50\t60\tunscored\n",
        ),
        (
            "hits",
            "query,recording,start,end,score\nbudget,noon,1,2,1\nbudget,noon,55,56,1\nKyi\u{308}v,noon,5,15,1\n",
        ),
    ];
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let reference = Reference::read_tables(folder.path()).unwrap();
    let groups = Alignment::new(&reference, &read_detections(&folder.path().join("hits")).unwrap())
        .unwrap()
        .figures_by_group();
    let counts: Vec<_> =
        groups.iter().map(|group| (&*group.group, group.correct, group.false_alarms)).collect();
    assert_eq!(counts, [("name", 0, 1), ("word", 1, 0)]);
}

#[test]
fn plots_are_svg_even_of_no_hits() {
    for hits in [kwslist(), String::new()] {
        for (plot, axis) in [(Plot::Det, "Miss probability"), (Plot::Roc, "Recall")] {
            let svg = score(RTTM, &hits, |alignment| alignment.plot(plot)).unwrap();
            assert!(
                svg.starts_with("<svg")
                    && svg.contains(axis)
                    && svg.contains("<circle")
                    && svg.trim_end().ends_with("</svg>")
            );
        }
    }
}
