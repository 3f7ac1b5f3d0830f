#![cfg(unix)]

mod changes;
mod connection;
mod reading;
mod replying;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use reins_mail::test_servers::Dovecot;
use reins_mail::{Account, Inbox, MessageRef, Query};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio_util::sync::CancellationToken;

async fn open(account: &Account) -> Inbox {
    Inbox::open(account, &CancellationToken::new()).await.unwrap()
}

/// Oldest first.
async fn references(inbox: &mut Inbox, folder: &str) -> Vec<MessageRef> {
    let found = inbox.search(&Query { folder: Some(folder.into()), ..Query::default() }).await.unwrap();
    found.messages.into_iter().rev().map(|message| message.reference).collect()
}

#[derive(Clone, Copy, Debug)]
enum Fault {
    /// The command never arrives.
    DropBefore,
    /// The command takes effect, and its verdict never arrives.
    DropAfter,
    Refuse,
}

/// One connection to `server`, which goes wrong at the first command that holds `word`.
async fn faulty(server: &Dovecot, word: &'static str, fault: Fault) -> Account {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (port, account) = (server.port(), Account { port: listener.local_addr().unwrap().port(), ..server.account() });
    tokio::spawn(async move {
        let (from_client, mut to_client) = listener.accept().await.unwrap().0.into_split();
        let (mut from_server, mut to_server) = TcpStream::connect(("127.0.0.1", port)).await.unwrap().into_split();
        to_server.as_ref().set_nodelay(true).unwrap();
        to_client.as_ref().set_nodelay(true).unwrap();
        let is_muted = Arc::new(AtomicBool::new(false));
        let commands = async {
            let mut lines = BufReader::new(from_client).lines();
            while let Ok(Some(mut line)) = lines.next_line().await {
                match line.contains(word).then_some(fault) {
                    Some(Fault::DropBefore) => return,
                    Some(Fault::DropAfter) => is_muted.store(true, Ordering::Relaxed),
                    Some(Fault::Refuse) => line = line.replace(word, "UNHEARD-OF"),
                    None => {}
                }
                to_server.write_all(format!("{line}\r\n").as_bytes()).await.unwrap();
            }
        };
        let answers = async {
            let (mut buffer, mut withheld) = ([0; 8192], String::new());
            while let Ok(count @ 1..) = from_server.read(&mut buffer).await {
                if !is_muted.load(Ordering::Relaxed) || buffer[0] == b'+' {
                    to_client.write_all(&buffer[..count]).await.unwrap();
                    continue;
                }
                withheld += &String::from_utf8_lossy(&buffer[..count]);
                if withheld.lines().any(|line| line.starts_with('r')) {
                    return;
                }
            }
        };
        tokio::select! { () = commands => {}, () = answers => {} }
    });
    account
}
