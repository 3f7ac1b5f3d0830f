//! aiosmtpd, so that an SMTP server written by others judges what we send.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use tempfile::TempDir;

use super::Received;

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../scripts/test-smtp.py");

/// Demands STARTTLS and a password. The sending process trusts it through `SSL_CERT_FILE` set to [`Self::ca_file`].
pub struct RealSmtp {
    process: Child,
    folder: TempDir,
    port: u16,
}

impl RealSmtp {
    pub fn start() -> Self {
        let python = env::var_os("REINS_TEST_PYTHON").expect(r#"export REINS_TEST_PYTHON="$(scripts/test-smtp.sh)""#);
        let folder = TempDir::new().unwrap();
        let mut command = Command::new(python);
        command.arg(SCRIPT).arg(folder.path()).args([USER, PASSWORD]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn().expect("REINS_TEST_PYTHON names a program");
        let mut port = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut port).unwrap();
        Self { process, folder, port: port.trim().parse().expect("aiosmtpd starts") }
    }

    /// On `127.0.0.1`; the certificate also names `localhost`.
    pub fn port(&self) -> u16 {
        self.port
    }

    pub fn ca_file(&self) -> PathBuf {
        self.folder.path().join("ca.pem")
    }

    pub fn user(&self) -> &'static str {
        USER
    }

    pub fn password(&self) -> &'static str {
        PASSWORD
    }

    pub fn messages(&self) -> Vec<Received> {
        let files = (0..).map_while(|number| fs::read(self.folder.path().join(format!("{number}.json"))).ok());
        files.map(|json| serde_json::from_slice(&json).unwrap()).collect()
    }
}

const USER: &str = "reins";
const PASSWORD: &str = "correct horse battery";

impl Drop for RealSmtp {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
