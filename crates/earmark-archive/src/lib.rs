//! Keeps what was heard, and searches it without a model.
//!
//! An archive is a folder. Its lattice files are the truth about what was heard; its catalogue, in
//! SQLite, lists them and holds what users added; its index can always be made again from those two.
//! Every file but the catalogue and the tapes is written once: whole, synced and renamed before anything names it.

mod alerts;
mod archive;
mod archived;
mod backup;
mod catalogue;
mod check;
mod disk;
mod editing;
mod error;
mod index;
mod intake;
mod labels;
mod lattices;
mod marks;
mod media;
mod outages;
mod recovery;
mod search;
mod selection;
mod sounds;
mod stories;
mod tapes;
mod unheard;
mod voices;
mod when;
mod whereabouts;

pub use alerts::{AlertEntry, StoredAlert};
pub use archive::Archive;
pub use archived::Archived;
pub use check::{Finding, FindingKind, Report};
pub use error::{Error, ErrorKind};
pub use intake::{Draft, Heard, Outcome, Taken};
pub use jiff::tz::TimeZone;
pub use labels::{Details, Labels};
pub use marks::Mark;
pub use media::Media;
pub use outages::{Cause, Entry, Outage, Watched};
pub use search::{
    Count, Cursor, Grouping, Mention, Order, Search, SearchOptions, StoryMentions, StorySearch, Tally, Within,
};
pub use selection::{Scope, Selection, is_same_station};
pub use stories::{StoryScope, has_topic};
pub use tapes::{Retention, Tape};
pub use voices::{Example, Voice};
pub use when::{Aired, Moment, Pattern, parse_zone, zone_name};
