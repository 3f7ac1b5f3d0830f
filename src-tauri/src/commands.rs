//! Everything that the page can ask for. Each command is declared once, and its TypeScript is generated from it.

use reins_assistant::view::*;
use reins_assistant::{Backend, LocalServer, Offer, Problem, ProblemCode, Result};
use tauri::ipc::{Channel, IpcResponse};
use tauri::{State, Wry};
use tauri_specta::{Builder, ErrorHandlingMode, collect_commands, collect_events};

use crate::attach::{self, HandedOver};
use crate::host::{Changed, Host};
use crate::menu::Chosen;
use crate::quit::Leaving;
use crate::schedule::{Alerted, at_login};
use crate::{hotkey, memory, menu, notify, pickers, quit};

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
                .commands(collect_commands![
                    pickers::pick_folder,
                    pickers::pick_import,
                    pickers::pick_attachments,
                    attach::attach_held,
                    pickers::export_to_file,
                    hotkey::bind_hotkey,
                    menu::fill_menus,
                    menu::enable_menus,
                    notify::waiting_conversations,
                    notify::call_for_approval,
                    quit::drafts_saved,
                    launches_at_login,
                    set_launch_at_login,
                    $($name),+
                ])
                .events(collect_events![Changed, Alerted, Chosen, HandedOver, Leaving])
                .error_handling(ErrorHandlingMode::Throw)
                .disable_serde_phases()
        }
    };
}

commands! { assistant;
    conversations(archived: bool, limit: u32) -> Vec<ConversationSummary> = assistant.shelved(archived, limit)?;
    rename(conversation: String, title: String) -> () = assistant.rename(&conversation, &title)?;
    shelve(conversation: String, shelf: Shelf) -> () = assistant.shelve(&conversation, shelf)?;
    fork(conversation: String) -> String = assistant.fork(&conversation)?;
    switch_version(conversation: String, start: Id) -> () = assistant.switch_version(&conversation, start)?;
    drafts() -> Vec<Draft> = assistant.drafts()?;
    save_draft(draft: Draft) -> () = assistant.save_draft(&draft)?;
    new_conversation() -> String = assistant.open_conversation(None)?;
    new_private_conversation() -> String = assistant.open_private_conversation()?;
    view(conversation: String, earlier: Option<Id>) -> ConversationView = assistant.view(&conversation, earlier)?;
    sources(conversation: String, reply: Option<Id>) -> Vec<Source> = assistant.sources(&conversation, reply)?;
    why(conversation: String, reply: Option<Id>) -> Why = assistant.why(&conversation, reply)?;
    undo_exchange(conversation: String) -> UndoneExchange = assistant.undo_exchange(&conversation)?;
    erase_message(conversation: String, message: Id) -> () = assistant.erase_message(&conversation, message)?;
    delete_conversation(conversation: String) -> () = assistant.delete_conversation(&conversation)?;

    search(query: String, limit: u32) -> Vec<SearchHit> = assistant.search_as_typed(&query, limit)?;
    view_at(conversation: String, entry: Id) -> PageView = assistant.view_at(&conversation, entry)?;
    view_later(conversation: String, later: Id) -> PageView = assistant.view_later(&conversation, later)?;

    import_file(path: String, progress: Channel<ImportProgress>) -> ImportReport =
        assistant.import(path.as_ref(), &relay(progress)).await?;
    cancel_import() -> () = assistant.cancel_import();
    apply_settings(path: String, token: String) -> () = assistant.apply_settings(path.as_ref(), &token)?;

    send(conversation: String, text: String, events: Channel<TurnEvent>) -> TurnResult =
        assistant.send(&conversation, &text, &relay(events)).await?;
    edit_message(conversation: String, message: Id, text: String, events: Channel<TurnEvent>) -> TurnResult =
        assistant.edit_message(&conversation, message, &text, &relay(events)).await?;
    decide(decisions: Vec<Decision>, events: Channel<TurnEvent>) -> TurnResult =
        assistant.decide(&decisions, &relay(events)).await?;
    retry(conversation: String, events: Channel<TurnEvent>) -> TurnResult =
        assistant.retry(&conversation, &relay(events)).await?;
    retry_stronger(conversation: String, events: Channel<TurnEvent>) -> TurnResult =
        assistant.retry_stronger(&conversation, &relay(events)).await?;
    cancel(conversation: String) -> bool = assistant.cancel(&conversation);
    unqueue(message: Id) -> bool = assistant.unqueue(message)?;
    answer(conversation: String, option: u32, events: Channel<TurnEvent>) -> TurnResult =
        assistant.answer(&conversation, option, &relay(events)).await?;
    checkpoint(conversation: String) -> Option<Checkpoint> = assistant.checkpoint(&conversation)?;
    clear_checkpoint(conversation: String) -> bool = assistant.clear_checkpoint(&conversation)?;

    plan(conversation: String) -> Option<PlanView> = assistant.plan(&conversation)?;
    edit_plan(conversation: String, edit: PlanEdit) -> PlanView = assistant.edit_plan(&conversation, &edit)?;
    start_plan(conversation: String, goal: String, events: Channel<TurnEvent>) -> TurnResult =
        assistant.start_plan(&conversation, &goal, &relay(events)).await?;
    finalize_plan(conversation: String, events: Channel<TurnEvent>) -> TurnResult =
        assistant.finalize_plan(&conversation, &relay(events)).await?;

    attachments(conversation: String) -> Vec<AttachmentView> = assistant.attachments(&conversation)?;
    attach_pasted(conversation: String, name: String, base64: String) -> AttachmentView =
        assistant.attach(&conversation, &name, &attach::decoded(&base64)?)?;
    detach(attachment: String) -> () = assistant.detach(&attachment)?;

    servers() -> Vec<ServerView> = assistant.servers()?;
    add_servers(pasted: String) -> Vec<ServerView> = assistant.add_servers(&pasted).await?;
    test_server(name: String) -> ServerView = assistant.test_server(&name).await?;
    remove_server(name: String) -> () = assistant.remove_server(&name)?;
    sign_in(name: String, address: Channel<String>) -> ServerView = assistant.sign_in(&name, &relay(address)).await?;
    skills() -> SkillsView = assistant.skills()?;
    set_skill_credential(skill: String, prefix: String, secret: String) -> () =
        assistant.set_skill_credential(&skill, &prefix, &secret)?;
    open_skills_folder() -> () = open_folder(&assistant.skills()?.folder)?;

    activity(limit: u32) -> Vec<Activity> = assistant.activity(limit)?;
    action(id: String) -> Approval = assistant.action(&id)?;
    edit_action(id: String, edit: Edit) -> Approval = assistant.edit_action(&id, &edit)?;
    undo_action(id: String) -> ActionView = assistant.undo_action(&id)?;
    grants() -> Vec<GrantView> = assistant.grants()?;
    revoke_grant(grant: Id) -> () = assistant.revoke_grant(grant)?;

    memory() -> MemoryView = assistant.memory()?;
    add_fact(text: String) -> String = assistant.add_fact(&text)?;
    accept_fact(id: String) -> String = assistant.accept_fact(&id)?;
    edit_fact(id: String, edit: FactEdit) -> () = assistant.edit_fact(&id, &edit)?;
    forget_fact(id: String) -> () = assistant.forget_fact(&id)?;
    forget_lesson(id: String) -> () = assistant.forget_lesson(&id)?;

    reminders() -> Vec<ReminderView> = assistant.reminders()?;
    add_reminder(text: String, at: String, repeat: Repeat) -> ReminderView = assistant.add_reminder(&text, &at, repeat)?;
    edit_reminder(id: String, edit: ReminderEdit) -> ReminderView = assistant.edit_reminder(&id, &edit)?;
    snooze_reminder(id: String, minutes: u32) -> ReminderView = assistant.snooze_reminder(&id, minutes)?;
    finish_reminder(id: String) -> () = assistant.finish_reminder(&id)?;
    cancel_reminder(id: String) -> () = assistant.cancel_reminder(&id)?;

    usage(conversation: Option<String>) -> UsageReport = assistant.usage(conversation.as_deref()).await?;
    proposal_after(key: String) -> Option<Proposal> = assistant.proposal_after(&key)?;
    keep_local(conversation: String, local_only: bool) -> () = assistant.keep_local(&conversation, local_only)?;
    rate(conversation: String, reply: Id, rating: Option<Rating>) -> () =
        assistant.rate(&conversation, Some(reply), rating)?;

    status(conversation: Option<String>) -> Status = assistant.status(conversation.as_deref())?;
    settings() -> SettingsView = assistant.settings()?;
    set_setting(key: String, value: String) -> () = assistant.set_setting(&key, &value)?;
    keychain_problem() -> Option<Problem> = assistant.keychain_problem();
    diagnostics() -> Diagnostics = assistant.diagnostics(memory::in_use()).await;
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

fn open_folder(folder: &str) -> Result<()> {
    tauri_plugin_opener::open_path(folder, None::<&str>)
        .map_err(|error| Problem::new(ProblemCode::Storage, format!("{folder} cannot be opened: {error}.")))
}

#[tauri::command]
#[specta::specta]
async fn launches_at_login() -> Result<bool> {
    at_login(|entry| entry.is_enabled())
}

#[tauri::command]
#[specta::specta]
async fn set_launch_at_login(on: bool) -> Result<()> {
    at_login(|entry| if on { entry.enable() } else { entry.disable() })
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
