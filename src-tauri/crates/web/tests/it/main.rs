#![cfg(test)]

mod fetch;
mod limits;
mod pages;
mod search;

use reins_web::test_servers::Site;
use reins_web::{Page, Web, WebError};

async fn fetch(site: &Site, path: &str) -> Result<Page, WebError> {
    Web::new().fetch(&site.url(path).parse().unwrap(), &[site.host_port()]).await
}

async fn served(content_type: &str, bytes: impl AsRef<[u8]>) -> Result<Page, WebError> {
    fetch(Site::start().respond("/docs/page", 200, content_type, bytes), "/docs/page").await
}

async fn html(markup: impl AsRef<[u8]>) -> Result<Page, WebError> {
    served("text/html", markup).await
}
