//! `earmark alias`.

use anyhow::{Result, bail, ensure};
use earmark_engine::{Aliases, Archive, Keyword, read_keyword_file};
use serde::Serialize;

use crate::Outcome;
use crate::arguments::{Alias, Location};
use crate::output::{Format, print, printable, sum_up};

#[derive(Default, Serialize)]
struct AliasRecord<'a> {
    term: &'a str,
    alias: &'a str,
}

pub fn run(arguments: Alias, location: &Location) -> Result<Outcome> {
    match arguments {
        Alias::Add { terms, files, printing } => {
            if let Some(bare) = terms.iter().find(|text| Aliases::split(text).1.is_empty()) {
                bail!("{bare:?} names no alias; write the whole in quotes, as \"TERM = ALIAS | ALIAS\"");
            }
            let mut keywords: Vec<Keyword> =
                terms.iter().map(|text| text.parse()).collect::<Result<_, _>>()?;
            for file in files {
                let read = read_keyword_file(&file, &Aliases::default())?;
                let has_alias = read.iter().any(|keyword| !keyword.aliases().is_empty());
                ensure!(
                    has_alias,
                    "{}: it has no aliases; write them as TERM = ALIAS | ALIAS",
                    file.display()
                );
                keywords.extend(read);
            }
            let archive = Archive::create(location.path()?)?;
            archive.add_aliases(&keywords)?;
            let saved = archive.saved_aliases()?;
            let mut changed: Vec<_> = keywords.iter().flat_map(|keyword| saved.of(keyword.label())).collect();
            changed.sort();
            changed.dedup();
            show(changed, printing.format)?;
        }
        Alias::List(printing) => show(location.open()?.saved_aliases()?.iter(), printing.format)?,
        Alias::Remove { terms } => {
            let archive = location.open()?;
            terms.iter().try_for_each(|text| archive.remove_aliases(text))?;
            sum_up("forgotten");
        }
    }
    Ok(Outcome::Done)
}

fn show<'a>(terms: impl IntoIterator<Item = &'a (String, Vec<String>)>, format: Format) -> Result<()> {
    print(format.header::<AliasRecord>())?;
    for (term, aliases) in terms {
        if format == Format::Text {
            // A keyword file would take a bare comma for a list.
            let quote = if term.contains([',', ';']) { "\"" } else { "" };
            print(printable(format!("{quote}{term}{quote} = {}", aliases.join(" | "))))?;
        }
        aliases.iter().try_for_each(|alias| print(format.line(&AliasRecord { term, alias })))?;
    }
    Ok(())
}
