//! Everything that the page can ask for. Each command is declared once, and its TypeScript is generated from it.

use reins_assistant::view::*;
use reins_assistant::{Backend, LocalServer, Offer, Result};
use tauri::ipc::{Channel, IpcResponse};
use tauri::{State, Window, Wry};
use tauri_plugin_dialog::DialogExt;
use tauri_specta::{Builder, ErrorHandlingMode, collect_commands, collect_events};

use crate::host::{Changed, Host};

macro_rules! commands {
    ($assistant:ident; $($name:ident($($argument:ident: $type:ty),*) -> $output:ty = $body:expr;)+) => {
        $(
            #[tauri::command]
            #[specta::specta]
            async fn $name(host: State<'_, Host>, $($argument: $type),*) -> Result<$output> {
                host.run(async move |$assistant| Ok($body)).await
            }
        )+

        pub fn bridge() -> Builder<Wry> {
            Builder::new()
                .commands(collect_commands![pick_folder, $($name),+])
                .events(collect_events![Changed])
                .error_handling(ErrorHandlingMode::Throw)
                .disable_serde_phases()
        }
    };
}

commands! { assistant;
    conversations(limit: u32) -> Vec<ConversationSummary> = assistant.conversations(limit)?;
    new_conversation() -> String = assistant.open_conversation(None)?;
    view(conversation: String, earlier: Option<Id>) -> ConversationView = assistant.view(&conversation, earlier)?;
    sources(conversation: String, reply: Id) -> Vec<Source> = assistant.sources(&conversation, Some(reply))?;
    undo_exchange(conversation: String) -> UndoneExchange = assistant.undo_exchange(&conversation)?;
    export_conversation(conversation: String) -> Export = assistant.export(&conversation)?;
    erase_message(conversation: String, message: Id) -> () = assistant.erase_message(&conversation, message)?;
    delete_conversation(conversation: String) -> () = assistant.delete_conversation(&conversation)?;

    send(conversation: String, text: String, events: Channel<TurnEvent>) -> TurnResult =
        assistant.send(&conversation, &text, &relay(events)).await?;
    decide(decisions: Vec<Decision>, events: Channel<TurnEvent>) -> TurnResult =
        assistant.decide(&decisions, &relay(events)).await?;
    retry(conversation: String, events: Channel<TurnEvent>) -> TurnResult =
        assistant.retry(&conversation, &relay(events)).await?;
    cancel(conversation: String) -> bool = assistant.cancel(&conversation);
    unqueue(message: Id) -> bool = assistant.unqueue(message)?;

    action(id: String) -> Approval = assistant.action(&id)?;
    edit_action(id: String, edit: Edit) -> Approval = assistant.edit_action(&id, &edit)?;
    undo_action(id: String) -> ActionView = assistant.undo_action(&id)?;
    grants() -> Vec<GrantView> = assistant.grants()?;
    revoke_grant(grant: Id) -> () = assistant.revoke_grant(grant)?;

    status(conversation: Option<String>) -> Status = assistant.status(conversation.as_deref())?;
    settings() -> SettingsView = assistant.settings()?;
    set_setting(key: String, value: String) -> () = assistant.set_setting(&key, &value)?;
    keychain_problem() -> Option<reins_assistant::Problem> = assistant.keychain_problem();
    doctor() -> Vec<Check> = assistant.doctor().await;
    test_backend(backend: Backend) -> Check = assistant.test_backend(backend).await;

    models() -> Vec<BackendModels> = assistant.models().await?;
    pick_model(conversation: String, choice: Option<ModelChoice>) -> () =
        assistant.pick_model(&conversation, choice.as_ref())?;
    local_servers() -> Vec<LocalServer> = assistant.local_servers().await;
    builtin_models() -> Vec<Offer> = assistant.builtin_models();
    needed_download(conversation: Option<String>) -> Option<Download> =
        assistant.needed_download(conversation.as_deref()).await?;
    download(model: String, progress: Channel<DownloadProgress>) -> bool =
        assistant.download(&model, &relay(progress)).await?;
    cancel_download() -> () = assistant.cancel_download();
    refresh_catalog() -> u32 = assistant.refresh_catalog().await?;
}

/// Work goes on when nobody listens any more: its outcome is in the log.
fn relay<T: IpcResponse>(channel: Channel<T>) -> impl Fn(T) {
    move |event| drop(channel.send(event))
}

// Not the dialog plugin's own command, which would also let the page write in the chosen folder.
#[tauri::command]
#[specta::specta]
async fn pick_folder(window: Window, start: String) -> Result<Option<String>> {
    let dialog = window.dialog().file().set_parent(&window).set_title("Choose a folder").set_directory(start);
    Ok(tokio::task::spawn_blocking(|| dialog.blocking_pick_folder()).await?.map(|folder| folder.to_string()))
}

#[test]
fn the_bindings_are_current() {
    let committed = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("ui/src/core/bindings.ts");
    let folder = tempfile::tempdir().unwrap();
    let fresh = folder.path().join("bindings.ts");
    bridge().export(specta_typescript::Typescript::default(), &fresh).unwrap();
    if std::env::var_os("REINS_UPDATE_BINDINGS").is_some() {
        std::fs::copy(&fresh, &committed).unwrap();
    }
    let read = |path| std::fs::read_to_string(path).unwrap();
    assert!(
        read(committed).lines().eq(read(fresh).lines()),
        "The bindings are stale. Run: REINS_UPDATE_BINDINGS=1 cargo test -p reins-desktop --bin reins-desktop"
    );
}
