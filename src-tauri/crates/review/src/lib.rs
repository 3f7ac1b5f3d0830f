//! Holds a reply against what really happened.
