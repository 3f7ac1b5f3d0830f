//! Parses a stranger's message. mail-parser follows attached mails without limit, and a deep chain of them would
//! overflow the stack, so here an attached mail stays a file.

use std::borrow::Cow;

use mail_parser::decoders::base64::base64_decode;
use mail_parser::decoders::quoted_printable::quoted_printable_decode;
use mail_parser::{Encoding, Message, MessageParser, MessagePart, MimeHeaders, PartType};

/// The media subtypes that make mail-parser descend.
const NESTING: [&[u8; 6]; 3] = [b"rfc822", b"global", b"digest"];

pub(super) fn headers(raw: &[u8]) -> Message<'_> {
    or_empty(MessageParser::default().parse_headers(raw))
}

/// Finds the parts in a copy without those words, and reads each part that held one from the original.
pub(super) fn parse(raw: &[u8]) -> Message<'_> {
    let mut masked = Cow::Borrowed(raw);
    for (index, word) in raw.array_windows::<6>().enumerate() {
        if matches!(word[0] | 0x20, b'r' | b'g' | b'd') && NESTING.iter().any(|known| word.eq_ignore_ascii_case(*known))
        {
            masked.to_mut()[index + 2] = b'x';
        }
    }
    let Cow::Owned(masked) = masked else { return or_empty(MessageParser::default().parse(raw)) };
    let mut message: Message = or_empty(MessageParser::default().parse(&masked)).into_owned();
    for part in &mut message.parts {
        let end = if part.is_multipart() { part.offset_body } else { part.offset_end };
        let span = part.offset_header as usize..end as usize;
        let Some(original) = raw.get(span.clone()).filter(|original| Some(*original) != masked.get(span)) else {
            continue;
        };
        part.headers = headers(original).parts.swap_remove(0).headers;
        if part.content_type().is_some_and(|kind| matches!(kind.ctype(), "message" | "multipart")) {
            if !part.is_multipart() {
                part.body = PartType::Binary(decoded(part, raw).unwrap_or_default().into());
            }
        } else if let Some(mut alone) = MessageParser::default().parse(original).filter(|one| !one.parts.is_empty()) {
            part.body = alone.parts.swap_remove(0).body;
        }
    }
    message
}

/// mail-parser reads text without a character set as UTF-8, which would spoil a file saved in any other.
pub(super) fn file_bytes(part: &MessagePart, raw: &[u8]) -> Vec<u8> {
    let is_guessed = part.is_text() && part.content_type().is_none_or(|kind| !kind.has_attribute("charset"));
    is_guessed.then(|| decoded(part, raw)).flatten().unwrap_or_else(|| part.contents().to_vec())
}

fn decoded(part: &MessagePart, raw: &[u8]) -> Option<Vec<u8>> {
    let encoded = raw.get(part.offset_body as usize..part.offset_end as usize)?;
    match part.encoding {
        Encoding::None => Some(encoded.to_vec()),
        Encoding::Base64 => base64_decode(encoded),
        Encoding::QuotedPrintable => quoted_printable_decode(encoded),
    }
}

/// A message's accessors need it to have a part.
fn or_empty(parsed: Option<Message<'_>>) -> Message<'_> {
    let parsed = parsed.filter(|message| !message.parts.is_empty());
    parsed.unwrap_or_else(|| Message { parts: vec![MessagePart::default()], ..Message::default() })
}
