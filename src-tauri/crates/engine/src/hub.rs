//! Requests to Hugging Face, or to a mirror of it, configured by the `HF_*` variables that its own tools read.

use std::error::Error;
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use reins_models::{ErrorKind, ModelError};
use reqwest::{Client, Method, Response, StatusCode, header};
use secrecy::{ExposeSecret, SecretString};
use url::Url;

use crate::{Variables, rejected, variable};

const MAX_REDIRECTS: usize = 10;

#[derive(Debug, Clone, PartialEq)]
pub struct HubFile {
    pub repository: String,
    pub path: String,
}

impl HubFile {
    /// Reads `owner/repository/file.gguf`. What passes is safe both in a URL and as a relative path.
    pub fn parse(model: &str) -> Option<Self> {
        let plain = |step: &&str| {
            !step.is_empty()
                && !step.starts_with('.')
                && step.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.+".contains(&byte))
        };
        let steps: Vec<&str> = model.split('/').collect();
        (steps.len() >= 3 && model.ends_with(".gguf") && steps.iter().all(plain))
            .then(|| Self { repository: steps[..2].join("/"), path: steps[2..].join("/") })
    }

    /// A large model is split into files that end like `-00001-of-00003.gguf`.
    pub fn parts(&self) -> Vec<Self> {
        let split = || {
            let (start, count) = self.path.strip_suffix(".gguf")?.rsplit_once("-of-")?;
            let (stem, index) = start.rsplit_once('-')?;
            let (index, count): (u8, u8) = (index.parse().ok()?, count.parse().ok().filter(|_| count.len() == 5)?);
            let path = |part: u8| format!("{stem}-{part:05}-of-{count:05}.gguf");
            let parts = (1..=count).map(|part| Self { repository: self.repository.clone(), path: path(part) });
            (1..=count).contains(&index).then(|| parts.collect())
        };
        split().unwrap_or_else(|| vec![self.clone()])
    }
}

impl fmt::Display for HubFile {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.repository, self.path)
    }
}

pub struct Listing {
    pub bytes: u64,
    pub sha256: String,
}

pub struct Hub {
    client: Client,
    endpoint: Url,
    token: Option<SecretString>,
}

pub fn home(env: &Variables) -> Option<PathBuf> {
    let path = |names: &[&str]| variable(env, names).map(PathBuf::from);
    let cache = || path(&["XDG_CACHE_HOME"]).or_else(|| Some(path(&["HOME", "USERPROFILE"])?.join(".cache")));
    path(&["HF_HOME"]).or_else(|| Some(cache()?.join("huggingface")))
}

fn is_on(env: &Variables, name: &str) -> bool {
    variable(env, &[name]).is_some_and(|value| ["1", "on", "yes", "true"].contains(&&*value.to_lowercase()))
}

fn token(env: &Variables) -> Option<SecretString> {
    if is_on(env, "HF_HUB_DISABLE_IMPLICIT_TOKEN") {
        return None;
    }
    let saved = || {
        let path = variable(env, &["HF_TOKEN_PATH"]).map(PathBuf::from).or_else(|| Some(home(env)?.join("token")))?;
        Some(std::fs::read_to_string(path).ok()?.trim().to_owned()).filter(|token| !token.is_empty())
    };
    variable(env, &["HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"]).map(str::to_owned).or_else(saved).map(SecretString::from)
}

impl Hub {
    pub fn new(env: &Variables) -> Result<Self, ModelError> {
        if is_on(env, "HF_HUB_OFFLINE") {
            return Err(rejected("The model is not on this computer, and HF_HUB_OFFLINE forbids downloading it."));
        }
        let address = variable(env, &["HF_ENDPOINT"]).unwrap_or("https://huggingface.co");
        let endpoint = Url::parse(&format!("{}/", address.trim_end_matches('/')))
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or_else(|| rejected("HF_ENDPOINT must be a web address, such as https://huggingface.co."))?;
        let seconds: Option<u32> = variable(env, &["HF_HUB_DOWNLOAD_TIMEOUT"]).and_then(|text| text.parse().ok());
        let patience = Duration::from_secs(seconds.unwrap_or(30).into());
        let client = Client::builder()
            .user_agent(concat!("reins/", env!("CARGO_PKG_VERSION")))
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(patience)
            .read_timeout(patience)
            .build()
            .map_err(|error| unreachable(&endpoint, error))?;
        Ok(Self { client, token: token(env), endpoint })
    }

    pub async fn listing(&self, file: &HubFile) -> Result<Listing, ModelError> {
        let response = self.request(Method::HEAD, file, 0).await?;
        let either = |names: [&str; 2]| names.into_iter().find_map(|name| text_header(&response, name));
        let bytes = either(["x-linked-size", "content-length"]).and_then(|text| text.parse().ok());
        let sha256 = either(["x-linked-etag", "etag"])
            .map(|tag| tag.trim_start_matches("W/").trim_matches('"').to_lowercase())
            .filter(|tag| hex::decode(tag).is_ok_and(|digest| digest.len() == 32));
        bytes.zip(sha256).map(|(bytes, sha256)| Listing { bytes, sha256 }).ok_or_else(|| {
            rejected(format!(
                "The server gave no size and checksum for {file}, so a download could not be verified. Check \
                 HF_ENDPOINT, or download the file yourself and give its path."
            ))
        })
    }

    /// The file from `offset` on if the status is 206, and otherwise the whole of it.
    pub async fn content(&self, file: &HubFile, offset: u64) -> Result<Response, ModelError> {
        self.request(Method::GET, file, offset).await
    }

    /// Follows redirects by hand: the checksum is on the redirect itself, and the token is for the hub alone.
    async fn request(&self, method: Method, file: &HubFile, offset: u64) -> Result<Response, ModelError> {
        let mut next = self.endpoint.join(&format!("{}/resolve/main/{}", file.repository, file.path)).ok();
        for _ in 0..MAX_REDIRECTS {
            let Some(url) = next else { break };
            let mut request =
                self.client.request(method.clone(), url.clone()).header(header::ACCEPT_ENCODING, "identity");
            if offset > 0 {
                request = request.header(header::RANGE, format!("bytes={offset}-"));
            }
            if let Some(token) = self.token.as_ref().filter(|_| url.origin() == self.endpoint.origin()) {
                request = request.bearer_auth(token.expose_secret());
            }
            let response = request.send().await.map_err(|error| unreachable(&url, error))?;
            let status = response.status();
            if !status.is_success() && !status.is_redirection() {
                return Err(refusal(status, file));
            }
            if status.is_success() || (method == Method::HEAD && response.headers().contains_key("x-linked-etag")) {
                return Ok(response);
            }
            next = text_header(&response, "location").and_then(|location| url.join(location).ok());
        }
        Err(rejected(format!("The server's redirects for {file} lead nowhere. Check HF_ENDPOINT.")))
    }
}

fn text_header<'a>(response: &'a Response, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

fn unreachable(url: &Url, error: reqwest::Error) -> ModelError {
    // A download address carries a signature.
    let error = error.without_url();
    let cause = std::iter::successors(Some(&error as &dyn Error), |error| (*error).source()).last().unwrap_or(&error);
    let host = url.host_str().unwrap_or_default();
    ModelError::new(
        ErrorKind::Unreachable,
        format!("Could not reach {host}: {cause}. Check the connection and try again."),
    )
}

fn refusal(status: StatusCode, file: &HubFile) -> ModelError {
    let (kind, advice) = match status.as_u16() {
        // The hub answers 401 for a repository that does not exist, so as not to reveal private ones.
        401 | 403 => {
            (ErrorKind::Auth, "Check the name. A gated or private model needs HF_TOKEN and its terms accepted.")
        }
        404 => (ErrorKind::UnknownModel, "Check the names of the repository and the file."),
        429 => (ErrorKind::RateLimit, "Try again in a few minutes, or set HF_TOKEN."),
        500.. => (ErrorKind::Unavailable, "Try again in a few minutes."),
        _ => (ErrorKind::Rejected, "Check HF_ENDPOINT."),
    };
    ModelError::new(kind, format!("The hub answered {status} for {file}. {advice}"))
}
