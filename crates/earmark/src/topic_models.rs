//! `earmark topics train`, `eval` and `keywords`.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use earmark_engine::topics::{
    Evaluation, KeywordChoice, Method, TopicKeyword, TopicModel, TrainOptions, is_among, is_topic, read_texts,
};
use earmark_engine::{Language, other_language};
use serde::Serialize;

use crate::Outcome;
use crate::arguments::{EvalTopics, ListKeywords, Select, TrainTopics};
use crate::output::{Format, counted, print, sum_up, tell};
use crate::session::Session;

#[derive(Clone, Default, Serialize)]
struct TopicRecord {
    topic: String,
    texts: usize,
    keywords: usize,
}

pub fn train(arguments: TrainTopics) -> Result<Outcome> {
    let mut options = TrainOptions::default();
    (options.method, options.language) =
        (arguments.method.into(), arguments.texts.language.as_ref().map(|it| it.code().to_owned()));
    options.keywords = arguments.keywords.map_or(options.keywords, usize::from);
    options.choice = match arguments.select {
        Select::Long => KeywordChoice::Long,
        Select::Distinct => KeywordChoice::Distinct,
    };
    TopicModel::check_destination(&arguments.output)?;
    let (texts, session) = (read_texts(&arguments.texts.path)?, Session::new(&arguments.texts.model()));
    let trained = session.engine.train_topics(texts, &options, session.counter("texts"))?;
    drop(session);
    trained.model.save(&arguments.output)?;

    if trained.empty > 0 {
        tell(format!("passed over, for having no words: {}", counted(trained.empty, "text")));
    }
    let mut keywords = BTreeMap::<_, usize>::new();
    trained.model.keywords().for_each(|keyword| *keywords.entry(keyword.topic).or_default() += 1);
    let bare: Vec<_> =
        trained.model.topics().iter().filter(|topic| !keywords.contains_key(*topic)).cloned().collect();
    if options.method == Method::Keywords && !bare.is_empty() {
        tell(format!(
            "warning: these topics have no keywords of their own, and need more text: {}",
            bare.join(", ")
        ));
    }
    let record = |(topic, &texts): (&String, &usize)| TopicRecord {
        topic: topic.clone(),
        texts,
        keywords: keywords.get(topic).copied().unwrap_or(0),
    };
    let cells =
        |it: &TopicRecord| vec![it.topic.clone(), format!("{:5}", it.texts), format!("{:8}", it.keywords)];
    let records = trained.model.topics().iter().zip(&trained.texts).map(record);
    arguments.printing.format.print_all(records, Clone::clone, (&["topic", "texts", "keywords"], cells))?;
    let languages: Vec<_> =
        trained.model.languages().map(|code| Language::from_code(code).to_string()).collect();
    sum_up(format!("saved {}, from texts in {}", arguments.output.display(), languages.join(" and ")));
    Ok(Outcome::Done)
}

pub fn eval(EvalTopics { texts, printing, choice }: EvalTopics) -> Result<Outcome> {
    let (classifier, session) = (choice.classifier(Default::default())?, Session::new(&texts.model()));
    let figures =
        session.engine.evaluate_topics(read_texts(&texts.path)?, &classifier, texts.language.as_ref())?;
    drop(session);
    for (code, &count) in &figures.foreign {
        other_language(&classifier, &Language::from_code(code))
            .iter()
            .for_each(|it| tell(format!("{}: {it}", counted(count, "text"))));
    }
    if !figures.unknown_topics.is_empty() {
        tell(format!(
            "the model lacks these topics, so their texts count as wrong: {}",
            figures.unknown_topics.join(", ")
        ));
    }
    print(printing.format.header::<Evaluation>())?;
    match printing.format.line(&figures) {
        Some(line) => print(line)?,
        None => describe(&figures)?,
    }
    Ok(Outcome::Done)
}

/// Columns are numbered, since topics' names are long.
fn describe(Evaluation { accuracy, top2, top3, majority, texts, confusion, .. }: &Evaluation) -> Result<()> {
    print(format!("top 1  {accuracy:.3}\ntop 2  {top2:.3}\ntop 3  {top3:.3}"))?;
    print(format!(
        "of {}; always giving their commonest topic would score {majority:.3}\n",
        counted(*texts, "text")
    ))?;
    let given = confusion.values().flat_map(BTreeMap::keys);
    let topics = Vec::from_iter(
        confusion.keys().chain(given).filter(|name| !name.is_empty()).collect::<BTreeSet<_>>(),
    );
    let numbers: Vec<_> = (1..=topics.len()).map(|number| format!("{number:4}")).collect();
    let heading: Vec<_> = ["topic, and what it was given"]
        .into_iter()
        .chain(numbers.iter().map(String::as_str))
        .chain(["none", "recall"])
        .collect();
    let cells = |&(number, topic): &(usize, &&String)| {
        let row = confusion.get(*topic).cloned().unwrap_or_default();
        let (count, total) =
            (|given: &str| row.get(given).copied().unwrap_or(0), row.values().sum::<usize>());
        let shown =
            |given: &str| if count(given) == 0 { "   .".to_owned() } else { format!("{:4}", count(given)) };
        let recall =
            if total == 0 { String::new() } else { format!("{:6.3}", count(topic) as f64 / total as f64) };
        [format!("{number:2} {topic}")]
            .into_iter()
            .chain(topics.iter().map(|given| shown(given)))
            .chain([shown(""), recall])
            .collect()
    };
    Format::Text.print_all((1..).zip(&topics), |_| (), (&heading, cells))
}

pub fn keywords(
    ListKeywords { topic_model, language, topics, limit, printing }: ListKeywords,
) -> Result<Outcome> {
    let model = topic_model.map_or_else(|| Ok(TopicModel::default()), TopicModel::open)?;
    for typed in &topics {
        let known = model.topics();
        ensure!(
            known.iter().any(|topic| is_topic(typed, topic)),
            "the model has no topic {typed:?}; there are {}",
            known.join(", ")
        );
    }
    if let Some(language) = &language {
        ensure!(
            model.languages().any(|code| code == language.code()),
            "the model has no keywords in {language}"
        );
    }
    let is_wanted = |it: &TopicKeyword| {
        language.as_ref().is_none_or(|language| language.code() == it.language)
            && (topics.is_empty() || is_among(&topics, &it.topic))
    };
    let cells = |it: &TopicKeyword| {
        vec![
            it.keyword.clone(),
            it.language.clone(),
            it.topic.clone(),
            format!("{:.6}", it.gain),
            format!("{:8}", it.phonemes),
            format!("{:6}", it.uses),
        ]
    };
    let keywords = model.keywords().filter(is_wanted).take(limit.map_or(usize::MAX, usize::from));
    printing.format.print_all(
        keywords,
        Clone::clone,
        (&["keyword", "language", "topic", "gain", "phonemes", "  uses"], cells),
    )?;
    Ok(Outcome::Done)
}
