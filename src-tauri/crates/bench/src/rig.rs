//! The program under test, in a temporary home, against a scripted model.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use reins_models::Backend;
use reins_testkit::{ModelServer, Seen, Step, TempHome};
use serde_json::Value;

use crate::meter::{self, Cost};

pub struct Rig<'a> {
    reins: &'a Path,
    pub home: TempHome,
    pub model: ModelServer,
    pub env: Vec<(&'static str, String)>,
}

impl<'a> Rig<'a> {
    /// Steps pushed on `model` go before the responder's.
    pub fn new(reins: &'a Path, responder: impl Fn(&Seen) -> Step + Send + Sync + 'static) -> Self {
        let model = ModelServer::responding(Backend::OpenaiCompatible, responder);
        Self { reins, home: TempHome::new(), model, env: vec![("PATH", std::env::var("PATH").unwrap_or_default())] }
    }

    pub fn answering(reins: &'a Path) -> Self {
        Self::new(reins, |_| Step::text("Paris."))
    }

    /// Returns the cost and the standard output of a program that must end with this code.
    pub fn measure(&self, program: impl AsRef<OsStr>, arguments: &[&str], code: i32) -> Result<(Cost, String)> {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg(meter::ARGUMENT).arg(program).args(arguments).stdin(Stdio::null());
        let output = command.env_clear().envs(self.home.env(&self.model)).envs(self.env.clone()).output()?;
        let errors = String::from_utf8(output.stderr)?;
        ensure!(output.status.code() == Some(code), "{arguments:?} ended with {}:\n{errors}", output.status);
        let cost = serde_json::from_str(errors.lines().next_back().context("no cost")?)?;
        Ok((cost, String::from_utf8(output.stdout)?))
    }

    pub fn cost(&self, arguments: &[&str]) -> Result<Cost> {
        Ok(self.measure(self.reins, arguments, 0)?.0)
    }

    /// The cost, and the last line of the JSON.
    pub fn json(&self, arguments: &[&str], code: i32) -> Result<(Cost, Value)> {
        let (cost, output) = self.measure(self.reins, &[arguments, &["--json"]].concat(), code)?;
        Ok((cost, serde_json::from_str(output.lines().next_back().context("no output")?)?))
    }
}

/// The id of the one action that a turn waits on.
pub fn only_pending(result: &Value) -> Result<&str> {
    ensure!(result["pending"].as_array().map(Vec::len) == Some(1), "expected one approval: {result}");
    result["pending"][0]["id"].as_str().context("no id")
}
