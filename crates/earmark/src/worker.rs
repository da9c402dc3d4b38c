//! `earmark worker`.

use anyhow::Result;
use earmark_engine::fleet::Worker;

use crate::arguments::Work;
use crate::service::{engine, on_signal, start_log};
use crate::{Outcome, use_threads};

pub fn run(Work { log, queueing, model }: Work) -> Result<Outcome> {
    use_threads(model.threads)?;
    start_log(log);
    let worker =
        Worker::connect(&queueing.address().expect("the flag is required"), &engine(model.options()))?;
    on_signal(worker.stopper())?;
    worker.run()?;
    Ok(Outcome::Done)
}
