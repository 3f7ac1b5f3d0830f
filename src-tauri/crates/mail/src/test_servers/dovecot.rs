//! Dovecot 2.3, so that an IMAP server written by others judges what we do. Mail is seeded and inspected in its
//! Maildir, which leaves our own client out of both.

use std::fs::{self, File};
use std::net::{Ipv4Addr, TcpListener};
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};
use tempfile::TempDir;

use super::Received;
use crate::compose::compose;
use crate::{Account, Attachment, Encryption, Letter, Mail, Thread};

/// Dovecot refuses to handle mail as root.
const NOBODY: u32 = 65534;
const MAILDIR_FLAGS: [(char, &str); 5] =
    [('D', "Draft"), ('F', "Flagged"), ('R', "Answered"), ('S', "Seen"), ('T', "Deleted")];
/// Ends Dovecot when the test's end of the pipe closes, however the test ends. It kills its own process group,
/// because an orderly stop takes a second.
const SUPERVISOR: &str = r#"exec 3<&0; dovecot -F -c "$0" & pid=$!; (read -r _ <&3; kill -KILL -$$) & wait $pid"#;

#[derive(Clone, Copy, Debug)]
pub struct Setup {
    /// Offers STARTTLS, and TLS on a second port. A client trusts it through `SSL_CERT_FILE`.
    pub tls: bool,
    /// Replaces what Dovecot announces, such as `IMAP4rev1 UIDPLUS`.
    pub capabilities: Option<&'static str>,
    /// Names as IMAP spells them, each with its special use or `""`.
    pub folders: &'static [(&'static str, &'static str)],
}

impl Default for Setup {
    fn default() -> Self {
        let folders = &[("Sent", "\\Sent"), ("Drafts", "\\Drafts"), ("Archive", "\\Archive")];
        Self { tls: false, capabilities: None, folders }
    }
}

/// A message to put in a folder.
#[derive(Clone, Debug, Default)]
pub struct Seed {
    pub mail: Mail,
    pub attachments: Vec<Attachment>,
    /// Whole lines, such as `Reply-To: x@y.test`.
    pub headers: Vec<String>,
    /// Of `Seen`, `Flagged`, `Answered`, `Draft` and `Deleted`.
    pub flags: Vec<&'static str>,
    /// By default, a minute after the last seed's default, from the start of 2026.
    pub arrived: Option<Timestamp>,
    /// Replaces `mail` and `attachments`.
    pub raw: Option<Vec<u8>>,
}

impl Seed {
    /// To [`Dovecot::USER`].
    pub fn new(from: &str, subject: &str, body: &str) -> Self {
        let mail = Mail {
            from: from.into(),
            to: vec![Dovecot::USER.into()],
            subject: subject.into(),
            body: body.into(),
            ..Mail::default()
        };
        Self { mail, ..Self::default() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stored {
    /// Without an envelope.
    pub message: Received,
    /// As in [`Seed::flags`], in the order of their Maildir letters.
    pub flags: Vec<&'static str>,
}

pub struct Dovecot {
    process: Child,
    root: TempDir,
    ports: [u16; 2],
    seeded: AtomicUsize,
}

impl Dovecot {
    pub const USER: &str = "ann@home.test";
    pub const PASSWORD: &str = "correct-horse";

    pub fn start() -> Self {
        Self::with(Setup::default())
    }

    pub fn with(setup: Setup) -> Self {
        // Another test can take a free port before Dovecot does.
        let mut log = String::new();
        for _ in 0..5 {
            match Self::launch(setup) {
                Ok(server) => return server,
                Err(said) => log = said,
            }
        }
        panic!("Dovecot 2.3 (Debian's dovecot-imapd) does not start: {log}")
    }

    fn launch(setup: Setup) -> Result<Self, String> {
        // Not TMPDIR, which may be closed to `nobody` or too long for a socket's path.
        let root = TempDir::with_prefix_in("reins-imap", "/tmp").unwrap();
        let is_root = root.path().metadata().unwrap().uid() == 0;
        let command = |program: &str| {
            let mut command = Command::new(program);
            if is_root {
                command.uid(NOBODY).gid(NOBODY);
            }
            command
                .env_clear()
                .env("PATH", "/usr/sbin:/usr/bin:/bin:/usr/local/sbin:/opt/homebrew/sbin")
                .current_dir(root.path());
            command
        };
        if is_root {
            chown(root.path(), Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let id = |which: &str| {
            String::from_utf8(command("id").arg(which).output().unwrap().stdout).unwrap().trim().to_owned()
        };
        let ports = [(); 2]
            .map(|()| TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap())
            .map(|free| free.local_addr().unwrap().port());
        if setup.tls {
            let made = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
            write(&root.path().join("cert.pem"), made.cert.pem().as_bytes());
            write(&root.path().join("key.pem"), made.signing_key.serialize_pem().as_bytes());
        }
        let file = root.path().join("dovecot.conf");
        write(&file, configuration(root.path(), setup, ports, &id("-un"), &id("-gn")).as_bytes());
        let errors = File::create(root.path().join("errors")).unwrap();
        let process = command("sh")
            .args(["-c", SUPERVISOR])
            .arg(file)
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(errors)
            .spawn()
            .unwrap();
        let mut server = Self { process, root, ports, seeded: AtomicUsize::new(0) };
        setup.folders.iter().map(|(name, _)| *name).chain(["INBOX"]).for_each(|name| drop(server.create(name)));
        let started = Instant::now();
        // It is written once the ports are open.
        while !server.root.path().join("run/master.pid").exists() {
            if server.process.try_wait().unwrap().is_some() || started.elapsed() > Duration::from_secs(30) {
                return Err(fs::read_to_string(server.root.path().join("errors")).unwrap());
            }
            thread::sleep(Duration::from_millis(5));
        }
        Ok(server)
    }

    /// On `127.0.0.1`.
    pub fn port(&self) -> u16 {
        self.ports[0]
    }

    pub fn account(&self) -> Account {
        Account::new("127.0.0.1".into(), self.port(), Self::USER.into(), Self::PASSWORD.into())
    }

    /// Needs [`Setup::tls`].
    pub fn tls_account(&self, encryption: Encryption) -> Account {
        let port = self.ports[usize::from(encryption == Encryption::FromTheStart)];
        Account { host: "localhost".into(), port, encryption, ..self.account() }
    }

    pub fn ca_file(&self) -> PathBuf {
        self.root.path().join("cert.pem")
    }

    /// Creates the folder if need be. The nth seed's Message-ID is `seed-n@` and its sender's domain, from 1.
    pub fn seed(&self, folder: &str, seed: Seed) {
        let number = self.seeded.fetch_add(1, Ordering::Relaxed) + 1;
        let first: Timestamp = "2026-01-01T12:00:00Z".parse().unwrap();
        let date = seed.arrived.unwrap_or(first + SignedDuration::from_mins(number as i64));
        let id = format!("seed-{number}");
        let letter =
            Letter { mail: &seed.mail, thread: &Thread::default(), attachments: &seed.attachments, id: &id, date };
        let message = seed.raw.clone().unwrap_or_else(|| compose(&letter.checked().unwrap(), &id, &[]).unwrap());
        let headers: String = seed.headers.iter().flat_map(|line| [line, "\r\n"]).collect();
        let flags: String =
            MAILDIR_FLAGS.iter().filter(|(_, name)| seed.flags.contains(name)).map(|(letter, _)| letter).collect();
        let (maildir, name) = (self.create(folder), format!("{}.seed:2,{flags}", 1_000_000_000 + number));
        let unfinished = maildir.join("tmp").join(&name);
        write(&unfinished, &[headers.as_bytes(), &message].concat());
        File::open(&unfinished).unwrap().set_modified(date.try_into().unwrap()).unwrap();
        fs::rename(unfinished, maildir.join("cur").join(name)).unwrap();
    }

    /// Oldest first. A folder that does not exist has none.
    pub fn messages(&self, folder: &str) -> Vec<Stored> {
        let files = ["cur", "new"].into_iter().flat_map(|part| fs::read_dir(self.maildir(folder).join(part))).flatten();
        let mut messages: Vec<_> = files
            .map(|file| {
                let file = file.unwrap();
                let name = file.file_name().into_string().unwrap();
                let letters = name.split_once(":2,").unwrap_or_default().1;
                let flags = MAILDIR_FLAGS
                    .iter()
                    .filter(|(letter, _)| letters.contains(*letter))
                    .map(|(_, name)| *name)
                    .collect();
                let message = Received { raw: fs::read(file.path()).unwrap(), ..Received::default() };
                (file.metadata().unwrap().mtime(), Stored { message, flags })
            })
            .collect();
        messages.sort_by(|(a, one), (b, other)| {
            (a, &one.message.raw, &one.flags).cmp(&(b, &other.message.raw, &other.flags))
        });
        messages.into_iter().map(|(_, stored)| stored).collect()
    }

    /// Oldest first.
    pub fn subjects(&self, folder: &str) -> Vec<String> {
        self.messages(folder).iter().map(|stored| stored.message.subject()).collect()
    }

    fn maildir(&self, folder: &str) -> PathBuf {
        self.root.path().join(if folder == "INBOX" { "mail".to_owned() } else { format!("mail/.{folder}") })
    }

    fn create(&self, folder: &str) -> PathBuf {
        let maildir = self.maildir(folder);
        for path in
            [self.maildir("INBOX"), maildir.clone(), maildir.join("cur"), maildir.join("new"), maildir.join("tmp")]
        {
            fs::create_dir_all(&path).unwrap();
            hand_over(&path);
        }
        maildir
    }
}

impl Drop for Dovecot {
    fn drop(&mut self) {
        // Closes the supervisor's input first.
        let _ = self.process.wait();
    }
}

fn write(path: &Path, bytes: &[u8]) {
    fs::write(path, bytes).unwrap();
    hand_over(path);
}

/// To whoever owns the folder that it is in.
fn hand_over(path: &Path) {
    let parent = path.parent().unwrap().metadata().unwrap();
    chown(path, Some(parent.uid()), Some(parent.gid())).unwrap();
}

fn configuration(root: &Path, setup: Setup, [port, tls_port]: [u16; 2], user: &str, group: &str) -> String {
    let (root, password) = (root.display(), Dovecot::PASSWORD);
    let (tls, tls_port) = match setup.tls {
        true => (format!("yes\nssl_cert = <{root}/cert.pem\nssl_key = <{root}/key.pem"), tls_port),
        false => ("no".to_owned(), 0),
    };
    let capabilities = setup.capabilities.unwrap_or_default();
    let special = setup.folders.iter().filter(|(_, role)| !role.is_empty());
    let folders: String =
        special.map(|(name, role)| format!("mailbox \"{name}\" {{\nspecial_use = {role}\n}}\n")).collect();
    format!(
        "base_dir = {root}/run
        state_dir = {root}/state
        log_path = {root}/log
        protocols = imap
        listen = 127.0.0.1
        ssl = {tls}
        disable_plaintext_auth = no
        auth_failure_delay = 0
        default_internal_user = {user}
        default_internal_group = {group}
        default_login_user = {user}
        first_valid_uid = 1
        mail_location = maildir:{root}/mail
        mail_fsync = never
        mail_save_crlf = yes
        mail_max_userip_connections = 0
        imap_capability = {capabilities}
        passdb {{\n driver = static\n args = password={password} nodelay=y\n }}
        userdb {{\n driver = static\n args = uid={user} gid={group} home={root}\n }}
        namespace inbox {{\n inbox = yes\n {folders} }}
        service anvil {{\n chroot =\n unix_listener anvil-auth-penalty {{\n mode = 0\n }}\n }}
        service imap-login {{
            chroot =
            inet_listener imap {{\n port = {port}\n }}
            inet_listener imaps {{\n port = {tls_port}\n }}
        }}\n"
    )
}
