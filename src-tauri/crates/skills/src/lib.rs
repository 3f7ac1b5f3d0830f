//! Finds Agent Skills and prepares their HTTP operations.
