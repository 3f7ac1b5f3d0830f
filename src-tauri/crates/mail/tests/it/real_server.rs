//! `SSL_CERT_FILE` is read on Linux only, and from the environment, so the trusting client is a child process.
#![cfg(target_os = "linux")]

use std::env;
use std::process::Command;

use reins_mail::test_servers::RealSmtp;
use reins_mail::{Attachment, Delivery, MailError, probe};

use crate::{assert_not_sent, file, mail, send, smtp};

const TEST: &str = "real_server::aiosmtpd_receives_the_message_whole_and_once";

fn files() -> Vec<Attachment> {
    vec![file("Übersicht 1.bin", (0..=255).cycle().take(200_000).collect::<Vec<u8>>()), file("a.txt", "a\nb\r\n.\n")]
}

async fn trusting_client(account: &str) {
    let (port, user, password): (u16, String, String) = serde_json::from_str(account).unwrap();
    let (right, wrong) = (smtp("localhost", port, &user, &password), smtp("localhost", port, &user, "wrong"));
    assert_eq!(probe(&right).await, Ok(()));
    assert!(matches!(probe(&wrong).await, Err(MailError::SignIn(_))));
    assert_not_sent(&send(&wrong, &mail(), &[]).await, "did not accept the sign-in: 535");
    assert_eq!(send(&right, &mail(), &files()).await, Delivery::Accepted { receipt: "250 queued as 1".into() });

    let mut international = mail();
    international.to = vec!["jörg@bücher.test".into()];
    assert_eq!(send(&right, &international, &[]).await, Delivery::Accepted { receipt: "250 queued as 2".into() });
}

#[tokio::test]
async fn aiosmtpd_receives_the_message_whole_and_once() {
    if let Ok(account) = env::var("REINS_TEST_SMTP_ACCOUNT") {
        return trusting_client(&account).await;
    }
    let server = RealSmtp::start();
    let untrusted = send(&smtp("127.0.0.1", server.port(), server.user(), server.password()), &mail(), &[]).await;
    assert_not_sent(&untrusted, "no secure connection to the mail server could be made: invalid peer certificate");

    let account = serde_json::to_string(&(server.port(), server.user(), server.password())).unwrap();
    let mut client = Command::new(env::current_exe().unwrap());
    client.args(["--exact", TEST]).env("REINS_TEST_SMTP_ACCOUNT", account).env("SSL_CERT_FILE", server.ca_file());
    let output = client.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));

    let [message, international] = &server.messages()[..] else { panic!("{} messages", server.messages().len()) };
    assert_eq!(message.from, "ann@home.test");
    assert_eq!(message.to, ["bob@work.test", "Cy@work.test", "hidden@work.test"]);
    assert_eq!((message.subject(), message.body()), (mail().subject, mail().body));
    assert!(message.attachments() == files());
    let raw = str::from_utf8(&message.raw).unwrap();
    let head = raw.split("\r\n\r\n").next().unwrap();
    assert!(head.contains("Message-ID: <id-1@home.test>\r\n") && head.contains(" <Cy@work.test>\r\n"), "{head}");
    assert!(!raw.contains("hidden") && !raw.contains("Bcc"));
    assert_eq!((international.to[0].as_str(), international.body()), ("jörg@bücher.test", mail().body));
}
