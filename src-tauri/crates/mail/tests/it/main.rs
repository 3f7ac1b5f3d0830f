#![cfg(test)]

mod inbox;
mod message;
mod outcome;
mod real_server;
mod resend;

use reins_mail::{Attachment, Delivery, Mail, Route};
use tokio_util::sync::CancellationToken;

fn mail() -> Mail {
    Mail {
        from: "Ann <ann@home.test>".into(),
        to: vec!["bob@work.test".into()],
        cc: vec!["\"Cy, Jr.\" <Cy@work.test>".into()],
        bcc: vec!["hidden@work.test".into()],
        subject: "Grüße".into(),
        body: "First\n.\n..dots\nMAIL FROM:<x@y.test>\nLast ü \n".into(),
    }
}

fn file(name: &str, bytes: impl Into<Vec<u8>>) -> Attachment {
    Attachment { name: name.into(), bytes: bytes.into() }
}

fn smtp(host: &str, port: u16, user: &str, password: &str) -> Route {
    Route::Smtp { host: host.into(), port, user: Some(user.into()), password: Some(password.into()) }
}

fn local(port: u16) -> Route {
    smtp("127.0.0.1", port, "ann", "secret")
}

async fn send(route: &Route, mail: &Mail, attachments: &[Attachment]) -> Delivery {
    reins_mail::send(route, mail, attachments, "id-1", &CancellationToken::new()).await
}

fn verdict(delivery: &Delivery) -> &'static str {
    match delivery {
        Delivery::Accepted { .. } => "accepted",
        Delivery::NotSent { .. } => "not sent",
        Delivery::Unknown { .. } => "unknown",
    }
}

#[track_caller]
fn assert_not_sent(delivery: &Delivery, words: &str) {
    assert!(matches!(delivery, Delivery::NotSent { reason } if reason.contains(words)), "{delivery:?}");
}
