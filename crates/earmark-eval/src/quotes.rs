//! The `csv` crate lets a stray opening quote swallow the rows after it. This notices.

use std::io::{self, Read};

#[derive(Clone, Copy, PartialEq)]
enum State {
    CellStart,
    Plain,
    Quoted,
    /// After a quote that ends the cell, unless another follows.
    Closed,
}

/// Passes a table on, and fails where a quoted cell of several lines does not end as one.
pub(crate) struct Quotes<R> {
    text: R,
    delimiter: u8,
    state: State,
    line: u64,
    /// The line on which the cell in hand began, and whether it has left that.
    opening: (u64, bool),
}

impl<R> Quotes<R> {
    pub fn new(text: R, delimiter: u8) -> Self {
        Self { text, delimiter, state: State::CellStart, line: 1, opening: (1, false) }
    }

    fn unclosed(&self) -> io::Error {
        let fix = "put the whole cell in quotes, and double any inside it";
        io::Error::other(format!(
            "the quote that opens on line {} takes in the lines after it; {fix}",
            self.opening.0
        ))
    }
}

impl<R: Read> Read for Quotes<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.text.read(buffer)?;
        for &byte in &buffer[..count] {
            let is_break = matches!(byte, b'\n' | b'\r');
            self.state = match self.state {
                State::CellStart if byte == b'"' => {
                    self.opening = (self.line, false);
                    State::Quoted
                }
                State::Quoted if byte == b'"' => State::Closed,
                State::Closed if byte == b'"' => State::Quoted,
                State::Quoted => State::Quoted,
                _ if is_break || byte == self.delimiter => State::CellStart,
                State::Closed if self.opening.1 => return Err(self.unclosed()),
                _ => State::Plain,
            };
            self.opening.1 |= is_break && self.state == State::Quoted;
            self.line += u64::from(byte == b'\n');
        }
        if count == 0 && self.state == State::Quoted && self.opening.1 {
            Err(self.unclosed())
        } else {
            Ok(count)
        }
    }
}
