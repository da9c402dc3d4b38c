//! Labelled texts, read as they are needed: JSON lines, a table, or a folder for each topic.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use earmark_eval::{Row, Rows, read_text};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde_json::{Map, Value};

use crate::Error;

/// As many texts as are worth sharing among threads.
pub(crate) const BATCH: usize = 128;
const TOPIC: &str = "topic|label|category|section|class";
const TEXT: &str = "text|body|content|article|sentence|summary";
const TITLE: &str = "title|headline";
const DESCRIPTION: &str = "description";
/// In bytes.
const LONGEST_TEXT: usize = 4 << 20;
const LARGEST_FILE: u64 = 4 << 30;

/// A text, and what it is about.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LabelledText {
    /// The topic's name. Letter case and spacing do not tell topics apart.
    pub topic: String,
    /// An example of the topic, or a description of it.
    pub text: String,
    /// Whether it is a description.
    pub is_description: bool,
}

impl LabelledText {
    /// An example of `topic`.
    pub fn new(topic: impl Into<String>, text: impl Into<String>) -> Self {
        Self { topic: topic.into(), text: text.into(), is_description: false }
    }

    /// A few phrases, between commas, that say what `topic` covers.
    pub fn description(topic: impl Into<String>, text: impl Into<String>) -> Self {
        Self { is_description: true, ..Self::new(topic, text) }
    }

    /// From the columns or fields that there are. A description beside a title or a text is a part of an example.
    fn of_parts(topic: String, [title, description, text]: [Option<String>; 3]) -> Self {
        let is_description = title.is_none() && text.is_none();
        let parts = [title, description, text].into_iter().flatten().filter(|part| !part.is_empty());
        Self {
            topic,
            text: parts.reduce(|whole, part| whole + "\n" + &part).unwrap_or_default(),
            is_description,
        }
    }

    fn checked(self, place: impl FnOnce() -> String) -> Result<Self, Error> {
        let problem = match &self {
            Self { topic, .. } if topic.trim().is_empty() => {
                "this text has no topic; give it one, or remove it"
            }
            Self { text, .. } if text.len() > LONGEST_TEXT => "this text is over the limit of 4 MB; split it",
            _ => return Ok(self),
        };
        Err(Error::new(format!("{}: {problem}", place())))
    }
}

type Texts = Box<dyn Iterator<Item = Result<LabelledText, Error>> + Send>;

/// The texts in a file, a folder, or `-` for standard input, in order.
pub fn read_texts(
    path: &Path,
) -> Result<impl Iterator<Item = Result<LabelledText, Error>> + Send + use<>, Error> {
    if path.is_dir() {
        return in_folders(path);
    }
    let unreadable = |error| Error::from(earmark_eval::Error::unreadable(path, &error));
    let file: Box<dyn Read + Send> = match path == Path::new("-") {
        true => Box::new(io::stdin()),
        false => Box::new(File::open(path).map_err(unreadable)?),
    };
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(Limited(file, 0));
    let (mut text, mut head) = (BufReader::new(text), Vec::new());
    (&mut text).take(4096).read_to_end(&mut head).map_err(unreadable)?;
    let start: Vec<_> = head.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).take(2).collect();
    if head.contains(&0) {
        let fix = "give JSON lines or CSV in UTF-8; a spreadsheet can be saved as CSV";
        return Err(Error::new(format!("{}: this is not text; {fix}", path.display())));
    }
    // So that JSON under a stray line is told of that line.
    let has_object = head.windows(3).any(|bytes| bytes == b"\n{\"");
    let text = io::Cursor::new(head).chain(text);
    match start[..] {
        [] => Ok(Box::new(std::iter::empty())),
        [b'{', ..] | [b'[', b'{'] => Ok(in_json(text, path.to_owned())),
        [b'#' | b'/' | b'`', ..] if has_object => Ok(in_json(text, path.to_owned())),
        _ => in_table(text, path.to_owned()),
    }
}

/// Fails where [`Read::take`] would end as if the file did.
struct Limited<R>(R, u64);

impl<R: Read> Read for Limited<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1 += count as u64;
        if self.1 > LARGEST_FILE { Err(io::Error::other("it is over the limit of 4 GB")) } else { Ok(count) }
    }
}

/// Objects, one after another or in an array.
fn in_json(text: impl BufRead + Send + 'static, path: PathBuf) -> Texts {
    let values = serde_json::Deserializer::from_reader(text).into_iter::<Value>();
    let objects = values.flat_map(|value| match value {
        Ok(Value::Array(values)) => values.into_iter().map(Ok).collect(),
        other => vec![other],
    });
    Box::new((1..).zip(objects).map(move |(number, value)| {
        let place = || format!("{}, text {number}", path.display());
        let value = value.map_err(|error| {
            Error::new(format!(
                "{}: this is not JSON in UTF-8 ({error}); write one object on each line",
                path.display()
            ))
        })?;
        let Value::Object(object) = value else {
            return Err(Error::new(format!("{}: it is not an object", place())));
        };
        from_object(object).map_err(|problem| Error::new(format!("{}: {problem}", place())))?.checked(place)
    }))
}

fn from_object(mut object: Map<String, Value>) -> Result<LabelledText, String> {
    let mut field = |names: &str| {
        let value = names.split('|').find_map(|name| {
            object
                .iter_mut()
                .find(|(key, _)| key.trim().eq_ignore_ascii_case(name))
                .map(|(_, value)| value.take())
        });
        let name = names.split('|').next().unwrap_or_default();
        match value {
            None => Ok(None),
            Some(Value::String(text)) => Ok(Some(text)),
            Some(Value::Null) => Ok(Some(String::new())),
            Some(value @ (Value::Number(_) | Value::Bool(_))) => Ok(Some(value.to_string())),
            Some(_) => Err(format!("its {name} must be one string")),
        }
    };
    match (field(TOPIC)?, [field(TITLE)?, field(DESCRIPTION)?, field(TEXT)?]) {
        (None, _) => Err("it has no field \"topic\"".to_owned()),
        (_, [None, None, None]) => Err("it has no field \"text\" or \"description\"".to_owned()),
        (Some(topic), parts) => Ok(LabelledText::of_parts(topic, parts)),
    }
}

fn in_table(text: impl Read + Send + 'static, path: PathBuf) -> Result<Texts, Error> {
    let any = format!("{TEXT}|{TITLE}|{DESCRIPTION}");
    let rows = Rows::new(text, &path, ([TOPIC, &any, TITLE, DESCRIPTION, TEXT], 2))?;
    let has = [2, 3, 4].map(|place| rows.has(place));
    Ok(Box::new(rows.map(move |row| {
        let Row { line, is_too_wide, cells: [topic, _, title, description, text] } = row?;
        let place = || format!("{}, line {line}", path.display());
        if is_too_wide {
            let fix = "put a text that holds the separator in double quotes";
            return Err(Error::new(format!("{}: it has more cells than the header; {fix}", place())));
        }
        let parts = [has[0].then_some(title), has[1].then_some(description), has[2].then_some(text)];
        LabelledText::of_parts(topic, parts).checked(place)
    })))
}

/// Each file below a topic's folder is one text. An empty folder gives an empty text, so that it is noticed.
fn in_folders(path: &Path) -> Result<Texts, Error> {
    let is_shown = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy().to_lowercase();
        entry.depth() == 0
            || !(name.starts_with('.') || ["__macosx", "thumbs.db", "desktop.ini"].contains(&&*name))
    };
    let walk =
        walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_shown);
    let (mut files, mut topic) = (Vec::<(String, Option<PathBuf>)>::new(), String::new());
    for entry in walk {
        let entry = entry.map_err(Error::new)?;
        if entry.depth() == 1 && entry.file_type().is_dir() {
            topic = entry.file_name().to_string_lossy().into_owned();
            files.push((topic.clone(), None));
        } else if entry.depth() > 1 && entry.file_type().is_file() {
            files.pop_if(|(_, file)| file.is_none());
            files.push((topic.clone(), Some(entry.into_path())));
        }
    }
    if files.is_empty() {
        let fix =
            "it needs a folder for each topic, with a text in each file; or name a file of labelled texts";
        return Err(Error::new(format!("{} has no folders; {fix}", path.display())));
    }
    Ok(Box::new(files.into_iter().map(|(topic, file)| match file {
        Some(file) => LabelledText::new(topic, read_text(&file)?).checked(|| file.display().to_string()),
        None => Ok(LabelledText::new(topic, "")),
    })))
}
