//! The flags of the server.

use std::path::PathBuf;

use bytesize::ByteSize;
use clap::{Args, ValueHint};

use super::{LogFormat, Model, TopicChoice};

#[derive(Args)]
pub struct Serve {
    /// Where to listen; any host but loopback needs a token
    #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:8642")]
    pub listen: String,
    /// The token that allows everything; other users of this machine can see a flag, so prefer the variable
    #[arg(long, env = "EARMARK_TOKEN", hide_env_values = true)]
    pub token: Option<String>,
    /// The token that allows searching, listening and downloading, and no change
    #[arg(long, value_name = "TOKEN", env = "EARMARK_READ_TOKEN", hide_env_values = true)]
    pub read_token: Option<String>,
    /// Another name by which the server is reached, as through a proxy; repeat for more
    #[arg(long = "host", value_name = "NAME")]
    pub hosts: Vec<String>,
    /// Also watch the stations in this file, whose watchlists the page then edits
    #[arg(long, value_name = "FILE.toml", value_hint = ValueHint::FilePath)]
    pub watch: Option<PathBuf>,
    /// The largest upload, such as 500MB [default: 10GB]
    #[arg(long, value_name = "SIZE")]
    pub max_upload: Option<ByteSize>,
    /// How to write the log on standard error
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub log: LogFormat,
    #[command(flatten)]
    pub model: Model,
    #[command(flatten)]
    pub topics: TopicChoice,
}
