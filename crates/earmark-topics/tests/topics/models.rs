//! Training, trying and saving models.

use std::fs;

use earmark_topics::{
    Classifier, Error, Evaluation, LabelledText, Method, TopicModel, TopicOptions, read_texts,
};

use crate::{ENCODER, fixture, repository, trained};

fn texts(pairs: &[(&str, &str)]) -> impl Iterator<Item = Result<LabelledText, Error>> {
    pairs.iter().map(|&(topic, text)| Ok(LabelledText::new(topic, text)))
}

fn evaluate(model: &TopicModel, method: Method, pairs: &[(&str, &str)]) -> Evaluation {
    let mut options = TopicOptions::default();
    options.method = Some(method);
    Classifier::new(model.clone(), options)
        .unwrap()
        .evaluate::<Error>(texts(pairs), None, || Ok(&ENCODER))
        .unwrap()
}

const UNSEEN: [(&str, &str); 3] = [
    ("Money", "Inflation worries investors."),
    ("sport", "A late penalty settled the football match."),
    ("health ", "More patients need treatment."),
];

#[test]
fn a_model_of_examples_serves_both_methods_and_by_meaning_other_languages() {
    let model = trained(read_texts(&fixture("desk.csv")).unwrap(), Method::Meaning).unwrap();
    for method in [Method::Meaning, Method::Keywords] {
        assert_eq!(evaluate(&model, method, &UNSEEN).accuracy, 1.0, "{method:?}");
    }
    let foreign = [("money", "日本銀行は金利を引き上げた。"), ("sport", "축구 대표팀이 결승전에서 이겼다.")];
    let by_meaning = evaluate(&model, Method::Meaning, &foreign);
    assert_eq!((by_meaning.accuracy, by_meaning.foreign.len()), (1.0, 2));
    assert_eq!(evaluate(&model, Method::Keywords, &foreign).predicted, [None, None]);
}

#[test]
fn the_figures_count_what_went_wrong() {
    let model = trained(read_texts(&fixture("desk.csv")).unwrap(), Method::Keywords).unwrap();
    let pairs = [
        UNSEEN[0],
        ("money", "football football inflation"),
        ("sport", "no keyword here"),
        ("arts", "football"),
    ];
    let figures = evaluate(&model, Method::Keywords, &pairs);
    assert_eq!([figures.accuracy, figures.top2, figures.top3, figures.majority], [0.25, 0.5, 0.5, 0.5]);
    assert_eq!((figures.confusion["money"]["sport"], figures.confusion["sport"][""]), (1, 1));
    assert_eq!(figures.unknown_topics, ["arts"]);
}

#[test]
fn descriptions_alone_make_a_model_for_any_language() {
    let model = trained(read_texts(&repository("demo/eight-topics.csv")).unwrap(), Method::Meaning).unwrap();
    let pairs = [
        ("society", "A court jailed the driver over a fatal crash."),
        ("science", "天文学者が新しい惑星を発見した。"),
        ("economy", "수출이 늘면서 주가가 올랐다."),
    ];
    let figures = evaluate(&model, Method::Meaning, &pairs);
    assert!(
        model.topics().len() == 8 && figures.accuracy == 1.0 && figures.foreign.is_empty(),
        "{figures:?}"
    );
}

#[test]
fn texts_that_cannot_make_a_model_are_told_why() {
    let cases: [(&[(&str, &str)], &str); 4] = [
        (&[], "no texts"),
        (&[("Sport", "football"), (" sport", "tennis")], "only one topic, \"Sport\""),
        (&[("sport", "football"), ("money", "inflation"), ("arts", " - ")], "none for \"arts\""),
        (&[("a", "cat"), ("b", "inflation")], "fewer than two topics have nouns"),
    ];
    for (pairs, message) in cases {
        let error = trained(texts(pairs), Method::Keywords).err().unwrap().to_string();
        assert!(error.contains(message), "{pairs:?} gave {error}");
    }
}

#[test]
fn format_1_opens_whole() {
    let model = TopicModel::open(fixture("format-1.topics")).unwrap();
    assert_eq!(model.topics(), ["money", "sport", "health"]);
    for method in [Method::Meaning, Method::Keywords] {
        assert_eq!(evaluate(&model, method, &UNSEEN).accuracy, 1.0, "{method:?}");
    }
}

#[test]
fn a_saved_model_is_checked_and_replaces_only_a_model() {
    let (folder, stored) = (tempfile::tempdir().unwrap(), fs::read(fixture("format-1.topics")).unwrap());
    let (path, model) = (folder.path().join("model"), TopicModel::open(fixture("format-1.topics")).unwrap());
    model.save(&path).and_then(|()| model.save(&path)).unwrap();
    assert_eq!(fs::read(&path).unwrap(), stored);
    let refusal = |bytes: &[u8]| {
        fs::write(&path, bytes).unwrap();
        TopicModel::open(&path).err().unwrap().to_string()
    };
    let mut rng = fastrand::Rng::with_seed(0);
    for _ in 0..50 {
        let (mut changed, at) = (stored.clone(), rng.usize(30..stored.len()));
        changed[at] ^= 1 << rng.u8(..8);
        assert!(refusal(&changed).contains("damaged") && refusal(&stored[..at]).contains("damaged"));
    }
    assert!(refusal(b"earmark topic model, format 2\n").contains("upgrade earmark"));
    assert!(refusal(b"topic,text\n").contains("not a topic model"));
    assert!(model.save(&path).is_err());
    assert_eq!(fs::read(&path).unwrap(), b"topic,text\n");
}
