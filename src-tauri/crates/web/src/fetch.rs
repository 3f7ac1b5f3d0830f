//! Follows a URL to its page. Redirects are followed here, so that each is judged like the first address.

use reqwest::header::{ACCEPT, CONTENT_TYPE, LOCATION};
use reqwest::{Response, StatusCode};
use url::Url;

use crate::page::{self, Format, Page, bare};
use crate::{Wall, Web, WebError, address, http};

const TIMEOUT_SECONDS: u64 = 30;
const MAX_REDIRECTS: usize = 10;
const ACCEPTED: &str = "text/markdown, text/html;q=0.9, application/xhtml+xml;q=0.9, */*;q=0.5";

type MayVisit<'a> = &'a (dyn Fn(&Url) -> bool + Sync);

impl Web {
    /// `private_hosts` lists each `host:port` that may be reached although it is private.
    pub async fn fetch(&self, url: &Url, private_hosts: &[String]) -> Result<Page, WebError> {
        self.fetch_within(url, private_hosts, &|_| true).await
    }

    /// As [`Self::fetch`], but a redirect is only followed to where `may_visit` allows.
    pub async fn fetch_within(
        &self,
        url: &Url,
        private_hosts: &[String],
        may_visit: MayVisit<'_>,
    ) -> Result<Page, WebError> {
        http::within(TIMEOUT_SECONDS, async { read(self.follow(url, private_hosts, may_visit).await?).await }).await
    }

    async fn follow(&self, url: &Url, private_hosts: &[String], may_visit: MayVisit<'_>) -> Result<Response, WebError> {
        let mut url = bare(url.clone());
        for _ in 0..=MAX_REDIRECTS {
            let client = self.clients.get(&url, address::reach(&url, private_hosts)?)?;
            let response = http::send(client.get(url.clone()).header(ACCEPT, ACCEPTED), &url).await?;
            if !response.status().is_redirection() {
                return Ok(response);
            }
            let next = http::header(response.headers(), LOCATION).and_then(|location| url.join(location).ok());
            url = bare(next.ok_or(WebError::Redirect("to no valid address"))?);
            if !may_visit(&url) {
                return Err(WebError::RedirectedAway(crate::error::one_line(url.as_str(), 2000)));
            }
        }
        Err(WebError::Redirect("too many times"))
    }
}

async fn read(response: Response) -> Result<Page, WebError> {
    let (url, status) = (response.url().clone(), response.status());
    if http::header(response.headers(), "cf-mitigated") == Some("challenge") {
        return Err(WebError::Unreadable(Wall::BotCheck));
    }
    let failed = http::status_error(&url, status);
    let may_be_a_wall =
        matches!(status, StatusCode::FORBIDDEN | StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE);
    if !status.is_success() && !may_be_a_wall {
        return Err(failed);
    }
    let page = match Format::of(http::header(response.headers(), CONTENT_TYPE)) {
        Ok(format) => {
            http::read(response, move |bytes, is_abandoned| page::read(url, &format, bytes, is_abandoned)).await
        }
        Err(error) => Err(error),
    };
    if status.is_success() || matches!(page, Err(WebError::Unreadable(Wall::BotCheck))) { page } else { Err(failed) }
}
