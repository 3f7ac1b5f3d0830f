//! Replays recorded outcomes through the real router, one prompt at a time. See `docs/routing.md`.

mod data;
mod policies;
mod report;
mod timing;

use std::error::Error;
use std::path::Path;
use std::process::ExitCode;

use data::{Prices, Turn};

const USAGE: &str = "usage: replay [--half odd|even] [--price MODEL=INPUT,OUTPUT]... FILE.jsonl[.gz]...";

struct Options {
    paths: Vec<String>,
    prices: Prices,
    /// Keeps the prompts whose number, counted from 1, has this remainder by two.
    half: Option<usize>,
}

fn main() -> ExitCode {
    match options().ok_or(USAGE.into()).and_then(replay) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::from(2)
        }
    }
}

fn options() -> Option<Options> {
    let mut options = Options { paths: Vec::new(), prices: data::list_prices(), half: None };
    let mut arguments = std::env::args().skip(1);
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--half" => {
                let half = arguments.next()?;
                options.half = Some(["even", "odd"].iter().position(|&name| name == half)?);
            }
            "--price" => {
                let price = arguments.next()?;
                let (model, amounts) = price.rsplit_once('=')?;
                let (input, output) = amounts.split_once(',')?;
                let amount = |text: &str| text.parse().ok().filter(|amount| (0.0..f64::INFINITY).contains(amount));
                options.prices.insert(model.to_owned(), (amount(input)?, amount(output)?));
            }
            flag if flag.starts_with('-') => return None,
            _ => options.paths.push(argument),
        }
    }
    (!options.paths.is_empty()).then_some(options)
}

/// Whether every target was met.
fn replay(Options { paths, prices, half }: Options) -> Result<bool, Box<dyn Error>> {
    let read = |path: &String| data::read(path, &prices).map_err(|error| format!("{path}: {error}"));
    let files: Vec<Vec<Turn>> = paths.iter().map(read).collect::<Result<_, _>>()?;
    let mut targets = Vec::new();
    for (path, turns) in paths.iter().zip(&files) {
        let kept = turns.iter().zip(1..).filter(|(_, number)| half.is_none_or(|half| number % 2 == half));
        let name = Path::new(path).file_name().unwrap_or_default().to_string_lossy();
        targets.extend(report::report(&name, &kept.map(|(turn, _)| turn).collect::<Vec<_>>()));
    }
    targets.push(timing::report(&files.iter().flatten().collect::<Vec<_>>()));
    println!("\nTargets, at the default slider with every turn labelled");
    for target in &targets {
        println!("  {} {}: {}", if target.met { "met " } else { "MISS" }, target.goal, target.figure);
    }
    Ok(targets.iter().all(|target| target.met))
}
