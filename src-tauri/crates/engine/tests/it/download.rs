use std::fs;
use std::path::PathBuf;

use reins_engine::Engine;
use reins_engine::test_hub::{Faults, Hub};
use reins_models::{ErrorKind, ModelError};
use tempfile::TempDir;

use crate::{engine_in, test_model};

const BYTES: u64 = 300_000;

struct Site {
    hub: Hub,
    folder: TempDir,
}

impl Site {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("small.gguf");
        fs::write(&file, content()).unwrap();
        Self { hub: Hub::serve(file), folder }
    }

    fn engine(&self, env: &[(&str, &str)]) -> Engine {
        engine_in(self.folder.path(), &[&[("HF_ENDPOINT", &self.hub.endpoint()[..])], env].concat())
    }

    async fn download(&self, faults: Faults) -> Result<(), ModelError> {
        self.hub.set_faults(faults);
        self.engine(&[]).download(&self.hub.model(), &mut |_, _| {}).await
    }

    fn saved(&self, ending: &str) -> PathBuf {
        self.folder.path().join("models").join(self.hub.model() + ending)
    }

    fn range_starts(&self) -> Vec<u64> {
        let visits = self.hub.visits().into_iter().filter(|visit| visit.to_storage);
        visits.map(|visit| visit.range_start.unwrap_or(0)).collect()
    }

    /// Leaves the first 1000 bytes behind.
    async fn break_off(&self) {
        let error = self
            .download(Faults { cut_after: Some(1000), ignore_ranges: true, ..Faults::default() })
            .await
            .unwrap_err();
        assert!(error.retryable && error.message.contains("broke off"), "{error:?}");
        assert_eq!(self.engine(&[]).is_ready(&self.hub.model()), Ok(false));
    }

    fn assert_complete(&self) {
        assert!(fs::read(self.saved("")).unwrap() == content());
    }
}

fn content() -> Vec<u8> {
    (0..BYTES).map(|index| (index % 251) as u8).collect()
}

#[tokio::test]
async fn a_model_is_sized_downloaded_offered_and_loaded() {
    let file = test_model().with_file_name("hybrid.gguf");
    let (hub, folder, bytes) = (Hub::serve(&file), tempfile::tempdir().unwrap(), file.metadata().unwrap().len());
    let engine = engine_in(folder.path(), &[("HF_ENDPOINT", &hub.endpoint()), ("HF_TOKEN", "hf_mine")]);
    let model = hub.model();
    assert_eq!(engine.describe(&model).await.unwrap_err().kind, ErrorKind::UnknownModel);
    assert_eq!(engine.download_size(&model).await, Ok(bytes));
    assert!(!folder.path().join("models").exists(), "nothing is fetched before consent");

    let mut progress = Vec::new();
    engine.download(&model, &mut |held, total| progress.push((held, total))).await.unwrap();
    assert!(progress.is_sorted());
    assert_eq!((progress[0], progress[progress.len() - 1]), ((0, bytes), (bytes, bytes)));
    for visit in hub.visits() {
        assert_eq!(visit.authorization.as_deref(), (!visit.to_storage).then_some("Bearer hf_mine"));
    }
    let offer = engine.offers().pop().unwrap();
    assert_eq!((&offer.model, &offer.label[..], offer.downloaded), (&model, "hybrid", true));
    assert_eq!(engine.describe(&model).await.unwrap().context_tokens, 1024);
}

#[tokio::test]
async fn it_resumes_within_a_download_and_across_downloads() {
    let site = Site::new();
    site.break_off().await;
    site.download(Faults { cut_after: Some(200_000), ..Faults::default() }).await.unwrap();
    assert_eq!(site.range_starts()[2..], [1000, 201_000]);
    site.assert_complete();
}

#[tokio::test]
async fn it_starts_again_if_the_server_has_no_ranges() {
    let site = Site::new();
    site.break_off().await;
    site.download(Faults { ignore_ranges: true, ..Faults::default() }).await.unwrap();
    site.assert_complete();
}

#[tokio::test]
async fn another_version_is_not_continued_and_a_wrong_checksum_is_not_kept() {
    let site = Site::new();
    site.break_off().await;
    let error = site.download(Faults { announce_sha256: Some("0".repeat(64)), ..Faults::default() }).await.unwrap_err();
    assert!(error.message.contains("wrong checksum"), "{error:?}");
    assert_eq!(site.range_starts()[2..], [0]);
    assert!(!site.saved("").exists() && !site.saved(".part").exists());
}

#[tokio::test]
async fn two_downloads_at_once_fetch_the_file_once() {
    let site = Site::new();
    assert_eq!(tokio::join!(site.download(Faults::default()), site.download(Faults::default())), (Ok(()), Ok(())));
    assert_eq!(site.range_starts(), [0]);
    site.assert_complete();
}

#[tokio::test]
async fn a_cancelled_download_lets_go_of_the_file() {
    let (site, started) = (Site::new(), tokio::sync::Notify::new());
    let (engine, model) = (site.engine(&[]), site.hub.model());
    let mut on_progress = |_, _| started.notify_one();
    tokio::select! {
        biased;
        () = started.notified() => {}
        finished = engine.download(&model, &mut on_progress) => panic!("{finished:?}"),
    }
    site.download(Faults::default()).await.unwrap();
    site.assert_complete();
}

#[tokio::test]
async fn refusals_name_their_cause() {
    let site = Site::new();
    let none = Faults::default;
    let cases = [
        (Faults { announce_bytes: Some(1 << 60), ..none() }, ErrorKind::Rejected, "disk space"),
        (Faults { announce_sha256: Some("weak".into()), ..none() }, ErrorKind::Rejected, "could not be verified"),
        (Faults { announce_bytes: Some(10), ..none() }, ErrorKind::Rejected, "more of"),
        (Faults { status: Some(401), ..none() }, ErrorKind::Auth, "HF_TOKEN"),
        (Faults { status: Some(404), ..none() }, ErrorKind::UnknownModel, "Check the names"),
    ];
    for (faults, kind, words) in cases {
        let error = site.download(faults).await.unwrap_err();
        assert!(error.kind == kind && error.message.contains(words), "{error:?}");
    }
    let visits = site.hub.visits().len();
    let offline = site.engine(&[("HF_HUB_OFFLINE", "1")]).download_size(&site.hub.model()).await.unwrap_err();
    assert!(offline.message.contains("HF_HUB_OFFLINE"));
    assert_eq!(site.hub.visits().len(), visits);
}

#[test]
fn a_bad_name_is_an_error() {
    let engine = Site::new().engine(&[]);
    for name in [
        "",
        "gpt-4",
        "a/b",
        "a/b/c.bin",
        "a/b/../../../c.gguf",
        "a//c.gguf",
        "a/b/c?.gguf",
        "/no/such/file.gguf",
        "c.gguf",
    ] {
        assert_eq!(engine.is_ready(name).unwrap_err().kind, ErrorKind::UnknownModel, "{name}");
    }
}

#[tokio::test]
async fn the_cache_and_token_of_hugging_face_tools_are_used() {
    let site = Site::new();
    let home = site.folder.path().join("hf");
    for (file, text) in
        [("hub/models--a--b/refs/main", "1f"), ("hub/models--a--b/snapshots/1f/c.gguf", ""), ("token", "hf_saved\n")]
    {
        fs::create_dir_all(home.join(file).parent().unwrap()).unwrap();
        fs::write(home.join(file), text).unwrap();
    }
    let engine = site.engine(&[("HF_HOME", home.to_str().unwrap())]);
    assert_eq!(engine.is_ready("a/b/c.gguf"), Ok(true));
    assert_eq!(engine.download_size("a/b/c.gguf").await, Ok(0));
    assert_eq!(engine.download_size("a/b/d.gguf").await, Ok(BYTES));
    assert_eq!(site.hub.visits()[0].authorization.as_deref(), Some("Bearer hf_saved"));
}

#[tokio::test]
async fn a_split_model_is_fetched_and_offered_whole() {
    let site = Site::new();
    let (engine, model) = (site.engine(&[]), "a/b/Q4/big-00001-of-00003.gguf");
    assert_eq!(engine.download_size(model).await, Ok(3 * BYTES));
    let listed = engine.offers().len();
    engine.download(model, &mut |_, _| {}).await.unwrap();
    assert_eq!(engine.offers()[listed..].iter().map(|offer| &offer.model).collect::<Vec<_>>(), [model]);
    fs::remove_file(site.folder.path().join("models/a/b/Q4/big-00003-of-00003.gguf")).unwrap();
    assert_eq!(engine.is_ready(model), Ok(false));
}

#[tokio::test]
async fn the_first_listed_model_to_be_downloaded_stays_the_default() {
    let site = Site::new();
    let engine = site.engine(&[]);
    let (recommended, others): (Vec<_>, Vec<_>) = engine.offers().into_iter().partition(|offer| offer.recommended);
    assert_eq!((recommended.len(), &recommended[0].model), (1, &engine.default_model()));
    engine.download(&others[0].model, &mut |_, _| {}).await.unwrap();
    let file = fs::File::options().write(true).open(site.folder.path().join("models").join(&others[0].model));
    file.unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    engine.download(&recommended[0].model, &mut |_, _| {}).await.unwrap();
    assert_eq!(engine.default_model(), others[0].model);
}
