use reins_mail::test_servers::{Dovecot, Seed};
use reins_mail::{Account, Change, Inbox, MailError, Query, Verdict};
use tokio::io::AsyncWriteExt;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use super::references;

async fn refusal(account: &Account) -> MailError {
    Inbox::open(account, &CancellationToken::new()).await.err().unwrap()
}

/// `SSL_CERT_FILE` is read on Linux only, and from the environment, so the trusting client is a child process.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn both_kinds_of_tls_work_and_check_the_certificate() {
    use std::env;
    use std::process::Command;

    use reins_mail::Encryption;
    use reins_mail::test_servers::Setup;

    use super::open;

    let kinds = [Encryption::StartTls, Encryption::FromTheStart];
    if let Ok(ports) = env::var("REINS_TEST_IMAP_PORTS") {
        for (encryption, port) in kinds.into_iter().zip(serde_json::from_str::<[u16; 2]>(&ports).unwrap()) {
            let (user, password) = (Dovecot::USER.into(), Dovecot::PASSWORD.into());
            let account = Account { host: "localhost".into(), port, encryption, user, password };
            assert_eq!(references(&mut open(&account).await, "INBOX").await.len(), 1);
            assert!(matches!(refusal(&Account { host: "127.0.0.1".into(), ..account }).await, MailError::Tls(_)));
        }
        return;
    }
    let server = Dovecot::with(Setup { tls: true, ..Setup::default() });
    server.seed("INBOX", Seed::new("bob@work.test", "Hi", ""));
    for kind in kinds {
        assert!(
            matches!(refusal(&server.tls_account(kind)).await, MailError::Tls(cause) if cause.contains("certificate"))
        );
    }
    let ports = serde_json::to_string(&kinds.map(|kind| server.tls_account(kind).port)).unwrap();
    let mut client = Command::new(env::current_exe().unwrap());
    client.args(["--exact", "inbox::connection::both_kinds_of_tls_work_and_check_the_certificate"]);
    let output = client.env("REINS_TEST_IMAP_PORTS", ports).env("SSL_CERT_FILE", server.ca_file()).output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(said.contains("1 passed"), "{said}");
}

#[tokio::test]
async fn a_password_goes_unencrypted_only_to_loopback_and_a_stop_changes_nothing() {
    let server = Dovecot::start();
    server.seed("INBOX", Seed::new("bob@work.test", "Hi", ""));
    // This reaches the same server, by a name that is not known to be loopback.
    let error = refusal(&Account { host: "127.1".into(), ..server.account() }).await;
    assert!(matches!(&error, MailError::Tls(cause) if cause.contains("offers no STARTTLS")), "{error}");
    let error = refusal(&Account { password: "wröng\"\r\n".into(), ..server.account() }).await;
    assert!(matches!(error, MailError::SignIn(_)), "{error}");

    let (cancel, account) = (CancellationToken::new(), server.account());
    let mut inbox = Inbox::open(&account, &cancel).await.unwrap();
    let all = references(&mut inbox, "INBOX").await;
    cancel.cancel();
    assert_eq!(inbox.search(&Query::default()).await, Err(MailError::Interrupted));
    let report = tokio::spawn(async move { inbox.change(&all, Change::Archive).await }).await.unwrap();
    assert!(matches!(report.verdict, Verdict::Failed { .. }) && report.record.is_empty());
    assert_eq!(server.subjects("INBOX"), ["Hi"]);
}

#[tokio::test]
async fn a_server_that_is_silent_or_no_imap_server_is_given_up() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let account = Account::new("127.0.0.1".into(), listener.local_addr().unwrap().port(), "ann".into(), "x".into());
    let smtp = async { listener.accept().await.unwrap().0.write_all(b"220 mail ready\r\n").await.unwrap() };
    assert!(tokio::join!(refusal(&account), smtp).0.to_string().contains("not IMAP"));
    tokio::time::pause();
    assert_eq!(refusal(&account).await, MailError::Timeout);
}
