//! A model's written language: the template that makes its prompt, and the markup of its thinking and tool calls.
//! All of it is text in and text out.

mod format;
mod gbnf;
mod grammar;
mod jinja;
mod schema;
mod seam;
mod splitter;
mod template;
#[cfg(test)]
mod tests;
mod transcript;

pub use format::Format;
pub use grammar::grammar;
pub use seam::SEAM;
pub use splitter::Splitter;
pub use template::{CHATML, Template, Vocabulary};
