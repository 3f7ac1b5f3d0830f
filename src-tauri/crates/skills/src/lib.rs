//! Finds Agent Skills, and prepares and sends their HTTP operations. A skill grants nothing: whether a request may
//! be sent is the caller's business.

mod catalog;
mod files;
mod front_matter;
mod operations;
mod skill;

pub use catalog::{Broken, Skills};
pub use files::FileError;
pub use operations::{
    ArgumentError, Credential, CredentialForm, Method, Operation, Outcome, PrefixError, Reach, Request, Response,
    UrlPrefix,
};
pub use skill::{Need, Skill};
