//! Prints a file's occurrences as JSON: `agenda FILE FIRST-DAY LAST-DAY ZONE`.

use std::error::Error;
use std::{env, fs};

use jiff::tz::TimeZone;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [file, first, last, zone] = &arguments[..] else { return Err("usage: FILE FIRST-DAY LAST-DAY ZONE".into()) };
    let agenda = reins_calendar::read(&fs::read(file)?, first.parse()?..=last.parse()?, &TimeZone::get(zone)?);
    println!("{}", serde_json::to_string_pretty(&agenda.map_err(|error| error.to_string())?)?);
    Ok(())
}
