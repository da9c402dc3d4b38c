//! The flags of indexing on many machines.

use std::path::PathBuf;

use bytesize::ByteSize;
use clap::{Args, ValueHint};
use earmark_engine::fleet::{Address, Fleet};

use super::{LogFormat, Model};

#[derive(Args)]
#[command(next_help_heading = "Queue")]
pub struct Queueing {
    /// The NATS server that joins `index` and its workers: nats://HOST:PORT, or tls://HOST:PORT
    #[arg(long, value_name = "URL")]
    queue: Option<String>,
    /// USER:PASSWORD, or a token; other users of this machine can see a flag, so prefer the variable
    #[arg(long, value_name = "LOGIN", env = "EARMARK_QUEUE_LOGIN", hide_env_values = true)]
    queue_login: Option<String>,
    /// A NATS .creds file
    #[arg(long, value_name = "FILE", requires = "queue", value_hint = ValueHint::FilePath)]
    queue_creds: Option<PathBuf>,
    /// The certificate of the server's authority [default: the system's]
    #[arg(long, value_name = "FILE", requires = "queue", value_hint = ValueHint::FilePath)]
    queue_ca: Option<PathBuf>,
    /// This machine's certificate, if the server wants one
    #[arg(long, value_name = "FILE", requires_all = ["queue", "queue_key"], value_hint = ValueHint::FilePath)]
    queue_cert: Option<PathBuf>,
    /// Its key
    #[arg(long, value_name = "FILE", requires = "queue_cert", value_hint = ValueHint::FilePath)]
    queue_key: Option<PathBuf>,
}

impl Queueing {
    pub fn address(&self) -> Option<Address> {
        let mut address = Address::new(self.queue.as_ref()?);
        (address.login, address.credentials) = (self.queue_login.clone(), self.queue_creds.clone());
        (address.authority, address.identity) =
            (self.queue_ca.clone(), self.queue_cert.clone().zip(self.queue_key.clone()));
        Some(address)
    }
}

#[derive(Args)]
pub struct Dispatching {
    #[command(flatten)]
    queueing: Queueing,
    /// How much media may be on the queue's server at once [default: 20GB]
    #[arg(long, value_name = "SIZE", requires = "queue")]
    in_flight: Option<ByteSize>,
}

impl Dispatching {
    pub fn fleet(&self) -> Option<Fleet> {
        let mut fleet = Fleet::new(self.queueing.address()?);
        fleet.in_flight = self.in_flight.map_or(fleet.in_flight, |size| size.as_u64());
        Some(fleet)
    }
}

#[derive(Args)]
#[command(mut_arg("queue", |queue| queue.required(true)))]
#[command(mut_arg("language", |language| language.help("The language whose model to load at the start; each job decides what is heard")))]
pub struct Work {
    /// How to write the log on standard error
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub log: LogFormat,
    #[command(flatten)]
    pub queueing: Queueing,
    #[command(flatten)]
    pub model: Model,
}
