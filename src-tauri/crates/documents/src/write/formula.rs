//! Keeps a formula inside its workbook. Only listed functions and the workbook's own cells pass, because a spreadsheet
//! can also fetch addresses, read other files and start programs.

const FUNCTIONS: &str = "ABS AND AVERAGE AVERAGEIF AVERAGEIFS CEILING CHOOSE COLUMN COLUMNS CONCAT CONCATENATE CORREL \
    COUNT COUNTA COUNTBLANK COUNTIF COUNTIFS DATE DATEDIF DAY DAYS EDATE EOMONTH EXACT EXP FIND FLOOR FV HLOOKUP HOUR IF \
    IFERROR IFNA IFS INDEX INT IPMT IRR ISBLANK ISERROR ISNUMBER ISTEXT LARGE LEFT LEN LN LOG LOG10 LOWER MATCH MAX \
    MAXIFS MEDIAN MID MIN MINIFS MINUTE MOD MONTH NETWORKDAYS NOT NOW NPER NPV OR PERCENTILE PI PMT POWER PPMT PRODUCT \
    PROPER PV QUARTILE RANK RATE RIGHT ROUND ROUNDDOWN ROUNDUP ROW ROWS SEARCH SIGN SMALL SQRT STDEV STDEV.P STDEV.S \
    SUBSTITUTE SUBTOTAL SUM SUMIF SUMIFS SUMPRODUCT SWITCH TEXT TEXTJOIN TIME TODAY TRIM TRUNC UPPER VALUE VAR VLOOKUP \
    WEEKDAY WEEKNUM WORKDAY XIRR XLOOKUP XNPV YEAR YEARFRAC";
/// Excel's own limit.
const MAX_CHARS: usize = 8_192;

pub(super) fn check(formula: &str, sheets: &[&str]) -> Result<(), String> {
    let mut rest = formula.strip_prefix('=').unwrap_or(formula);
    if rest.trim().is_empty() || rest.len() > MAX_CHARS || rest.contains(char::is_control) {
        return Err(format!("a formula is one line of up to {MAX_CHARS} characters"));
    }
    let is_word = |c: char| c.is_alphanumeric() || "$._".contains(c);
    let mut depth = 0usize;
    while let Some(first) = rest.chars().next() {
        let token;
        (token, rest) = rest.split_at(match first {
            '"' | '\'' => quoted_length(rest, first).ok_or("a quote in the formula is never closed")?,
            _ if is_word(first) => rest.find(|c| !is_word(c)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        });
        let name = crate::excerpt(token, 40);
        if let Some(after) = rest.strip_prefix('!') {
            let sheet = token.strip_prefix('\'').and_then(|token| token.strip_suffix('\'')).unwrap_or(token);
            if !sheets.iter().any(|known| known.to_lowercase() == sheet.replace("''", "'").to_lowercase()) {
                return Err(format!("{name} is not a sheet of this workbook"));
            }
            rest = after;
        } else if is_word(first) && rest.trim_start().starts_with('(') {
            if !FUNCTIONS.split(' ').any(|known| known.eq_ignore_ascii_case(token)) {
                return Err(format!("the function {name} is not allowed; use a common one, or write the value"));
            }
        } else if first == '(' {
            depth += 1;
        } else if first == ')' {
            depth = depth.checked_sub(1).ok_or("the formula's brackets do not match")?;
        } else if !("\"+-*/^&%=<>,: ".contains(first) || is_value(token)) {
            return Err(format!("{name} is not allowed in a formula, which may only refer to this workbook's cells"));
        }
    }
    if depth == 0 { Ok(()) } else { Err("the formula's brackets do not match".to_owned()) }
}

/// A doubled quote stands for itself.
fn quoted_length(text: &str, quote: char) -> Option<usize> {
    let mut length = 0;
    while text[length..].starts_with(quote) {
        length += text[length + 1..].find(quote)? + 2;
    }
    Some(length)
}

/// A number, a truth value, a cell, or a whole column or row.
fn is_value(token: &str) -> bool {
    let token = token.replace('$', "").to_ascii_uppercase();
    let column = token.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_reference = column.len() <= 3 && column.bytes().all(|c| c.is_ascii_uppercase());
    is_reference
        || token == "TRUE"
        || token == "FALSE"
        || token.trim_end_matches('E').parse::<f64>().is_ok_and(f64::is_finite)
}
