//! Training topic models, and trying them on labelled texts.

use earmark_topics::{self as topics, Classifier, Evaluation, LabelledText, Method, TrainOptions, Trained};

use crate::{Engine, Error, ErrorKind, Language};

/// What a user should know if `classifier` was not made for `language`.
pub fn other_language(classifier: &Classifier, language: &Language) -> Option<String> {
    let name = |code: &str| {
        if code == "und" {
            "a language in another script".to_owned()
        } else {
            Language::from_code(code).to_string()
        }
    };
    let known: Vec<_> = classifier.model().languages().map(name).collect();
    let outcome = match classifier.method() {
        Method::Keywords => {
            "which gets no topic by keywords; train on texts in that language, or use the default method"
        }
        _ => "which is judged by its meaning alone, and so less accurately",
    };
    (!classifier.knows(language.code())).then(|| {
        format!("the topic model is for {}, not {}, {outcome}", known.join(" and "), name(language.code()))
    })
}

impl Engine {
    /// Trains a topic model on `texts`, such as those of [`topics::read_texts`]. `progress` is told how many
    /// texts have been encoded, and how many there are.
    pub fn train_topics(
        &self,
        texts: impl Iterator<Item = Result<LabelledText, topics::Error>> + Send,
        options: &TrainOptions,
        progress: impl Fn(usize, usize) + Send,
    ) -> Result<Trained, Error> {
        self.encoder.run(|| topics::train(texts, options, || self.encoder.model(), progress))
    }

    /// Classifies `texts`, which are in `language` or else in the one that each one's script suggests.
    /// It is an error if the classifier could be right about none of them.
    pub fn evaluate_topics(
        &self,
        texts: impl Iterator<Item = Result<LabelledText, topics::Error>> + Send,
        classifier: &Classifier,
        language: Option<&Language>,
    ) -> Result<Evaluation, Error> {
        let figures = self
            .encoder
            .run(|| classifier.evaluate(texts, language.map(Language::code), || self.encoder.model()))?;
        let foreign = figures.foreign.iter().find(|&(_, &count)| 2 * count > figures.texts);
        let problem = match foreign.filter(|_| classifier.method() == Method::Keywords) {
            Some((code, _)) => other_language(classifier, &Language::from_code(code)),
            None => (figures.unknown_topics.len() == figures.confusion.len()).then(|| {
                let (theirs, ours) = (&figures.unknown_topics[0], classifier.model().topics().join(", "));
                format!("the model has none of the texts' topics, such as {theirs:?}; its own are {ours}")
            }),
        };
        problem.map_or(Ok(figures), |problem| Err(Error::new(ErrorKind::Setup, problem)))
    }
}
