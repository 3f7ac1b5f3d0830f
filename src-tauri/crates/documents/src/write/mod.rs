//! Makes Office files. Equal input gives equal bytes, so an approved file is the file that is written.

mod docx;
mod formula;
mod xlsx;

pub use self::docx::write_docx;
pub use self::xlsx::{Sheet, write_xlsx};
