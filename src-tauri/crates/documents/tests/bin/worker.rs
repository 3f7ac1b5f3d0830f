//! Stands in for the app as the worker. By hand, it also prints what the crate makes of a file:
//! `read FILE [CURSOR]`, `sql FILE QUERY`, `calculate EXPRESSION`, or `sample pdf|xlsx SIZE FILE`.

use std::process::ExitCode;

use reins_documents::{Document, Reading, WORKER_ARGUMENT, Worker, run_worker, samples};

const MAX_CHARS: usize = 24_000;

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let program = std::env::current_exe()?;
    let worker = Worker::new(&program, &|| false);
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [WORKER_ARGUMENT] => return Ok(run_worker()),
        ["read", file, ref from @ ..] => {
            let from = from.first().unwrap_or(&"1").parse()?;
            match worker.read(Document::new(&std::fs::read(file)?, file), from, MAX_CHARS)? {
                Reading::Text(part) => print!("{}", part.text),
                Reading::Image { media_type } => println!("{media_type}"),
            }
        }
        ["sql", file, query] => {
            println!("{}", worker.query(Document::new(&std::fs::read(file)?, file), query, None, MAX_CHARS)?);
        }
        ["calculate", expression] => println!("{}", worker.calculate(expression, &jiff::ZonedDateTime::now())?),
        ["sample", "pdf", pages, file] => std::fs::write(file, samples::long_pdf(pages.parse()?))?,
        ["sample", "xlsx", rows, file] => std::fs::write(file, samples::long_xlsx(rows.parse()?)?)?,
        _ => return Err("unknown arguments".into()),
    }
    Ok(ExitCode::SUCCESS)
}
