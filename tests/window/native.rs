//! What the shell does outside the page: menus, the hotkey, one instance and the tray.

use reins_testkit::Step;

use crate::desktop::{Desktop, Group, PROGRAM, eventually};

struct Panel;

#[zbus::interface(name = "org.kde.StatusNotifierWatcher")]
impl Panel {
    fn register_status_notifier_item(&self, _item: &str) {}

    #[zbus(property)]
    fn is_status_notifier_host_registered(&self) -> bool {
        true
    }
}

fn launch_again(desktop: &Desktop, arguments: &[&str]) {
    let mut second = Group::spawn(desktop.command(PROGRAM).args(arguments));
    assert!(eventually(|| second.0.try_wait().unwrap().ok_or("a second instance runs".into())).success());
}

#[test]
fn the_menus_the_hotkey_and_a_second_launch_reach_the_one_window() {
    let desktop = Desktop::new([Step::text("Yes.")]);
    let _bus = desktop.start_bus();
    let window = desktop.open();
    window.send("Hello");
    window.sees_reply("Yes.");
    // Once only, although both the menu and the page know the keys.
    desktop.xdotool(&["key", "ctrl+b"]);
    window.sees_no("nav");
    window.click("Conversations");

    desktop.xdotool(&["key", "ctrl+shift+space"]);
    window.sees("main", "What shall we do?");
    window.click("Hello");
    window.sees_reply("Yes.");
    launch_again(&desktop, &["--quick"]);
    window.sees("main", "What shall we do?");
    window.click("Hello");
    window.sees_reply("Yes.");
    desktop.other_program().set_setting("quickHotkey", "Control+Alt+R").unwrap();
    eventually(|| {
        desktop.xdotool(&["key", "ctrl+alt+r"]);
        window.text("main").contains("What shall we do?").then_some(()).ok_or("the new keys do nothing".into())
    });

    let elsewhere = desktop.home.home().join("other-data");
    let other = Group::spawn(desktop.command(PROGRAM).env("ASSISTANT_DATA_DIR", &elsewhere));
    eventually(|| elsewhere.join("reins.db").exists().then_some(()).ok_or("no instance for another folder".into()));
    drop(other);
}

#[test]
fn the_menu_bar_holds_the_commands() {
    let desktop = Desktop::new([]);
    let window = desktop.open();
    window.sees("main", "What shall we do?");
    eventually(|| {
        desktop.xdotool(&[
            "mousemove",
            "20",
            "10",
            "click",
            "1",
            "sleep",
            "0.3",
            "mousemove",
            "60",
            "92",
            "click",
            "1",
            "sleep",
            "0.3",
        ]);
        window
            .text("dialog")
            .contains("Export everything")
            .then_some(())
            .ok_or("the third of File is not Export".into())
    });
    desktop.xdotool(&["key", "ctrl+q"]);
    desktop.window_goes();
}

#[test]
fn closing_hides_the_window_only_where_a_tray_can_bring_it_back() {
    let desktop = Desktop::new([Step::text("Once upon ").hanging()]);
    let bus = desktop.start_bus();
    let panel = zbus::blocking::connection::Builder::address(&*desktop.env["DBUS_SESSION_BUS_ADDRESS"]).unwrap();
    let panel = panel.serve_at("/StatusNotifierWatcher", Panel).unwrap();
    let panel = panel.name("org.kde.StatusNotifierWatcher").unwrap().build().unwrap();
    let libraries = desktop.command("/sbin/ldconfig").arg("-p").output().unwrap().stdout;
    let window = desktop.open();
    window.send("Tell a story");
    window.sees(".live", "Once upon");

    if String::from_utf8_lossy(&libraries).contains("appindicator3.so.1") {
        bus.hears("RegisterStatusNotifierItem");
        desktop.ask_window_to_close();
        desktop.window_goes();
        bus.hears("Reins is still running");
        launch_again(&desktop, &[]);
        eventually(|| desktop.native_window("Reins").ok_or("it stays hidden".into()));
        window.sees(".live", "Once upon");
        panel.release_name("org.kde.StatusNotifierWatcher").unwrap();
    }
    desktop.ask_window_to_close();
    let other = desktop.other_program();
    let id = other.conversations(1).unwrap().remove(0).id;
    eventually(|| {
        let state = other.view(&id, None).unwrap().state;
        (state == reins_assistant::view::ConversationState::Idle).then_some(()).ok_or("it did not quit".into())
    });
}
