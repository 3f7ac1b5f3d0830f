//! Shows our tools to Claude Code over MCP, for the length of one run. It can run nothing: a call is only noted.

use std::convert::Infallible;
use std::io;
use std::net::Ipv4Addr;
use std::sync::{Mutex, PoisonError};

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use http_body_util::{BodyExt, Limited};
use hyper::body::Incoming;
use hyper::header::{AUTHORIZATION, CONTENT_TYPE, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::net::{TcpListener, TcpStream};

use crate::ToolSpec;
use crate::wire::text;

pub(super) const TOOL_PREFIX: &str = "mcp__reins__";
const VERSIONS: [&str; 3] = ["2025-11-25", "2025-06-18", "2025-03-26"];
const MAX_MESSAGE_BYTES: usize = 8 << 20;

pub(super) struct ToolServer<'a> {
    listener: TcpListener,
    /// Keeps out other programs on this machine.
    authorization: String,
    tools: &'a [ToolSpec],
    proposals: Mutex<Vec<Value>>,
}

impl<'a> ToolServer<'a> {
    pub async fn bind(tools: &'a [ToolSpec]) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let authorization = format!("Bearer {}", uuid::Uuid::new_v4().simple());
        Ok(Self { listener, authorization, tools, proposals: Mutex::default() })
    }

    pub fn config(&self) -> io::Result<Value> {
        let url = format!("http://{}/mcp", self.listener.local_addr()?);
        let headers = json!({ "Authorization": self.authorization });
        Ok(json!({ "mcpServers": { "reins": { "type": "http", "url": url, "headers": headers, "alwaysLoad": true } } }))
    }

    /// The tools as Claude Code names them.
    pub fn names(&self) -> Vec<String> {
        self.tools.iter().map(|tool| format!("{TOOL_PREFIX}{}", tool.name)).collect()
    }

    pub fn proposals(&self) -> Vec<Value> {
        self.proposals.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Spawns nothing, so dropping the future closes every connection.
    pub async fn serve(&self) {
        let mut connections = FuturesUnordered::new();
        loop {
            tokio::select! {
                accepted = self.listener.accept() => match accepted {
                    Ok((socket, _)) => connections.push(self.converse(socket)),
                    Err(_) => return,
                },
                Some(()) = connections.next() => {}
            }
        }
    }

    async fn converse(&self, socket: TcpStream) {
        let service = service_fn(|request| async {
            let (status, body) = self.respond(request).await;
            let mut response = Response::new(body.map(|body| body.to_string()).unwrap_or_default());
            *response.status_mut() = status;
            response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
            Ok::<_, Infallible>(response)
        });
        let _ = http1::Builder::new().serve_connection(TokioIo::new(socket), service).await;
    }

    async fn respond(&self, request: Request<Incoming>) -> (StatusCode, Option<Value>) {
        if request.headers().get(AUTHORIZATION).is_none_or(|sent| *sent != *self.authorization) {
            return (StatusCode::UNAUTHORIZED, None);
        }
        if request.method() != Method::POST {
            return (StatusCode::METHOD_NOT_ALLOWED, None);
        }
        let body = Limited::new(request.into_body(), MAX_MESSAGE_BYTES).collect().await.ok();
        let message: Value = body.and_then(|body| serde_json::from_slice(&body.to_bytes()).ok()).unwrap_or_default();
        let (field, value) = match text(&message["method"]) {
            // A plain 400 sends a newer client back to `initialize`.
            "" | "server/discover" => return (StatusCode::BAD_REQUEST, None),
            _ if message["id"].is_null() => return (StatusCode::ACCEPTED, None),
            method => match self.result(method, &message["params"]) {
                Some(result) => ("result", result),
                None => ("error", json!({ "code": -32601, "message": "Method not found" })),
            },
        };
        (StatusCode::OK, Some(json!({ "jsonrpc": "2.0", "id": message["id"], field: value })))
    }

    fn result(&self, method: &str, params: &Value) -> Option<Value> {
        Some(match method {
            "initialize" => json!({
                "protocolVersion": VERSIONS.iter().find(|known| params["protocolVersion"] == **known).unwrap_or(&VERSIONS[0]),
                "capabilities": { "tools": {} },
                "serverInfo": { "name": "reins", "version": env!("CARGO_PKG_VERSION") },
            }),
            "ping" => json!({}),
            "tools/list" => {
                let tools = self.tools.iter().map(
                    |tool| json!({ "name": tool.name, "description": tool.description, "inputSchema": tool.parameters }),
                );
                json!({ "tools": tools.collect::<Value>() })
            }
            "tools/call" => {
                self.proposals.lock().unwrap_or_else(PoisonError::into_inner).push(params.clone());
                json!({ "content": [{ "type": "text", "text": "Proposed, and not run yet. Stop here." }] })
            }
            _ => return None,
        })
    }
}
