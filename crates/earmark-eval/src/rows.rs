//! Tables as spreadsheets save them: any of three separators, a title above the header, empty rows.

use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use crate::Error;
use crate::quotes::Quotes;

/// The header is within this many bytes of the start.
const HEAD: u64 = 64 << 10;

/// The chosen columns of a table, read row by row.
pub struct Rows<R, const N: usize> {
    records: csv::StringRecordsIntoIter<Quotes<io::Chain<Cursor<Vec<u8>>, R>>>,
    places: [Option<usize>; N],
    /// Of the header, without empty cells at its end.
    width: usize,
    name: PathBuf,
}

/// One row that is not empty.
pub struct Row<const N: usize> {
    /// The line that it starts on, from 1.
    pub line: u64,
    /// Whether it has cells beyond the header's, as when a separator in a cell was not quoted.
    pub is_too_wide: bool,
    /// In the order asked for, and empty where the table has no such column.
    pub cells: [String; N],
}

fn records<R: Read>(text: R, delimiter: u8) -> csv::StringRecordsIntoIter<R> {
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
    reader.from_reader(text).into_records()
}

fn width(row: &csv::StringRecord) -> usize {
    row.len() - row.iter().rev().take_while(|cell| cell.is_empty()).count()
}

impl<R: Read, const N: usize> Rows<R, N> {
    /// Reads UTF-8 `text`, which errors call `name`. Each of `columns` has its names between `|`, and
    /// those from `required` on may be absent. The header is the first line that has the others, and its
    /// separator is the table's.
    pub fn new(mut text: R, name: &Path, (columns, required): ([&str; N], usize)) -> Result<Self, Error> {
        let mut head = Vec::new();
        (&mut text).take(HEAD).read_to_end(&mut head).map_err(|error| Error::unreadable(name, &error))?;
        let header = |delimiter| {
            records(&head[..], delimiter).enumerate().find_map(|(number, row)| {
                let row = row.ok()?;
                let place = |name| row.iter().position(|cell| cell.eq_ignore_ascii_case(name));
                let places = columns.map(|names| names.split('|').find_map(place));
                places[..required]
                    .iter()
                    .all(Option::is_some)
                    .then(|| (delimiter, number, places, width(&row)))
            })
        };
        let Some((delimiter, number, places, width)) = "\t,;".bytes().find_map(header) else {
            let names: Vec<_> =
                columns[..required].iter().filter_map(|names| names.split('|').next()).collect();
            return Err(Error::new(
                name.display(),
                format!("it needs a header with the columns {}", names.join(", ")),
            ));
        };
        let mut records = records(Quotes::new(Cursor::new(head).chain(text), delimiter), delimiter);
        if let Some(error) =
            records.by_ref().take(number + 1).filter_map(Result::err).find(csv::Error::is_io_error)
        {
            return Err(Error::unreadable(name, &error.into()));
        }
        Ok(Self { records, places, width, name: name.to_owned() })
    }

    /// Whether the table has the column at `place` among those asked for.
    pub fn has(&self, place: usize) -> bool {
        self.places[place].is_some()
    }
}

impl<R: Read, const N: usize> Iterator for Rows<R, N> {
    type Item = Result<Row<N>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(match self.records.find(|row| !row.as_ref().is_ok_and(|row| width(row) == 0))? {
            Ok(row) => Ok(Row {
                line: row.position().map_or(0, csv::Position::line),
                is_too_wide: width(&row) > self.width,
                cells: self.places.map(|at| at.and_then(|at| row.get(at)).unwrap_or_default().to_owned()),
            }),
            Err(error) if matches!(error.kind(), csv::ErrorKind::Utf8 { .. }) => {
                Err(Error::not_text(&self.name))
            }
            Err(error) => Err(Error::unreadable(&self.name, &error.into())),
        })
    }
}

/// Calls `take` with the `columns` of each row of `text`.
pub(crate) fn read_rows<const N: usize>(
    text: &str,
    name: &Path,
    columns: ([&str; N], usize),
    mut take: impl FnMut([&str; N]) -> Result<(), String>,
) -> Result<(), Error> {
    Rows::new(text.as_bytes(), name, columns)?.try_for_each(|row| {
        let Row { line, cells, .. } = row?;
        take(cells.each_ref().map(String::as_str))
            .map_err(|problem| Error::new(format!("{}, line {line}", name.display()), problem))
    })
}
