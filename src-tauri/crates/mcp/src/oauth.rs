//! Signing in to a remote server. rmcp does discovery, registration, PKCE and refresh; here the browser's return is
//! awaited on loopback, and the tokens go to the caller's store.

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use rmcp::transport::auth::{
    AuthError, AuthorizationManager, AuthorizationRequest, CredentialStore, OAuthState, StoredCredentials,
};
use secrecy::ExposeSecret;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::timeout;
use url::Url;

use crate::McpError;
use crate::connection::{address, explain};
use crate::definition::OAUTH_SLOT;
use crate::mask::printable;
use crate::paste::is_private_or_encrypted;
use crate::secrets::Secrets;
use crate::server::Server;

const BROWSER_TIMEOUT: Duration = Duration::from_secs(600);
const MAX_REQUEST_BYTES: u64 = 64_000;

/// A sign-in that waits for the browser. Dropping it gives up.
pub struct SignIn {
    url: Url,
    redirect: Url,
    listener: TcpListener,
    flow: OAuthState,
    server: Arc<Server>,
}

impl SignIn {
    pub(crate) async fn begin(server: Arc<Server>) -> Result<Self, McpError> {
        let failed = |error: &(dyn std::error::Error + 'static)| McpError::SignIn(explain(error, &server.secrets.mask));
        let manager = manager(&address(&server.secrets).await?, &server.secrets).await.map_err(|it| failed(&it))?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(|it| failed(&it))?;
        let local = listener.local_addr().map_err(|it| failed(&it))?;
        let redirect = Url::parse(&format!("http://{local}/callback")).map_err(|it| failed(&it))?;
        let mut flow = OAuthState::Unauthorized(manager);
        let request = AuthorizationRequest::new(redirect.as_str()).with_client_name("Reins");
        flow.start_authorization(request).await.map_err(|it| failed(&it))?;
        let url = flow.get_authorization_url().await.map_err(|it| failed(&it))?;
        // The server chose this, and the system will open it.
        let url = Url::parse(&url).ok().filter(is_private_or_encrypted);
        let url =
            url.ok_or_else(|| McpError::SignIn("the server's sign-in page is not an https address".to_owned()))?;
        Ok(Self { url, redirect, listener, flow, server })
    }

    /// For the caller to open in the user's browser.
    pub fn url(&self) -> &Url {
        &self.url
    }

    /// Waits up to ten minutes for the browser to come back, then saves the tokens.
    pub async fn finish(mut self) -> Result<(), McpError> {
        let returned = timeout(BROWSER_TIMEOUT, self.browser_returns()).await;
        let (browser, callback) =
            returned.map_err(|_| McpError::SignIn("it was not finished in time".to_owned()))??;
        let mask = &self.server.secrets.mask;
        let signed_in = match parameter(&callback, "error") {
            Some(error) => Err(format!("the site answered {:?}", printable(&error, 100))),
            None => self.flow.handle_callback_url(callback.as_str()).await.map_err(|error| explain(&error, mask)),
        };
        let page = match signed_in {
            Ok(()) => "You are signed in. You can close this tab and go back to Reins.",
            Err(_) => "Signing in failed. Reins shows why.",
        };
        answer(browser, "200 OK", page).await;
        signed_in.map_err(McpError::SignIn)?;
        self.server.stop();
        Ok(())
    }

    /// Browsers open connections that they never use, and ask for icons. Only the right `state` ends the wait.
    async fn browser_returns(&mut self) -> Result<(TcpStream, Url), McpError> {
        let mut reading = JoinSet::new();
        loop {
            tokio::select! {
                accepted = self.listener.accept() => {
                    let (stream, _) = accepted.map_err(|error| McpError::SignIn(error.to_string()))?;
                    reading.spawn(read_request(stream, self.redirect.clone()));
                }
                Some(read) = reading.join_next() => {
                    let Ok(Some((stream, url))) = read else { continue };
                    if parameter(&url, "state") == parameter(&self.url, "state") {
                        return Ok((stream, url));
                    }
                    answer(stream, "404 Not Found", "Reins is not waiting for this.").await;
                }
            }
        }
    }
}

fn parameter(url: &Url, name: &str) -> Option<String> {
    url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
}

async fn read_request(mut stream: TcpStream, base: Url) -> Option<(TcpStream, Url)> {
    let mut lines = BufReader::new((&mut stream).take(MAX_REQUEST_BYTES)).lines();
    let url = base.join(lines.next_line().await.ok()??.split(' ').nth(1)?).ok()?;
    // Closing with headers unread would reset the connection before the page shows.
    while !lines.next_line().await.ok()??.is_empty() {}
    Some((stream, url))
}

async fn answer(mut stream: TcpStream, status: &str, text: &str) {
    let head = "content-type: text/plain; charset=utf-8\r\ncache-control: no-store\r\nconnection: close";
    let page = format!("HTTP/1.1 {status}\r\n{head}\r\ncontent-length: {}\r\n\r\n{text}", text.len());
    let _ = stream.write_all(page.as_bytes()).await;
}

async fn manager(url: &Url, secrets: &Secrets) -> Result<AuthorizationManager, AuthError> {
    let mut manager = AuthorizationManager::new(url.as_str()).await?;
    manager.set_credential_store(Tokens(secrets.clone()));
    Ok(manager)
}

/// `None` if the user has not signed in to this server.
pub(crate) async fn resume(url: &Url, secrets: &Secrets) -> Result<Option<AuthorizationManager>, McpError> {
    if secrets.get(OAUTH_SLOT).await?.is_none() {
        return Ok(None);
    }
    let failed = |error: AuthError| McpError::Start(explain(&error, &secrets.mask));
    let mut manager = manager(url, secrets).await.map_err(failed)?;
    Ok(manager.initialize_from_store().await.map_err(failed)?.then_some(manager))
}

/// Read afresh each time, because the window and the terminal may each refresh them.
struct Tokens(Secrets);

#[async_trait::async_trait]
impl CredentialStore for Tokens {
    async fn load(&self) -> Result<Option<StoredCredentials>, AuthError> {
        let Some(saved) = self.0.get(OAUTH_SLOT).await.map_err(store_error)? else { return Ok(None) };
        // Damaged tokens are as good as none: the user signs in again.
        let saved: Value = serde_json::from_str(saved.expose_secret()).unwrap_or_default();
        if let Some(token) = saved["token_response"]["access_token"].as_str() {
            self.0.mask.learn("token", token);
        }
        Ok(serde_json::from_value(saved).ok())
    }

    async fn save(&self, credentials: StoredCredentials) -> Result<(), AuthError> {
        let text = serde_json::to_string(&credentials).map_err(store_error)?;
        self.0.set(OAUTH_SLOT, Some(text)).await.map_err(store_error)
    }

    async fn clear(&self) -> Result<(), AuthError> {
        self.0.set(OAUTH_SLOT, None).await.map_err(store_error)
    }
}

fn store_error(error: impl ToString) -> AuthError {
    AuthError::CredentialStoreError(error.to_string())
}
