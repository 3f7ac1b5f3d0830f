//! Every back end, driven through `Models` against servers on loopback.

#![allow(clippy::unwrap_used, reason = "shared test code fails the test that calls it")]

mod catalog;
mod claude;
mod conformance;
mod failures;
mod fixtures;
mod listing;
mod network;
mod oddities;
mod parameters;
mod replay;
mod tokens;
