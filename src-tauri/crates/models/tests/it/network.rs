//! System proxies and certificates, with every server on loopback. Only Linux takes both from the environment.
#![cfg(target_os = "linux")]

use std::sync::Arc;

use reins_models::{Backend, Endpoint, ErrorKind, ModelError};
use reins_testkit::{ModelServer, Step, TempHome};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::crypto::aws_lc_rs;

use crate::fixtures::{is_rerun, request, rerun_with, send};

async fn ask_at(address: &str) -> Result<String, ModelError> {
    let endpoint = Endpoint { backend: Backend::OpenaiCompatible, address: address.into(), key: None };
    Ok(send(&endpoint, &request("m")).await?.text)
}

fn saying(text: &'static str) -> ModelServer {
    ModelServer::responding(Backend::OpenaiCompatible, move |_| Step::text(text))
}

/// A proxy that answers CONNECT by playing `models.invalid` itself. Returns its URL and its certificate.
async fn inspecting_proxy(server: &ModelServer) -> (String, String) {
    let identity = rcgen::generate_simple_self_signed(["models.invalid".to_owned()]).unwrap();
    let config = ServerConfig::builder_with_provider(Arc::new(aws_lc_rs::default_provider()));
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config = config.with_single_cert(vec![identity.cert.der().clone()], identity.signing_key.into()).unwrap();
    let (tls, listener) = (TlsAcceptor::from(Arc::new(config)), TcpListener::bind("127.0.0.1:0").await.unwrap());
    let url = format!("http://{}", listener.local_addr().unwrap());
    let target = server.base_url().replace("http://", "").replace("/v1", "");
    tokio::spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            let (mut socket, mut head) = (BufReader::new(socket), String::new());
            while socket.read_line(&mut head).await.unwrap() > "\r\n".len() {}
            socket.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await.unwrap();
            if let Ok(mut client) = tls.accept(socket).await {
                let _ =
                    tokio::io::copy_bidirectional(&mut client, &mut TcpStream::connect(&target).await.unwrap()).await;
            }
        }
    });
    (url, identity.cert.pem())
}

#[tokio::test]
async fn plain_http_uses_the_proxy_except_on_loopback_and_needs_no_certificates() {
    if !is_rerun() {
        let (proxy, home) = (saying("proxied"), TempHome::new());
        home.write("none.pem", "");
        let none = home.workspace().join("none.pem");
        return rerun_with(&[("HTTP_PROXY", &proxy.base_url()), ("SSL_CERT_FILE", none.to_str().unwrap())]);
    }
    let direct = saying("direct");
    assert_eq!(ask_at("http://models.invalid/v1").await.unwrap(), "proxied");
    assert_eq!(ask_at(&direct.base_url()).await.unwrap(), "direct");
    // Shows that loading certificates would have failed above.
    let error = ask_at(&direct.base_url().replace("http", "https")).await.unwrap_err();
    assert!(error.message.contains("No CA certificates"), "{error}");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn https_goes_through_the_proxy_and_trusts_only_system_certificates() {
    if !is_rerun() {
        let (server, home) = (saying("secure"), TempHome::new());
        let (proxy, certificate) = inspecting_proxy(&server).await;
        home.write("roots.pem", certificate);
        let roots = home.workspace().join("roots.pem");
        rerun_with(&[("HTTPS_PROXY", &proxy), ("SSL_CERT_FILE", roots.to_str().unwrap())]);
        return assert_eq!(server.requests().len(), 1);
    }
    let error = ask_at("https://other.invalid/v1").await.unwrap_err();
    assert!(error.kind == ErrorKind::Unreachable && error.message.contains("add its certificate"), "{error}");
    assert_eq!(ask_at("https://models.invalid/v1").await.unwrap(), "secure");
}
