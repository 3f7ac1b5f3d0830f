//! The rows of a workbook, for the reader and for SQL. XLSX is streamed; the other formats load a sheet whole.

use std::io::Cursor;

use calamine::{
    Data, ExcelDateTime, Ods, OdsError, Reader, SheetType, SheetVisible, Sheets, Style, Xls, XlsError, Xlsb, Xlsx,
};

use super::package::Package;
use super::{Output, Stop};
use crate::error::damaged;
use crate::{DocumentError, excerpt, rounded, table_row};

const MAX_COLUMNS: usize = 16_384;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Cell {
    #[default]
    Empty,
    Number(f64),
    /// A fraction that is shown as a percentage.
    Percent(f64),
    /// Dates and times too, in ISO form.
    Text(String),
    /// A formula that no spreadsheet program has computed yet.
    Formula(String),
}

impl Cell {
    pub fn shown(&self) -> String {
        match self {
            Self::Empty => String::new(),
            Self::Number(number) => rounded(*number).to_string(),
            Self::Percent(fraction) => format!("{}%", rounded(fraction * 100.0)),
            Self::Text(text) => text.clone(),
            Self::Formula(formula) => format!("={formula} (formula)"),
        }
    }

    fn new(data: Data, format: Option<NumberStyle>) -> Self {
        match (data, format) {
            (Data::Empty, _) => Self::Empty,
            (Data::String(text), _) if text.is_empty() => Self::Empty,
            (Data::Int(number), _) => Self::new(Data::Float(number as f64), format),
            (Data::Float(number), Some(NumberStyle::Percent)) => Self::Percent(number),
            (Data::Float(number), Some(NumberStyle::Padded(width))) if number.fract() == 0.0 => {
                Self::Text(format!("{number:0width$}"))
            }
            (Data::Float(number), _) => Self::Number(number),
            (Data::Bool(truth), _) => Self::Text(if truth { "TRUE" } else { "FALSE" }.to_owned()),
            (Data::DateTime(moment), _) => Self::Text(iso(&moment)),
            (Data::DateTimeIso(moment), _) => Self::Text(moment.replace('T', " ")),
            (Data::String(text), _) => Self::Text(text),
            (other, _) => Self::Text(other.to_string()),
        }
    }
}

fn iso(moment: &ExcelDateTime) -> String {
    // A time of day is stored as less than one day.
    if moment.is_duration() || moment.as_f64() < 1.0 {
        let (sign, seconds) =
            (if moment.as_f64() < 0.0 { "-" } else { "" }, (moment.as_f64() * 86_400.0).abs().round() as u64);
        return format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    match moment.to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, _) => format!("{year:04}-{month:02}-{day:02}"),
        (year, month, day, hour, minute, second, _) => {
            format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
    }
}

/// The number formats that change what a cell means.
#[derive(Clone, Copy)]
enum NumberStyle {
    Percent,
    /// As for a postcode.
    Padded(usize),
}

impl NumberStyle {
    fn of(style: &Style) -> Option<Self> {
        match style.number_format.as_ref()?.format_code.split(';').next()? {
            code if code.ends_with('%') && !code.ends_with("\\%") => Some(Self::Percent),
            code if (2..=20).contains(&code.len()) && code.bytes().all(|c| c == b'0') => Some(Self::Padded(code.len())),
            _ => None,
        }
    }
}

pub(crate) struct Workbook<'a> {
    bytes: &'a [u8],
    sheets: Sheets<Cursor<&'a [u8]>>,
    /// Libraries that cannot compute store 0 or nothing for a formula, and ask for a calculation on opening.
    awaits_calculation: bool,
}

impl<'a> Workbook<'a> {
    pub(super) fn from_zip(bytes: &'a [u8], package: &mut Package, main_part: &str) -> Result<Self, DocumentError> {
        let mut awaits_calculation = false;
        let file = Cursor::new(bytes);
        let sheets = match main_part {
            "" => Sheets::Ods(Ods::new(file).map_err(|error| match error {
                OdsError::Password => DocumentError::Encrypted,
                OdsError::FileNotFound(_) | OdsError::InvalidMime(_) => DocumentError::Unsupported(
                    "the file is a zip archive or an OpenDocument text; unpack it, or save it as DOCX or PDF".into(),
                ),
                error => damaged(error),
            })?),
            _ if main_part.ends_with(".bin") => Sheets::Xlsb(Xlsb::new(file).map_err(damaged)?),
            _ => {
                let settings = package.tree(main_part)?;
                let asked = settings.at("calcPr").and_then(|calculation| calculation.attribute("fullCalcOnLoad"));
                awaits_calculation = matches!(asked, Some("1" | "true"));
                Sheets::Xlsx(Xlsx::new(file).map_err(damaged)?)
            }
        };
        Ok(Self { bytes, sheets, awaits_calculation })
    }

    pub(super) fn from_compound_file(bytes: &'a [u8]) -> Result<Self, DocumentError> {
        let has_stream = |name: &str| {
            let name: Vec<u8> = name.encode_utf16().chain([0]).flat_map(u16::to_le_bytes).collect();
            // Each entry of the directory begins with a name, on a multiple of 128 bytes.
            bytes.chunks(128).any(|entry| entry.starts_with(&name))
        };
        match Xls::new(Cursor::new(bytes)) {
            Ok(workbook) => Ok(Self { bytes, sheets: Sheets::Xls(workbook), awaits_calculation: false }),
            Err(XlsError::Password) => Err(DocumentError::Encrypted),
            Err(_) if has_stream("EncryptedPackage") => Err(DocumentError::Encrypted),
            Err(error) if has_stream("Workbook") => Err(damaged(error)),
            Err(_) => Err(DocumentError::Unsupported(
                "the file is in an old Office format, such as .doc or .ppt; save it as DOCX, PPTX or PDF".into(),
            )),
        }
    }

    /// Each sheet of cells, and whether it is hidden.
    pub fn sheets(&self) -> Vec<(String, bool)> {
        let sheets = self.sheets.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
        sheets.map(|sheet| (sheet.name.clone(), sheet.visible != SheetVisible::Visible)).collect()
    }

    /// Gives `take` each row that holds something, with its number, and its cells from column A.
    pub fn rows<E: From<DocumentError>>(
        &mut self,
        sheet: &str,
        mut take: impl FnMut(usize, Vec<Cell>) -> Result<(), E>,
    ) -> Result<(), E> {
        let (mut number, mut row) = (0, Vec::new());
        self.cells::<E>(sheet, |(row_index, column), cell| {
            let column = column as usize;
            if column >= MAX_COLUMNS {
                return Err(damaged("a cell lies beyond the last column").into());
            } else if cell == Cell::Empty {
                return Ok(());
            } else if row_index as usize + 1 != number && !row.is_empty() {
                take(number, std::mem::take(&mut row))?;
            }
            number = row_index as usize + 1;
            row.resize(row.len().max(column + 1), Cell::Empty);
            row[column] = cell;
            Ok(())
        })?;
        if row.is_empty() { Ok(()) } else { take(number, row) }
    }

    fn cells<E: From<DocumentError>>(
        &mut self,
        sheet: &str,
        mut take: impl FnMut((u32, u32), Cell) -> Result<(), E>,
    ) -> Result<(), E> {
        let Sheets::Xlsx(workbook) = &mut self.sheets else {
            let range = self.sheets.worksheet_range(sheet).map_err(damaged)?;
            let (top, left) = range.start().unwrap_or_default();
            return range.used_cells().try_for_each(|(row, column, data)| {
                take((top + row as u32, left + column as u32), Cell::new(data.clone(), None))
            });
        };
        let mut cells = workbook.worksheet_cells_reader(sheet).map_err(damaged)?;
        let formats: Vec<Option<NumberStyle>> = cells.styles().iter().map(NumberStyle::of).collect();
        // One reader gives formulas or styles, so a second keeps step with it where styles matter.
        let twin = formats.iter().any(Option::is_some).then(|| Xlsx::new(Cursor::new(self.bytes)));
        let mut twin = twin.transpose().map_err(damaged)?;
        let mut styles = twin.as_mut().map(|twin| twin.worksheet_cells_reader(sheet)).transpose().map_err(damaged)?;
        while let Some(cell) = cells.next_cell_with_formula().map_err(damaged)? {
            let styled = styles.as_mut().map(|styles| styles.next_cell_with_style_id()).transpose().map_err(damaged)?;
            let styled = styled.flatten().filter(|(same, _)| same.get_position() == cell.pos);
            match (Data::from(cell.value), cell.formula) {
                (Data::Empty, Some(formula)) => take(cell.pos, Cell::Formula(formula))?,
                (data, Some(formula)) if self.awaits_calculation && (data == 0.0 || data == *"") => {
                    take(cell.pos, Cell::Formula(formula))?
                }
                (data, _) => take(cell.pos, Cell::new(data, styled.and_then(|(_, style)| *formats.get(style)?)))?,
            }
        }
        Ok(())
    }
}

pub(super) fn read(workbook: &mut Workbook, output: &mut Output) -> Result<(), Stop> {
    let sheets = workbook.sheets();
    for number in output.wanted(sheets.len()) {
        let (name, is_hidden) = &sheets[number - 1];
        let hidden = if *is_hidden { ", hidden" } else { "" };
        output.begin(number, format!("Sheet {number} of {}{hidden}: {}", sheets.len(), excerpt(name, 60)));
        let mut is_empty = true;
        workbook.rows(name, |row, cells| {
            (output.at.line, is_empty) = (row, false);
            output.write(&format!("{row} {}", table_row(cells.iter().map(Cell::shown))))
        })?;
        if is_empty {
            output.write("(This sheet is empty.)")?;
        }
    }
    Ok(())
}
