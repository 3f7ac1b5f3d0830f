//! Every back end, driven through `Models` against servers on loopback.

#![allow(clippy::unwrap_used, reason = "shared test code fails the test that calls it")]

mod conformance;
mod fixtures;
