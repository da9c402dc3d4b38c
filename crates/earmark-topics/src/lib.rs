//! Says what the news is about, and where each story begins.
//!
//! A [`TopicModel`] is trained on [`LabelledText`], or is built in. A [`Classifier`] applies it by one
//! [`Method`]: to texts, or to the [`Speech`] that a [`SpeechReader`] gathers from a lattice, which it
//! gives as [stories](Story) or as [windows](TopicWindow).

mod boundaries;
mod classifier;
mod error;
mod evaluation;
mod features;
mod keywords;
mod meaning;
mod model;
mod pieces;
mod plot;
mod speech;
mod story;
mod story_words;
mod texts;
mod training;
mod vector;

pub use classifier::{Classifier, Method, TopicOptions, TopicScore};
pub use error::Error;
pub use evaluation::Evaluation;
pub use keywords::{KeywordChoice, TopicKeyword};
pub use model::TopicModel;
pub use plot::plot_topics;
pub use speech::{Speech, SpeechReader, TopicWindow, Windowing};
pub use story::{Story, is_among, is_topic};
pub use texts::{LabelledText, read_texts};
pub use training::{TrainOptions, Trained, train};
