use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, UdpSocket};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram, UnixListener};
use std::sync::{Mutex, mpsc};

use super::*;

/// A web server on loopback: its port, and the head of each request that reached it.
fn server() -> (u16, mpsc::Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (port, (heard, requests)) = (listener.local_addr().unwrap().port(), mpsc::channel());
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let head = BufReader::new(&client).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
            let _ = heard.send(head.collect::<Vec<_>>().join("\n"));
            let _ = client.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 6\r\nConnection: close\r\n\r\nserved");
        }
    });
    (port, requests)
}

fn perl(code: &str) -> String {
    format!("perl -MSocket -e '{code} or die $!'")
}

#[tokio::test]
async fn there_is_no_network() {
    let (port, requests) = server();
    let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
    udp.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
    assert_refused(&SANDBOXES, &[&format!("curl -sS http://127.0.0.1:{port}")], |_, _| {}).await;
    assert_eq!(requests.try_iter().count(), 1);

    for machine in ROUTES.map(Machine::new) {
        let send =
            format!("printf {:?} > /dev/udp/127.0.0.1/{}", machine.confinement, udp.local_addr().unwrap().port());
        machine.run(&machine.command(&send)).await.unwrap();
    }
    let mut first = [0; 4];
    udp.recv(&mut first).unwrap();
    assert_eq!(&first, b"None");

    for machine in SANDBOXES.map(Machine::new) {
        // Raw IP, raw packets and vsock are only opened here, and nothing is sent.
        for kind in ["AF_INET, SOCK_RAW, 1", "17, SOCK_RAW, 0", "40, SOCK_STREAM, 0"] {
            machine.output(&perl(&format!("!socket(S, {kind}) && $!{{EPERM}}"))).await;
        }
        machine.output(&perl("syscall(425, 1, 0) < 0 && $!{ENOSYS}")).await;
        machine.output(&perl("socketpair(A, B, AF_UNIX, SOCK_STREAM, 0)")).await;
    }
    Machine::new(Confinement::Landlock).output(&perl("!socket(S, AF_INET, SOCK_STREAM, 0)")).await;
}

/// A desktop bus or a display is such a socket.
#[tokio::test]
async fn unix_sockets_are_out_of_reach_even_in_the_workspace() {
    let name = format!("reins-test-{}", std::process::id());
    let _abstract = UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name).unwrap()).unwrap();
    let connect = |path: &str| perl(&format!("socket(S, AF_UNIX, SOCK_STREAM, 0) && connect(S, {path})"));
    let through_pair =
        |kind| perl(&format!("socketpair(A, B, AF_UNIX, {kind}, 0) && send(A, 1, 0, pack_sockaddr_un(q(log)))"));
    let attempts = [
        connect("pack_sockaddr_un(q(../bus))"),
        connect("pack_sockaddr_un(q(agent))"),
        connect(&format!("pack(q(S), AF_UNIX) . qq(\\0{name})")),
        through_pair("SOCK_DGRAM"),
        through_pair("SOCK_RAW"),
    ];
    let open = Mutex::new(Vec::new());
    assert_refused(&SANDBOXES, &attempts.each_ref().map(String::as_str), |machine, _| {
        let streams = ["bus", "work/agent"].map(|place| UnixListener::bind(machine.home.join(place)).unwrap());
        open.lock().unwrap().push((streams, UnixDatagram::bind(machine.work.join("log")).unwrap()));
    })
    .await;
}

async fn with_hosts(confinement: Confinement, hosts: &[&str], script: &str) -> Finished {
    let machine = Machine::new(confinement);
    let allowed_hosts = hosts.iter().map(|host| host.to_string()).collect();
    machine.run(&ShellCommand { allowed_hosts, ..machine.command(script) }).await.unwrap()
}

#[tokio::test]
async fn a_listed_host_is_reached_through_the_proxy() {
    let (port, requests) = server();
    for host in ["localhost", "127.0.0.1"] {
        let url = format!("http://{host}:{port}/a?b");
        let script = format!("curl -sS -H 'Host: other' '{url}' && curl -sS --proxytunnel '{url}'");
        let finished = with_hosts(Confinement::Bubblewrap, &[host], &script).await;
        assert_eq!((finished.output.as_str(), finished.blocked_hosts.len()), ("servedserved", 0));
        let heads: Vec<String> = requests.try_iter().collect();
        assert_eq!(heads.len(), 2);
        for head in heads {
            assert!(head.starts_with(&format!("GET /a?b HTTP/1.1\nHost: {host}:{port}\n")), "{head}");
            assert!(!head.contains("Proxy-") && !head.contains("other"), "{head}");
        }
    }
}

#[tokio::test]
async fn an_unlisted_host_is_blocked_and_reported() {
    let (port, requests) = server();
    let url = format!("http://localhost:{port}");
    let script = format!(
        "curl -sS --noproxy '' {url}; curl -sS --noproxy '' --proxytunnel {url}; curl -sS --noproxy '*' 127.0.0.1:{port}"
    );
    let finished = with_hosts(Confinement::Bubblewrap, &["127.0.0.1"], &script).await;
    assert_eq!(finished.blocked_hosts, ["localhost"]);
    assert!(finished.output.contains("localhost is not on") && finished.output.contains("403"), "{}", finished.output);

    let finished = with_hosts(Confinement::Landlock, &["localhost"], &format!("curl -sS {url}")).await;
    assert_eq!(finished.ending, Ending::Exited(7));
    assert_eq!(requests.try_iter().count(), 0);
}

#[tokio::test]
async fn the_proxy_survives_nonsense() {
    let (port, _requests) = server();
    let script = format!(
        r#"for bad in 'GET / HTTP/1.1' 'CONNECT localhost HTTP/1.1' '\0\1'; do
            exec 3<> /dev/tcp/127.0.0.1/${{http_proxy##*:}}
            env printf '%b\r\n\r\n' "$bad" >&3; head -c 12 <&3
        done; curl -sS localhost:{port}"#
    );
    let finished = with_hosts(Confinement::Bubblewrap, &["localhost"], &script).await;
    assert_eq!(finished.output, "HTTP/1.1 400".repeat(3) + "served");
}
