//! Jinja as the transformers library sets it up, since that is what chat templates are written against.

use std::io;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::{Kwargs, Value};
use minijinja::{Environment, Error, ErrorKind};
use serde::Serialize;
use serde_json::ser::{Formatter, PrettyFormatter, Serializer};

pub const NAME: &str = "chat";
/// A template comes with a downloaded file: one that never ends is stopped.
const FUEL: u64 = 50_000_000;

pub fn compile(source: &str) -> Result<Environment<'static>, Error> {
    let mut jinja = Environment::new();
    jinja.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    jinja.set_fuel(Some(FUEL));
    jinja.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
    jinja.add_filter("tojson", to_json);
    jinja.add_function("raise_exception", |message: String| Err::<String, _>(invalid(message)));
    jinja.add_function("strftime_now", |format: &str| {
        jiff::fmt::strtime::format(format, &jiff::ZonedDateTime::now()).map_err(invalid)
    });
    // These tags mark text for training, and do nothing else.
    let source = [(" generation ", " if true "), (" endgeneration ", " endif ")]
        .into_iter()
        .flat_map(|tags| ["{%", "{%-"].map(|open| (format!("{open}{}", tags.0), format!("{open}{}", tags.1))))
        .fold(source.to_owned(), |source, (tag, stand_in)| source.replace(&tag, &stand_in));
    jinja.add_template_owned(NAME, source)?;
    Ok(jinja)
}

fn invalid(cause: impl ToString) -> Error {
    Error::new(ErrorKind::InvalidOperation, cause.to_string())
}

/// Python's `json.dumps`. Jinja's own filter escapes HTML, which no model was trained on.
fn to_json(value: &Value, options: Kwargs) -> Result<String, Error> {
    let mut json = Vec::new();
    match options.get::<Option<u8>>("indent")? {
        Some(width) => {
            let indent = vec![b' '; width.into()];
            value.serialize(&mut Serializer::with_formatter(&mut json, PrettyFormatter::with_indent(&indent)))
        }
        None => value.serialize(&mut Serializer::with_formatter(&mut json, Spaced)),
    }
    .map_err(invalid)?;
    String::from_utf8(json).map_err(invalid)
}

struct Spaced;

impl Formatter for Spaced {
    fn begin_array_value<W: ?Sized + io::Write>(&mut self, writer: &mut W, first: bool) -> io::Result<()> {
        writer.write_all(if first { b"" } else { b", " })
    }

    fn begin_object_key<W: ?Sized + io::Write>(&mut self, writer: &mut W, first: bool) -> io::Result<()> {
        self.begin_array_value(writer, first)
    }

    fn begin_object_value<W: ?Sized + io::Write>(&mut self, writer: &mut W) -> io::Result<()> {
        writer.write_all(b": ")
    }
}
