//! Stands in for the `claude` program. It tells its `ModelServer` how it was started, and prints the answer.

use std::error::Error;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::{env, fs, io, process};

fn main() -> Result<(), Box<dyn Error>> {
    if env::args().any(|argument| argument == "--version") {
        println!("0.0.0 (stand-in)");
        return Ok(());
    }
    let arguments: Vec<String> = env::args().skip(1).map(|argument| json(&argument)).collect();
    let variables: Vec<String> = env::vars_os().map(|(name, _)| json(&name.to_string_lossy())).collect();
    let body = format!(
        r#"{{"pid":{},"folder":{},"args":[{}],"variables":[{}],"input":{}}}"#,
        process::id(),
        json(&env::current_dir()?.to_string_lossy()),
        arguments.join(","),
        variables.join(","),
        io::read_to_string(io::stdin())?,
    );
    let mut server = TcpStream::connect(fs::read_to_string(env::current_exe()?.with_file_name("address"))?)?;
    server.write_all(format!("POST /run HTTP/1.0\r\ncontent-length: {}\r\n\r\n{body}", body.len()).as_bytes())?;
    for line in BufReader::new(server).lines().map_while(Result::ok).skip_while(|line| !line.is_empty()).skip(1) {
        match line.strip_prefix("stderr: ") {
            Some(complaint) => return Err(complaint.into()),
            None => println!("{line}"),
        }
    }
    Ok(())
}

fn json(text: &str) -> String {
    let escape = |c: char| if c < ' ' || c == '"' || c == '\\' { format!("\\u{:04x}", c as u32) } else { c.into() };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}
