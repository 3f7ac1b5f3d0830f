//! The router's promises, on seeded synthetic users.

#![cfg(test)]

mod choosing;
mod learning;
mod state;
mod world;
