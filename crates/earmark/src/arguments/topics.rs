//! The flags of the commands for topics and stories.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum, ValueHint};
use earmark_engine::topics::{self, Classifier, TopicModel, TopicOptions};
use earmark_engine::{Language, Length};

use super::{Choosing, Listening, Model, Printing, Recall, Threads, count, ending_in, language, probability};

#[derive(Args)]
pub struct TopicFilter {
    /// Only stories with this topic, such as health or "Crime and law"; repeat for more
    #[arg(long = "topic", value_name = "NAME")]
    pub topics: Vec<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Topics")]
pub struct TopicChoice {
    /// A model from `earmark topics train` [default: the built-in 13 topics]
    #[arg(long, value_name = "MODEL", value_hint = ValueHint::FilePath)]
    pub topic_model: Option<PathBuf>,
    /// By weighted words and meaning, or by spotted keywords [default: meaning, if the model has it]
    #[arg(long, value_enum, ignore_case = true)]
    pub method: Option<Method>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Method {
    #[value(alias = "default")]
    Meaning,
    Keywords,
}

impl From<Method> for topics::Method {
    fn from(method: Method) -> Self {
        match method {
            Method::Meaning => Self::Meaning,
            Method::Keywords => Self::Keywords,
        }
    }
}

impl TopicChoice {
    pub fn classifier(&self, mut options: TopicOptions) -> Result<Classifier, topics::Error> {
        options.method = self.method.map(Into::into);
        Classifier::new(
            self.topic_model.as_ref().map_or_else(|| Ok(TopicModel::default()), TopicModel::open)?,
            options,
        )
    }
}

#[derive(Args)]
pub struct Judging {
    #[command(flatten)]
    choice: TopicChoice,
    /// Give no topic unless one is at least this probable; not for --method keywords [default: 0.2]
    #[arg(long, value_name = "P", value_parser = probability)]
    min_score: Option<f32>,
    /// With --method keywords, leave in each topic's score on random keywords, the paper's B
    #[arg(long)]
    no_bias: bool,
}

impl Judging {
    pub fn is_default(&self) -> bool {
        self.choice.topic_model.is_none()
            && self.choice.method.is_none()
            && self.min_score.is_none()
            && !self.no_bias
    }

    pub fn classifier(&self) -> Result<Classifier, topics::Error> {
        let mut options = TopicOptions::default();
        (options.min_score, options.bias) = (self.min_score.unwrap_or(options.min_score), !self.no_bias);
        self.choice.classifier(options)
    }
}

#[derive(Args)]
pub struct Stories {
    /// Audio or video files, folders, URLs, or - for standard input [default: the archive]
    #[arg(value_name = "SOURCE", value_hint = ValueHint::AnyPath)]
    #[arg(conflicts_with_all = ["stations", "since", "until", "timezone"])]
    pub sources: Vec<OsString>,
    /// Find the archive's stories again from what was heard, and keep the new ones
    #[arg(long, conflicts_with_all = ["no_archive", "limit"])]
    pub redo: bool,
    /// Stop after this many stories
    #[arg(long, value_name = "N", value_parser = count)]
    pub limit: Option<NonZeroUsize>,
    #[command(flatten)]
    pub topics: TopicFilter,
    #[command(flatten)]
    pub printing: Printing,
    #[command(flatten)]
    pub judging: Judging,
    #[command(flatten)]
    pub choosing: Choosing,
    #[command(flatten)]
    pub listening: Listening,
    #[command(flatten)]
    pub recall: Recall,
}

#[derive(Subcommand)]
pub enum Topics {
    /// Give the topics of each window of a recording
    #[command(after_help = "Example:\n  earmark topics show bulletin.mp3 --plot topics.svg")]
    Show(ShowTopics),
    /// Make a model of your own topics, from labelled texts or from descriptions
    #[command(after_help = "Examples:\n  earmark topics train articles.csv -o desk.topics\n  \
        earmark topics train demo/eight-topics.csv -o eight.topics")]
    Train(TrainTopics),
    /// Score a model on labelled texts
    Eval(EvalTopics),
    /// List a model's keywords, best first
    Keywords(ListKeywords),
}

#[derive(Args)]
pub struct ShowTopics {
    /// Audio or video files, folders, URLs, or - for standard input
    #[arg(required = true, value_name = "SOURCE", value_hint = ValueHint::AnyPath)]
    pub sources: Vec<OsString>,
    /// The length of a window
    #[arg(long, value_name = "LENGTH", default_value = "30s")]
    pub window: Length,
    /// From the start of one window to the start of the next [default: 10s, or the window if that is shorter]
    #[arg(long, value_name = "LENGTH")]
    pub step: Option<Length>,
    /// Draw each topic's score against time, as SVG
    #[arg(long, value_name = "FILE.svg", value_parser = ending_in(&["svg"]))]
    pub plot: Option<PathBuf>,
    #[command(flatten)]
    pub printing: Printing,
    #[command(flatten)]
    pub judging: Judging,
    #[command(flatten)]
    pub listening: Listening,
    #[command(flatten)]
    pub recall: Recall,
}

#[derive(Args)]
pub struct Texts {
    /// JSON lines or CSV with a topic and a text or description, or a folder with a folder of texts for each topic
    #[arg(value_name = "TEXTS", value_hint = ValueHint::AnyPath)]
    pub path: PathBuf,
    /// The texts' language; auto goes by each one's script, and takes Latin letters for English
    #[arg(long, default_value = "auto", value_parser = language)]
    pub language: std::option::Option<Language>,
    /// A folder that holds the sentence encoder [default: it is downloaded]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    encoder: Option<PathBuf>,
    #[command(flatten)]
    threads: Threads,
}

impl Texts {
    pub fn model(&self) -> Model {
        Model { encoder: self.encoder.clone(), threads: self.threads.threads, ..Model::default() }
    }
}

#[derive(Args)]
pub struct TrainTopics {
    #[command(flatten)]
    pub texts: Texts,
    /// Where to save the model; only another topic model is written over
    #[arg(short, long, value_name = "MODEL", value_hint = ValueHint::FilePath)]
    pub output: PathBuf,
    /// A model for meaning serves keywords too; one for keywords alone is far quicker to train
    #[arg(long, value_enum, default_value = "meaning", ignore_case = true)]
    pub method: Method,
    /// Which nouns may be keywords: those of six phonemes or more, or those that sound like no common word
    #[arg(long, value_enum, default_value = "long", ignore_case = true)]
    pub select: Select,
    /// How many keywords to keep for each language [default: 3000]
    #[arg(long, value_name = "N", value_parser = count)]
    pub keywords: Option<NonZeroUsize>,
    #[command(flatten)]
    pub printing: Printing,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Select {
    Long,
    Distinct,
}

#[derive(Args)]
pub struct EvalTopics {
    #[command(flatten)]
    pub texts: Texts,
    #[command(flatten)]
    pub printing: Printing,
    #[command(flatten)]
    pub choice: TopicChoice,
}

#[derive(Args)]
pub struct ListKeywords {
    /// A model from `earmark topics train` [default: the built-in 13 topics]
    #[arg(long, value_name = "MODEL", value_hint = ValueHint::FilePath)]
    pub topic_model: Option<PathBuf>,
    /// Only those of this language
    #[arg(long)]
    pub language: Option<Language>,
    /// Only those of this topic; repeat for more
    #[arg(long = "topic", value_name = "NAME")]
    pub topics: Vec<String>,
    /// Print only this many
    #[arg(long, value_name = "N", value_parser = count)]
    pub limit: Option<NonZeroUsize>,
    #[command(flatten)]
    pub printing: Printing,
}
