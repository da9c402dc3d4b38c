//! `earmark enrol`.

use anyhow::{Result, ensure};
use earmark_engine::archive::Voice;
use earmark_engine::{Archive, Enrolled, Saying};
use serde::Serialize;

use crate::Outcome;
use crate::arguments::{Enrol, Location, SpotMethod};
use crate::output::{Format, counted, sum_up, tell};
use crate::session::Session;

const FEWEST_FOR_HMM: usize = 10;

#[derive(Clone, Default, Serialize)]
struct VoiceRecord {
    term: String,
    examples: usize,
    spellings: Vec<String>,
}

fn print(voices: impl IntoIterator<Item = Voice>, format: Format) -> Result<Outcome> {
    let record = |voice: Voice| VoiceRecord {
        term: format!("@{}", voice.name),
        examples: voice.examples.len(),
        spellings: voice.spellings,
    };
    let cells = |it: &VoiceRecord| {
        let heard = if it.spellings.is_empty() {
            "for --method hmm only".to_owned()
        } else {
            format!("heard as {}", it.spellings.join(" | "))
        };
        vec![it.term.clone(), counted(it.examples, "example"), heard]
    };
    format.print_all(voices.into_iter().map(record), Clone::clone, (&[], cells)).map(|()| Outcome::Done)
}

pub fn run(
    Enrol { name, examples, method, remove, printing, model, .. }: Enrol,
    location: &Location,
) -> Result<Outcome> {
    let Some(name) = name else {
        let archive = location.open()?;
        return print(
            archive.voice_names()?.iter().map(|name| archive.voice(name)).collect::<Result<Vec<_>, _>>()?,
            printing.format,
        );
    };
    if remove {
        location.open()?.remove_voice(&name)?;
        sum_up(format!("removed {name}"));
        return Ok(Outcome::Done);
    }
    let (archive, session) =
        (Voice::new(&name).and_then(|_| Archive::create(location.path()?))?, Session::new(&model));
    let sayings = examples.iter().map(|text| Saying::parse(text)).collect();
    let Enrolled { voice, added, left_out, .. } =
        session.engine.enrol(&archive, &name, sayings, method == SpotMethod::Lattice)?;
    drop(session);
    left_out.iter().for_each(|reason| tell(format!("warning: left out {reason}")));
    ensure!(
        !voice.examples.is_empty(),
        "@{} was not enrolled: it needs an example in which it is said",
        voice.name
    );
    if method == SpotMethod::Hmm && voice.examples.len() < FEWEST_FOR_HMM {
        tell(format!(
            "warning: with fewer than {FEWEST_FOR_HMM} examples, --method hmm misses most mentions in other voices"
        ));
    }
    sum_up(format!("added {}", counted(added, "example")));
    print([voice], printing.format)
}
