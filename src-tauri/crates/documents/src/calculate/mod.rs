//! The calculator: `fend` for numbers and units, and a small grammar over `jiff` for dates.

mod dates;

use std::error::Error;
use std::sync::OnceLock;

use fend_core::{ExchangeRateFnV2, ExchangeRateFnV2Options};
use jiff::ZonedDateTime;

use crate::error::invalid;
use crate::{DocumentError, MAX_CALCULATION_CHARS};

pub(crate) fn evaluate(expression: &str, now: &ZonedDateTime) -> Result<String, DocumentError> {
    let is_long = |text: &str| text.chars().nth(MAX_CALCULATION_CHARS).is_some();
    if is_long(expression) {
        return Err(DocumentError::TooLarge(format!("the expression is over {MAX_CALCULATION_CHARS} characters")));
    }
    let joined = join_half_days(expression);
    let words: Vec<&str> = joined.split_whitespace().collect();
    if let Some(word) = words.iter().find(|word| is_local_date(word)) {
        return Err(invalid(format!("write a date as 2027-01-31; if {word} is a division, put spaces in it")));
    }
    let result = if dates::is_about_dates(&words) { dates::evaluate(&words, now)? } else { arithmetic(expression)? };
    if is_long(&result) {
        let advice = "take its logarithm, or a remainder";
        return Err(DocumentError::TooLarge(format!(
            "the result is over {MAX_CALCULATION_CHARS} characters; {advice}"
        )));
    }
    Ok(result)
}

/// Makes one word of "3 pm".
fn join_half_days(expression: &str) -> String {
    let gap = |word: &str| if ["am", "pm"].contains(&&*word.to_lowercase()) { "" } else { " " };
    expression.split_whitespace().flat_map(|word| [gap(word), word]).collect()
}

fn is_local_date(word: &str) -> bool {
    let parts: Vec<&str> = word.split(['/', '.']).collect();
    let lengths: Vec<usize> = parts.iter().map(|part| part.len()).collect();
    let is_one_separator = word.contains('/') != word.contains('.');
    is_one_separator && matches!(lengths[..], [1 | 2, 1 | 2, 4]) && parts.concat().bytes().all(|c| c.is_ascii_digit())
}

/// fend asks for a rate even to add dollars to dollars. Any rate serves for that, and a second currency gets none.
#[derive(Default)]
struct OneCurrency(OnceLock<String>);

impl ExchangeRateFnV2 for OneCurrency {
    fn relative_to_base_currency(
        &self,
        currency: &str,
        _: &ExchangeRateFnV2Options,
    ) -> Result<f64, Box<dyn Error + Send + Sync>> {
        if self.0.get_or_init(|| currency.to_owned()) == currency { Ok(1.0) } else { Err("no exchange rate".into()) }
    }
}

fn arithmetic(expression: &str) -> Result<String, DocumentError> {
    // fend skips commas, so it would read 1,5 as 15.
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    if expression.split(',').skip(1).any(|after| digits(after) != 3) {
        return Err(invalid("a comma can only group thousands; write decimals with a point, as in 1.5"));
    }
    let mut context = fend_core::Context::new();
    context.set_exchange_rate_handler_v2(OneCurrency::default());
    let result = fend_core::evaluate(expression, &mut context).map_err(|cause| match cause {
        _ if cause.contains("exchange rate") => invalid("there are no exchange rates here; multiply by a rate instead"),
        _ => invalid(crate::excerpt(&cause, 300)),
    })?;
    match result.get_main_result() {
        "" => Err(invalid("there is nothing to calculate")),
        result => Ok(result.to_owned()),
    }
}
