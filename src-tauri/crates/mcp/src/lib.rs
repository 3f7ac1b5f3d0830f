//! Runs and calls MCP servers.
