#![cfg(test)]

mod reading;
mod writing;

use jiff::tz::TimeZone;
use proptest::test_runner::{Config, RngSeed};
use reins_calendar::{Agenda, When, read};

fn agenda(bytes: impl AsRef<[u8]>, first: &str, last: &str, zone: &str) -> Agenda {
    read(bytes.as_ref(), first.parse().unwrap()..=last.parse().unwrap(), &TimeZone::get(zone).unwrap()).unwrap()
}

fn lines(agenda: &Agenda) -> Vec<String> {
    let when = |when: &When| match when {
        When::Timed { start, end } => format!("{}-{}", start.strftime("%m-%d %H:%M"), end.strftime("%H:%M")),
        When::AllDay { first, last } => format!("{} to {}", first.strftime("%m-%d"), last.strftime("%m-%d")),
    };
    agenda
        .occurrences
        .iter()
        .map(|one| format!("{} {}", when(&one.when), one.details.title).trim().to_owned())
        .collect()
}

fn seeded() -> Config {
    Config { cases: 128, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Config::default() }
}
