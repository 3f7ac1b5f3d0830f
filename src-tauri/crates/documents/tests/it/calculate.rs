use proptest::prelude::*;

use crate::{seeded, worker};

fn calculate(expression: &str) -> String {
    let now = "2027-01-02T11:00[Europe/Berlin]".parse().unwrap();
    worker().calculate(expression, &now).unwrap_or_else(|error| format!("error: {error}"))
}

#[test]
fn numbers_units_and_dates() {
    let cases = [
        ("0.1 + 0.2", "0.3"),
        ("2^70", "1180591620717411303424"),
        ("15% of 1,200", "180"),
        ("5 miles to km", "8.04672 km"),
        ("212 °F to °C", "100 °C"),
        ("$5 * 3 + $2", "$17"),
        ("2027-01-31 + 1 month", "Sunday 2027-02-28"),
        ("Today + 2 weeks 3 days - 1 day", "Monday 2027-01-18"),
        ("today+10 business days", "Friday 2027-01-15"),
        ("weekday of 2000-02-29", "Tuesday 2000-02-29"),
        ("next friday", "Friday 2027-01-08"),
        ("2027-03-01 - 2027-02-01", "28 days (0 years 1 months 0 days; 20 business days)"),
        ("days between 2027-01-08 and 2027-01-01", "-7 days (0 years 0 months 7 days; 5 business days)"),
        ("days until 2027-01-05", "3 days (0 years 0 months 3 days; 2 business days)"),
        ("2027-03-28 12:00 - 2027-03-27T12:00", "23 h 0 min (0.96 days)"),
        ("now in Tokyo", "Saturday 2027-01-02 19:00 Asia/Tokyo (UTC+09:00)"),
        ("2027-03-20 3 pm New York to Europe/London", "Saturday 2027-03-20 19:00 Europe/London (UTC+00:00)"),
        ("2027-07-01T10:00:00Z + 90 minutes", "Thursday 2027-07-01 13:30 Europe/Berlin (UTC+02:00)"),
    ];
    assert_eq!(cases.map(|(expression, _)| calculate(expression)), cases.map(|(_, result)| result));
}

#[test]
fn what_could_be_misread_is_refused() {
    for (expression, cause) in [
        ("1,5 * 2", "comma"),
        ("01/02/2027 + 3", "write a date"),
        ("2027-03-01-2027-02-01", "write as in"),
        ("2027-02-30 + 1 day", "write as in"),
        ("2027-03-28 02:30 to UTC", "clocks change"),
        ("14:00 EST to UTC", "not a time zone"),
        ("5 USD to EUR", "exchange rates"),
        ("1/0", "zero"),
        ("10^2100", "result is over"),
        (&"1+".repeat(2000), "expression is over"),
        ("", "nothing"),
    ] {
        let result = calculate(expression);
        assert!(result.starts_with("error") && result.contains(cause), "{expression}: {result}");
    }
}

#[test]
fn a_stack_overflow_is_an_error() {
    assert!(calculate("(x: x x) (x: x x)").starts_with("error: the worker crashed"));
}

proptest! {
    #![proptest_config(seeded(15))]

    #[test]
    fn adding_days_and_counting_them_agree(days in 0..40_000u32) {
        let later = calculate(&format!("today + {days} days"));
        let counted = calculate(&format!("{} - today", later.split_once(' ').unwrap().1));
        prop_assert!(counted.starts_with(&format!("{days} days")), "{counted}");
    }
}
