//! Small judgements that several crates must make alike.

use std::error::Error;
use std::net::IpAddr;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

const SAMPLE_BYTES: usize = 64 << 10;

/// From the bytes around the first that is not ASCII. Decoding lets a byte-order mark overrule it.
pub fn guess_charset(bytes: &[u8]) -> &'static Encoding {
    let rest = &bytes[Encoding::ascii_valid_up_to(bytes).saturating_sub(64)..];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&rest[..rest.len().min(SAMPLE_BYTES)], rest.len() <= SAMPLE_BYTES);
    detector.guess(None, Utf8Detection::Allow)
}

/// Judged by the name alone, so that no DNS answer can switch encryption off or pass a cloud for this machine.
pub fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

/// The innermost cause is the one that names the problem.
pub fn root_cause<'a>(error: &'a (dyn Error + 'static)) -> &'a (dyn Error + 'static) {
    error.source().map_or(error, root_cause)
}
