//! Prints where terms are spoken in a recording, and how much of it was heard.
//!
//!     cargo run --release --example spot -- demo/bulletin.opus Zelenskyy "interest rates"

use std::process::ExitCode;

use earmark_engine::{Coverage, Engine, EngineOptions, Event, Input, Length, Terms};

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let source = arguments.next().ok_or("usage: spot SOURCE TERM...")?;
    let terms = Terms::parse(arguments)?;
    let engine = Engine::load(&EngineOptions::default())?;

    let (mut heard, mut exit_code) = (Length::ZERO, ExitCode::SUCCESS);
    for event in engine.spot(Input::new([source]), &terms) {
        match event {
            Ok(Event::Found(_, hit)) => {
                println!("{}  {:.2}  {}: {}", hit.span.start, hit.score, hit.query, hit.context())
            }
            Ok(Event::Covered(_, span, Coverage::Heard)) => heard += span.length(),
            Ok(_) => {}
            Err(error) => {
                eprintln!("{error}");
                exit_code = ExitCode::FAILURE;
            }
        }
    }
    println!("heard {:.0} s", heard.seconds());
    Ok(exit_code)
}
