//! A workbook from rows of JSON values. A string is always text: a formula or a date has a form of its own.

use jiff::civil::Date;
use rust_xlsxwriter::utility::row_col_to_cell;
use rust_xlsxwriter::{DocProperties, ExcelDateTime, Format, FormatBorder, Workbook, Worksheet};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::formula;
use crate::error::invalid;
use crate::{DocumentError, excerpt};

const MAX_ROWS: usize = 1_048_576;
const MAX_COLUMNS: usize = 16_384;
const MIN_WIDTH: usize = 10;
const MAX_WIDTH: usize = 60;
/// A spreadsheet keeps 15 digits.
const FIRST_INEXACT: u64 = 1_000_000_000_000_000;
const FORMS: &str = r#"a cell is text, a number, true, false, null, {"formula": "=A1+B1"} or {"date": "2027-01-31"}"#;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sheet {
    pub name: String,
    /// A cell is a string, a number, a boolean, null, `{"formula": "=A1+B1"}` or `{"date": "2027-01-31"}`.
    /// A first row of nothing but strings, with more rows under it, is styled as the header.
    pub rows: Vec<Vec<Value>>,
}

pub fn write_xlsx(sheets: &[Sheet]) -> Result<Vec<u8>, DocumentError> {
    if sheets.is_empty() {
        return Err(invalid("a workbook needs at least one sheet"));
    }
    let mut workbook = Workbook::new();
    let created = ExcelDateTime::from_ymd(2000, 1, 1).map_err(invalid)?;
    workbook.set_properties(&DocProperties::new().set_creation_datetime(&created));
    let names: Vec<&str> = sheets.iter().map(|sheet| sheet.name.as_str()).collect();
    for sheet in sheets {
        fill(workbook.add_worksheet(), sheet, &names)
            .map_err(|cause| invalid(format!("sheet \"{}\": {cause}", excerpt(&sheet.name, 40))))?;
    }
    workbook.save_to_buffer().map_err(invalid)
}

type Failure = Box<dyn std::error::Error>;

fn fill(worksheet: &mut Worksheet, sheet: &Sheet, names: &[&str]) -> Result<(), Failure> {
    let width = sheet.rows.iter().map(Vec::len).max().unwrap_or(0);
    if sheet.rows.len() > MAX_ROWS || width > MAX_COLUMNS {
        return Err(format!("a sheet holds up to {MAX_ROWS} rows and {MAX_COLUMNS} columns").into());
    } else if sheet.name.contains(char::is_control) {
        return Err("its name holds a control character".into());
    }
    // With no result stored, a program computes each formula rather than showing 0.
    worksheet.set_name(&sheet.name)?.set_formula_result_default("");
    let mut widths = vec![MIN_WIDTH; width];
    for (row, cells) in (0..).zip(&sheet.rows) {
        for ((column, cell), width) in (0..).zip(cells).zip(&mut widths) {
            let chars = write(worksheet, row, column, cell, names)
                .map_err(|cause| format!("cell {}: {cause}", row_col_to_cell(row, column)))?;
            *width = (chars + 2).clamp(*width, MAX_WIDTH);
        }
    }
    for (column, width) in (0..).zip(widths) {
        worksheet.set_column_width(column, width as f64)?;
    }
    if let [header, _, ..] = sheet.rows.as_slice()
        && !header.is_empty()
        && header.iter().all(Value::is_string)
    {
        let format = Format::new().set_bold().set_border_bottom(FormatBorder::Thin);
        worksheet.set_range_format(0, 0, 0, (header.len() - 1) as u16, &format)?.set_freeze_panes(1, 0)?;
    }
    Ok(())
}

/// Returns about how many characters wide the cell is.
fn write(worksheet: &mut Worksheet, row: u32, column: u16, cell: &Value, names: &[&str]) -> Result<usize, Failure> {
    match cell {
        Value::Null => {}
        Value::Bool(truth) => _ = worksheet.write_boolean(row, column, *truth)?,
        Value::Number(number) => {
            if number.as_i128().is_some_and(|whole| whole.unsigned_abs() >= FIRST_INEXACT.into()) {
                return Err(format!("a spreadsheet would round {number}; give it as a string").into());
            }
            worksheet.write_number(row, column, number.as_f64().ok_or(FORMS)?)?;
            return Ok(number.to_string().len());
        }
        Value::String(text) => {
            let chars = text.lines().map(|line| line.chars().count()).max().unwrap_or(0);
            if chars > MAX_WIDTH || text.contains('\n') {
                worksheet.write_string_with_format(row, column, text, &Format::new().set_text_wrap())?;
            } else {
                worksheet.write_string(row, column, text)?;
            }
            return Ok(chars);
        }
        Value::Object(form) if form.len() == 1 => match (cell["formula"].as_str(), cell["date"].as_str()) {
            (Some(text), _) => {
                formula::check(text, names)?;
                worksheet.write_formula(row, column, text)?;
            }
            (_, Some(text)) => {
                let date = Date::strptime("%Y-%m-%d", text)?;
                let date = ExcelDateTime::from_ymd(date.year().try_into()?, date.month() as u8, date.day() as u8)?;
                worksheet.write_datetime_with_format(row, column, date, &Format::new().set_num_format("yyyy-mm-dd"))?;
            }
            _ => return Err(FORMS.into()),
        },
        _ => return Err(FORMS.into()),
    }
    Ok(MIN_WIDTH)
}
