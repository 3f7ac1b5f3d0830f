#![cfg(test)]

#[cfg(unix)]
mod files;
