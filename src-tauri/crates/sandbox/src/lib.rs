//! Confined access to the user's machine. Nothing here knows about models or conversations.

pub mod address;
pub mod files;
pub mod process;
