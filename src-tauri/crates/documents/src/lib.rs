//! Reads, writes and queries documents, in a worker process.
