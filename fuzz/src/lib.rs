//! Each function gives some bytes to one of earmark's own parsers, uses whatever that accepts, and says whether it did.
//! None may panic. `tools/fuzz.sh` runs them, starting from the synthetic inputs in `cases/`; what it finds is added there.

use std::io::Cursor;
use std::path::Path;
use std::sync::LazyLock;

use earmark_audio::Span;
use earmark_eval::{Alignment, Term, Transcript, read_detections};
use earmark_lattice::{Block, LatticeReader, LatticeWriter, WordReader, synthetic};
use earmark_spot::{
    Aliases, Calibration, Keyword, Kwlist, Query, SpotOptions, Spotter, Terms, read_keyword_file,
};
use earmark_topics::{Classifier, SpeechReader, TopicModel, TopicOptions, Windowing};

static SPEECH: LazyLock<Vec<Block>> = LazyLock::new(|| {
    let english =
        synthetic::frames("the u s bank r[ai|a:0.3]sed rates by five percent ... in twenty twenty one");
    synthetic::in_turn([
        english,
        synthetic::steps_in("ja", "日本銀行は金利を上げた"),
        synthetic::steps_in("ko", "대통령은 서울에서"),
    ])
});

fn as_file<T>(bytes: &[u8], read: impl FnOnce(&Path) -> T) -> T {
    let file = tempfile::NamedTempFile::new().and_then(|file| std::fs::write(&file, bytes).map(|()| file));
    read(file.expect("there is room").path())
}

fn spot(keywords: &[Keyword], options: SpotOptions) -> bool {
    Terms::new(keywords, options).map(|terms| Spotter::spot_all(&terms, &*SPEECH)).is_ok()
}

/// A query, with its terms.
pub fn query(bytes: &[u8]) -> bool {
    Query::parse(&String::from_utf8_lossy(bytes), &Aliases::default())
        .is_ok_and(|query| spot(query.keywords(), SpotOptions::default()))
}

/// A keyword file, or NIST's kwlist.
pub fn keyword_file(bytes: &[u8]) -> bool {
    as_file(bytes, |path| {
        drop(Kwlist::read(path));
        read_keyword_file(path, &Aliases::default())
            .is_ok_and(|keywords| spot(&keywords, SpotOptions::default()))
    })
}

/// A lattice file; and a sound one with these bytes laid over its block, under a checksum that holds.
pub fn lattice(bytes: &[u8]) -> bool {
    static TERMS: LazyLock<Terms> =
        LazyLock::new(|| Terms::parse(["bank", "2021", "日本", "서울"]).expect("they are terms"));
    let Some((&choice, changes)) = bytes.split_first() else { return false };
    let (block, mut writer) = (&SPEECH[usize::from(choice) % SPEECH.len()], LatticeWriter::new(Vec::new()));
    writer.push(block).expect("memory can be written");
    let end = writer.out().len();
    let mut file = writer.finish(String::new()).expect("memory can be written");
    file[4..end].iter_mut().zip(changes).for_each(|(byte, change)| *byte ^= change);
    let checksum = crc32fast::hash(&file[4..end]);
    file[..4].copy_from_slice(&checksum.to_le_bytes());
    let read = |file: &[u8]| {
        let reader = LatticeReader::open(Cursor::new(file)).ok()?;
        let blocks: Vec<_> =
            reader.into_blocks(Span::ALL, vec![block.vocabulary.clone()]).collect::<Result<_, _>>().ok()?;
        Some((WordReader::read_all(&blocks), Spotter::spot_all(&TERMS, &blocks)))
    };
    read(bytes).is_some() | read(&file).is_some()
}

/// A calibration; or what follows a topic model's checksum, which is made to hold.
pub fn saved_model(bytes: &[u8]) -> bool {
    if let Ok(calibration) = as_file(bytes, Calibration::read) {
        let mut options = SpotOptions::default();
        options.calibrations.push(calibration.into());
        return spot(&["banks".parse().expect("it is a term")], options);
    }
    let mut file = bytes.to_vec();
    if let Some(body) =
        file.iter().position(|&byte| byte == b'\n').map(|at| at + 5).filter(|&at| at <= file.len())
    {
        let checksum = crc32fast::hash(&file[body..]);
        file[body - 4..body].copy_from_slice(&checksum.to_le_bytes());
    }
    let mut options = TopicOptions::default();
    options.method = Some(earmark_topics::Method::Keywords);
    as_file(&file, |path| TopicModel::open(path)).and_then(|model| Classifier::new(model, options)).is_ok_and(
        |classifier| {
            let mut reader = SpeechReader::new(&classifier);
            SPEECH.iter().for_each(|block| reader.push(block));
            drop(reader.finish(None).windows(Windowing::default()));
            true
        },
    )
}

/// Between NUL bytes: a reference in CTM or RTTM, hits in any format, and perhaps an ECF.
pub fn nist(bytes: &[u8]) -> bool {
    let mut parts = bytes.splitn(3, |&byte| byte == 0);
    let [words, hits, ecf] = [(); 3].map(|()| parts.next().unwrap_or_default());
    let (transcript, detections) = (as_file(words, Transcript::read), as_file(hits, read_detections));
    let terms =
        ["rain", "heavy rain"].map(|text| Term { id: text.into(), text: text.into(), group: None }).into();
    let reference =
        transcript.and_then(|it| as_file(ecf, |path| it.reference(terms, (!ecf.is_empty()).then_some(path))));
    reference.and_then(|reference| Ok(Alignment::new(&reference, &detections?)?.figures())).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seeds_are_accepted_and_nothing_that_was_found_panics() {
        let targets = [query, keyword_file, lattice, saved_model, nist];
        for (name, target) in ["query", "keyword_file", "lattice", "saved_model", "nist"].iter().zip(targets)
        {
            for case in
                std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("cases").join(name)).unwrap()
            {
                let path = case.unwrap().path();
                let is_seed = path.file_name().unwrap().to_str().unwrap().starts_with("seed");
                assert!(target(&std::fs::read(&path).unwrap()) || !is_seed, "{}", path.display());
            }
        }
    }
}
