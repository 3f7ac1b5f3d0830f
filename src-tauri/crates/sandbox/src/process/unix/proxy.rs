//! The command's only way to the network: an HTTP proxy in the app. The worker opens the listening socket, inside
//! the network namespace if there is one, and passes it out, so no relay or socket file is needed.

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::net::{Ipv4Addr, SocketAddr};
use std::os::fd::AsFd;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage, SendFlags,
    recvmsg, sendmsg,
};
use tokio::io::{AsyncReadExt, AsyncWriteExt, Interest, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream, UnixStream, lookup_host};
use url::{Host, Position, Url};

use super::allowlist::{Allowlist, parse_host};

/// Each takes two of the app's file descriptors. More wait their turn.
const MAX_CONNECTIONS: usize = 64;
const MAX_HEAD_BYTES: usize = 32 << 10;
const MAX_BLOCKED_HOSTS: usize = 20;
/// Long enough for any working address, and leaves time to try the next when IPv6 is broken.
const CONNECT_WAIT: Duration = Duration::from_secs(5);

/// In the worker. Returns the proxy's port.
pub(super) fn send_listener(lifeline: impl AsFd) -> io::Result<u16> {
    let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let passed = [listener.as_fd()];
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(&passed));
    sendmsg(lifeline, &[IoSlice::new(&[0])], &mut control, SendFlags::empty())?;
    Ok(listener.local_addr()?.port())
}

pub(super) async fn receive_listener(lifeline: &UnixStream) -> io::Result<TcpListener> {
    let receive = || {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        recvmsg(lifeline, &mut [IoSliceMut::new(&mut [0])], &mut control, RecvFlags::empty())?;
        Ok(control.drain().find_map(|message| match message {
            RecvAncillaryMessage::ScmRights(mut passed) => passed.next(),
            _ => None,
        }))
    };
    let socket = lifeline.async_io(Interest::READABLE, receive).await?.ok_or(io::ErrorKind::UnexpectedEof)?;
    fcntl_setfd(&socket, FdFlags::CLOEXEC)?;
    let listener = std::net::TcpListener::from(socket);
    listener.set_nonblocking(true)?;
    TcpListener::from_std(listener)
}

/// Spawns nothing, so dropping this closes every connection at once.
pub(super) async fn serve(listener: TcpListener, allowlist: &Allowlist, blocked_hosts: &mut Vec<String>) {
    let mut connections = FuturesUnordered::new();
    loop {
        tokio::select! {
            accepted = listener.accept(), if connections.len() < MAX_CONNECTIONS => match accepted {
                Ok((client, _)) => connections.push(answer(client, allowlist)),
                // Out of descriptors, most likely.
                Err(_) => tokio::time::sleep(Duration::from_millis(10)).await,
            },
            Some(blocked) = connections.next() => {
                if let Some(host) = blocked && !blocked_hosts.contains(&host) && blocked_hosts.len() < MAX_BLOCKED_HOSTS {
                    blocked_hosts.push(host);
                }
            }
        }
    }
}

struct Request {
    host: Host,
    port: u16,
    is_tunnel: bool,
    /// What the server gets before the two are joined.
    opening: Vec<u8>,
}

enum Refusal {
    Malformed,
    Blocked(Host, &'static str),
    Unreachable(io::Error),
}

/// Returns the host if it was blocked.
async fn answer(mut client: TcpStream, allowlist: &Allowlist) -> Option<String> {
    let (status, reason, blocked) = match forward(&mut client, allowlist).await.err()? {
        Refusal::Malformed => ("400 Bad Request", "expected CONNECT or a full http:// address".to_owned(), None),
        Refusal::Blocked(host, why) => ("403 Forbidden", format!("{host} {why}"), Some(host.to_string())),
        Refusal::Unreachable(error) => ("502 Bad Gateway", error.to_string(), None),
    };
    let body = format!("Reins proxy: {reason}\n");
    let response = format!("HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{body}", body.len());
    let _ = client.write_all(response.as_bytes()).await;
    blocked
}

async fn forward(client: &mut TcpStream, allowlist: &Allowlist) -> Result<(), Refusal> {
    let request = read_request(client).await.ok_or(Refusal::Malformed)?;
    let mut server = connect(request.host, request.port, allowlist).await?;
    server.write_all(&request.opening).await.map_err(Refusal::Unreachable)?;
    if request.is_tunnel {
        client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await.map_err(Refusal::Unreachable)?;
    }
    let _ = (client.set_nodelay(true), server.set_nodelay(true));
    // From here on a failure is the connection breaking, which both ends see for themselves.
    let _ = copy_bidirectional(client, &mut server).await;
    Ok(())
}

/// A name is judged before it is looked up, since a DNS query carries data too. Only checked addresses are dialled.
async fn connect(host: Host, port: u16, allowlist: &Allowlist) -> Result<TcpStream, Refusal> {
    if !allowlist.allows_host(&host) {
        return Err(Refusal::Blocked(host, "is not on the shell's network allowlist"));
    }
    let addresses: Vec<SocketAddr> =
        lookup_host(format!("{host}:{port}")).await.map_err(Refusal::Unreachable)?.collect();
    let mut refusal = Refusal::Blocked(host, "leads to a private address that is not on the shell's network allowlist");
    for address in addresses {
        if allowlist.allows_address(address.ip()) {
            match tokio::time::timeout(CONNECT_WAIT, TcpStream::connect(address)).await {
                Ok(Ok(server)) => return Ok(server),
                Ok(Err(error)) => refusal = Refusal::Unreachable(error),
                Err(elapsed) => refusal = Refusal::Unreachable(elapsed.into()),
            }
        }
    }
    Err(refusal)
}

async fn read_request(client: &mut TcpStream) -> Option<Request> {
    let mut received = Vec::with_capacity(4096);
    while received.len() < MAX_HEAD_BYTES && client.read_buf(&mut received).await.ok()? > 0 {
        let mut headers = [httparse::EMPTY_HEADER; 128];
        let mut head = httparse::Request::new(&mut headers);
        if let httparse::Status::Complete(length) = head.parse(&received).ok()? {
            let mut request = interpret(&head)?;
            request.opening.extend(&received[length..]);
            return Some(request);
        }
    }
    None
}

fn interpret(head: &httparse::Request) -> Option<Request> {
    let (method, target) = head.method.zip(head.path)?;
    if method == "CONNECT" {
        let (host, port) = target.rsplit_once(':')?;
        return Some(Request {
            host: parse_host(host)?,
            port: port.parse().ok()?,
            is_tunnel: true,
            opening: Vec::new(),
        });
    }
    let url = Url::parse(target).ok().filter(|url| url.scheme() == "http")?;
    let path = &url[Position::BeforePath..Position::AfterQuery];
    let authority = &url[Position::BeforeHost..Position::AfterPort];
    // One request a connection, because the client's next may be for another host.
    let mut opening =
        format!("{method} {path} HTTP/1.{}\r\nHost: {authority}\r\nConnection: close\r\n", head.version?).into_bytes();
    for header in head.headers.iter() {
        let name = header.name.to_ascii_lowercase();
        if !matches!(name.as_str(), "host" | "connection" | "keep-alive") && !name.starts_with("proxy-") {
            opening.extend([header.name.as_bytes(), b": ", header.value, b"\r\n"].concat());
        }
    }
    opening.extend(b"\r\n");
    Some(Request { host: parse_host(url.host_str()?)?, port: url.port_or_known_default()?, is_tunnel: false, opening })
}
