//! Numbers as people write them: 1,234.50, 1.234,50 €, (12), 15%.

use serde::{Deserialize, Serialize};

const CURRENCIES: &str = "$€£¥₹₩₽₺₪";
/// More than a float holds.
const TOO_MANY_DIGITS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DecimalMark {
    Point,
    Comma,
}

/// A postcode, or a phone or account number, which would not survive as a number.
pub(super) fn is_code(text: &str) -> bool {
    let digits = text.strip_prefix('+').unwrap_or(text);
    let is_phone = digits.len() < text.len() && digits.len() > 7;
    digits.bytes().all(|c| c.is_ascii_digit())
        && (is_phone || digits.len() >= TOO_MANY_DIGITS || (digits.len() > 1 && digits.starts_with('0')))
}

pub(super) fn currency(text: &str) -> Option<char> {
    text.chars().find(|&c| !c.is_ascii_alphanumeric() && CURRENCIES.contains(c))
}

fn unpadded(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || CURRENCIES.contains(c))
}

pub(super) fn parse(text: &str, mark: DecimalMark) -> Option<f64> {
    // East Asian keyboards type the full-width forms of ASCII.
    let narrow = |c: char| if ('！'..='～').contains(&c) { char::from((c as u32 - 0xfee0) as u8) } else { c };
    let text: String = text.chars().map(narrow).collect();
    let text = unpadded(&text);
    let (text, divisor) = text.strip_suffix('%').map_or((text, 1.0), |text| (text, 100.0));
    let bracketed = text.strip_prefix('(').and_then(|text| text.strip_suffix(')'));
    let negative = bracketed.or(text.strip_prefix(['-', '−'])).or(text.strip_suffix('-'));
    let text = unpadded(negative.or(text.strip_prefix('+')).unwrap_or(text));

    let (decimal, grouping) = if mark == DecimalMark::Point { ('.', ',') } else { (',', '.') };
    let (text, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = text.split_once(decimal).unwrap_or((text, ""));
    let groups: Vec<&str> = whole.split([grouping, ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
    let is_grouped_well = match groups.as_slice() {
        // India groups by two, but for the last three.
        [first, middle @ .., last] => {
            let is_even =
                [2, 3].iter().any(|&size| first.len() <= size && middle.iter().all(|group| group.len() == size));
            !first.is_empty() && !first.starts_with('0') && is_even && last.len() == 3
        }
        _ => true,
    };
    let is_digits = groups.iter().chain([&fraction]).all(|digits| digits.bytes().all(|c| c.is_ascii_digit()));
    if !is_grouped_well || !is_digits {
        return None;
    }
    let size = format!("{}.{fraction}e{exponent}", groups.concat()).parse::<f64>().ok().filter(|n| n.is_finite())?;
    Some(if negative.is_some() { -size } else { size } / divisor)
}

/// The mark that this text can only be read with.
pub(super) fn implied_mark(text: &str) -> Option<DecimalMark> {
    if !text.contains(['.', ',']) {
        return None;
    }
    match (parse(text, DecimalMark::Point), parse(text, DecimalMark::Comma)) {
        (Some(_), None) => Some(DecimalMark::Point),
        (None, Some(_)) => Some(DecimalMark::Comma),
        _ => None,
    }
}
