use std::time::Duration;

use reins_mail::{Delivery, Letter, MAX_ATTACHMENT_BYTES, MailError, Route, Thread, probe, send_letter};
use reins_web::test_servers::Site;
use serde_json::{Value, json};
use tokio::io::AsyncReadExt;
use tokio::net::{TcpListener, TcpSocket};
use tokio_util::sync::CancellationToken;

use crate::{assert_not_sent, file, mail, send, verdict};

fn resend(address: String) -> Route {
    Route::Resend { key: "re_key".into(), address: Some(address) }
}

fn answering(path: &str, status: u16, body: &Value) -> Site {
    let (site, body) = (Site::start(), body.to_string());
    site.raw(path, format!("HTTP/1.1 {status} \r\nretry-after: 0\r\ncontent-length: {}\r\n\r\n{body}", body.len()));
    site
}

#[tokio::test]
async fn the_request_holds_the_mail_and_its_idempotency_key() {
    let site = answering("/emails", 200, &json!({"id": "49a3"}));
    let delivery = send(&resend(site.url("")), &mail(), &[file("a.txt", "hi")]).await;
    assert_eq!(delivery, Delivery::Accepted { receipt: "Resend id 49a3".into() });

    let [request] = &site.requests()[..] else { panic!("{:?}", site.requests()) };
    assert!(request.contains("authorization: Bearer re_key\r\n") && request.contains("idempotency-key: id-1\r\n"));
    let (body, mail) = (request.split_once("\r\n\r\n").unwrap().1, mail());
    let expected = json!({
        "from": mail.from, "to": mail.to, "cc": mail.cc, "bcc": mail.bcc, "subject": mail.subject, "text": mail.body,
        "attachments": [{"filename": "a.txt", "content": "aGk="}],
    });
    assert_eq!(serde_json::from_str::<Value>(body).unwrap(), expected);
}

#[tokio::test]
async fn a_reply_carries_its_thread() {
    let site = answering("/emails", 200, &json!({"id": "49a3"}));
    let thread = Thread { in_reply_to: Some("b@x".into()), references: vec!["a@x".into(), "b@x".into()] };
    let letter = Letter { mail: &mail(), thread: &thread, attachments: &[], id: "id-1", date: Default::default() };
    assert_eq!(verdict(&send_letter(&resend(site.url("")), letter, &CancellationToken::new()).await), "accepted");
    let body: Value = serde_json::from_str(site.requests()[0].split_once("\r\n\r\n").unwrap().1).unwrap();
    assert_eq!(body["headers"], json!({"In-Reply-To": "<b@x>", "References": "<a@x> <b@x>"}));
}

#[tokio::test]
async fn only_a_clear_refusal_is_not_sent_and_only_a_request_to_wait_is_repeated() {
    for (status, name, expected, requests) in [
        (401, "missing_api_key", "not sent", 1),
        (403, "validation_error", "not sent", 1),
        (409, "invalid_idempotent_request", "not sent", 1),
        (429, "daily_quota_exceeded", "not sent", 1),
        (429, "rate_limit_exceeded", "not sent", 3),
        (409, "concurrent_idempotent_requests", "unknown", 3),
        (500, "internal_server_error", "unknown", 1),
        (200, "no id", "unknown", 1),
    ] {
        let site = answering("/emails", status, &json!({"name": name, "message": "As scripted"}));
        let delivery = send(&resend(site.url("")), &mail(), &[]).await;
        assert_eq!((verdict(&delivery), site.requests().len()), (expected, requests), "{name}");
        assert!(format!("{delivery:?}").contains("As scripted"));
        assert!(site.requests().iter().all(|request| *request == site.requests()[0]));
    }
}

#[tokio::test]
async fn a_stop_while_waiting_for_the_answer_is_unknown() {
    let (site, cancel) = (Site::start(), CancellationToken::new());
    let (route, mail) = (resend(site.raw("/emails", "").url("")), mail());
    let stop = async {
        while site.requests().is_empty() {
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
        cancel.cancel();
    };
    assert_eq!(verdict(&tokio::join!(reins_mail::send(&route, &mail, &[], "id-1", &cancel), stop).0), "unknown");
}

#[tokio::test]
async fn a_request_stopped_half_way_is_never_completed() {
    let (listener, cancel) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), CancellationToken::new());
    let (route, token) = (resend(format!("http://{}", listener.local_addr().unwrap())), cancel.clone());
    let files = [file("large.bin", vec![0; MAX_ATTACHMENT_BYTES as usize])];
    let sending = tokio::spawn(async move { reins_mail::send(&route, &mail(), &files, "id-1", &token).await });
    let mut connection = listener.accept().await.unwrap().0;
    connection.read_u8().await.unwrap();
    cancel.cancel();
    assert_not_sent(&sending.await.unwrap(), "stopped");

    let mut rest = Vec::new();
    let _ = connection.read_to_end(&mut rest).await;
    assert!(!rest.ends_with(b"]}"));
}

#[tokio::test]
async fn a_failed_connection_is_not_sent() {
    // Bound but not listening, so the port is ours and refuses.
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let route = resend(format!("http://{}", socket.local_addr().unwrap()));
    assert_not_sent(&send(&route, &mail(), &[]).await, "the connection to the mail server failed");
}

#[tokio::test]
async fn a_probe_accepts_a_key_that_may_only_send() {
    let restricted = answering("/domains", 401, &json!({"name": "restricted_api_key"}));
    assert_eq!(probe(&resend(restricted.url(""))).await, Ok(()));
    let wrong = answering("/domains", 403, &json!({"name": "invalid_api_key"}));
    assert!(matches!(probe(&resend(wrong.url(""))).await, Err(MailError::SignIn(_))));
}
