//! Cuts a stream of JSON into items without parsing them. One item is in memory at a time, and one that is too
//! large or damaged can be stepped over, which a parser that reads the stream itself cannot do.

use std::io::{self, BufRead};

pub const MAX_ITEM_BYTES: usize = 64 << 20;
/// Each value takes far more memory than its few bytes of JSON.
const MAX_ITEM_VALUES: usize = 3_000_000;

pub struct Scanner<R> {
    reader: R,
    pub line: usize,
}

/// How far into a value the scan is.
#[derive(Default)]
struct Nesting {
    depth: usize,
    values: usize,
    in_string: bool,
    is_escaped: bool,
}

impl Nesting {
    /// How many of these bytes belong to the value, if it ends among them.
    fn end_in(&mut self, bytes: &[u8]) -> Option<usize> {
        for (at, byte) in bytes.iter().enumerate() {
            match byte {
                _ if self.is_escaped => self.is_escaped = false,
                b'"' => self.in_string = !self.in_string,
                _ if self.in_string => self.is_escaped = *byte == b'\\',
                b',' | b']' | b'}' if self.depth == 0 => return Some(at),
                b',' => self.values += 1,
                b'[' | b'{' => (self.depth, self.values) = (self.depth + 1, self.values + 1),
                b']' | b'}' => self.depth -= 1,
                _ => continue,
            }
            if self.depth == 0 && !self.in_string {
                return Some(at + 1);
            }
        }
        None
    }
}

impl<R: BufRead> Scanner<R> {
    pub fn new(reader: R) -> Self {
        Self { reader, line: 1 }
    }

    pub fn broken(&self, what: &str) -> io::Error {
        io::Error::other(format!("it is not valid JSON: {what} at line {}", self.line))
    }

    fn cut_short(&self) -> io::Error {
        io::Error::other(format!("it is cut short at line {}, so download or copy it again", self.line))
    }

    fn consume(&mut self, count: usize) -> io::Result<()> {
        self.line += self.reader.fill_buf()?[..count].iter().filter(|byte| **byte == b'\n').count();
        self.reader.consume(count);
        Ok(())
    }

    /// The next byte that is not white space.
    pub fn peek(&mut self) -> io::Result<Option<u8>> {
        loop {
            let buffer = self.reader.fill_buf()?;
            let (rest, length) = (buffer.trim_ascii_start(), buffer.len());
            let (next, spaces) = (rest.first().copied(), length - rest.len());
            self.consume(spaces)?;
            if next.is_some() || length == 0 {
                return Ok(next);
            }
        }
    }

    /// Takes the next byte if it is this one.
    fn takes(&mut self, byte: u8) -> io::Result<bool> {
        let is_next = self.peek()?.ok_or_else(|| self.cut_short())? == byte;
        self.consume(usize::from(is_next)).map(|()| is_next)
    }

    fn expect(&mut self, byte: u8) -> io::Result<()> {
        self.takes(byte)?.then_some(()).ok_or_else(|| self.broken(&format!("expected `{}`", char::from(byte))))
    }

    /// Moves to the next item of an array or object that has had `taken` of them. Returns whether there is one.
    pub fn has_next(&mut self, [open, close]: [u8; 2], taken: usize) -> io::Result<bool> {
        if taken == 0 {
            self.expect(open)?;
        } else if !self.takes(b',')? {
            return self.takes(close)?.then_some(false).ok_or_else(|| self.broken("expected `,`"));
        }
        Ok(!self.takes(close)?)
    }

    /// A member's name, and the colon after it.
    pub fn key(&mut self) -> io::Result<String> {
        let key = self.value()?.and_then(|spelled| serde_json::from_slice(&spelled).ok());
        let key = key.ok_or_else(|| self.broken("expected a key"))?;
        self.expect(b':').map(|()| key)
    }

    /// The next value, or `None` if it is too large.
    pub fn value(&mut self) -> io::Result<Option<Vec<u8>>> {
        match self.peek()? {
            None | Some(b'{' | b'[' | b'"' | b'-' | b'0'..=b'9' | b't' | b'f' | b'n') => {}
            Some(_) => return Err(self.broken("expected a value")),
        }
        let (mut nesting, mut value) = (Nesting::default(), Some(Vec::new()));
        loop {
            let buffer = self.reader.fill_buf()?;
            if buffer.is_empty() {
                return Err(self.cut_short());
            }
            let end = nesting.end_in(buffer);
            let piece = &buffer[..end.unwrap_or(buffer.len())];
            value.take_if(|value| value.len() + piece.len() > MAX_ITEM_BYTES || nesting.values > MAX_ITEM_VALUES);
            value.iter_mut().for_each(|value| value.extend_from_slice(piece));
            let count = piece.len();
            self.consume(count)?;
            if end.is_some() {
                return Ok(value);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::{Value, json};

    use super::*;

    fn values() -> impl Strategy<Value = Value> {
        let leaf = prop_oneof![
            Just(Value::Null),
            any::<i32>().prop_map(Value::from),
            r#"[\\"\[\]{},é\n]*"#.prop_map(Value::from)
        ];
        leaf.prop_recursive(3, 20, 4, |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
                inner.prop_map(|it| json!({ "}": it }))
            ]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn an_array_is_cut_into_its_items_however_it_arrives(items in prop::collection::vec(values(), 0..5), chunk in 1..9usize) {
            let json = serde_json::to_vec_pretty(&items).unwrap();
            let mut scanner = Scanner::new(io::BufReader::with_capacity(chunk, json.as_slice()));
            let mut read: Vec<Value> = Vec::new();
            while scanner.has_next(*b"[]", read.len()).unwrap() {
                read.push(serde_json::from_slice(&scanner.value().unwrap().unwrap()).unwrap());
            }
            prop_assert_eq!(read, items);
        }
    }
}
