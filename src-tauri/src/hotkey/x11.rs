//! The hotkey on X11. Tauri's plugin polls for it 20 times a second, which is more than an idle Reins may spend.

use tauri::{AppHandle, Manager};
use tauri_plugin_global_shortcut::{Code, Modifiers, Shortcut};
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{ConnectionExt, Grab, GrabMode, Keycode, ModMask, Window};
use x11rb::rust_connection::RustConnection;

use super::Attempt;

const MODIFIERS: [(Modifiers, ModMask); 4] = [
    (Modifiers::SHIFT, ModMask::SHIFT),
    (Modifiers::CONTROL, ModMask::CONTROL),
    (Modifiers::ALT, ModMask::M1),
    (Modifiers::SUPER, ModMask::M4),
];
const KEYSYM_ENTER: u32 = 0xff0d;
const KEYSYM_F1: u32 = 0xffbe;

struct Display {
    connection: RustConnection,
    root: Window,
}

pub fn grab(app: &AppHandle, shortcut: Shortcut, on_press: fn(&AppHandle)) -> Attempt {
    if app.try_state::<Display>().is_none() {
        listen(app.clone(), on_press)?;
    }
    let Display { connection, root } = app.state::<Display>().inner();
    let key = keycode(connection, shortcut.key)?;
    let held = MODIFIERS.iter().filter(|(modifier, _)| shortcut.mods.contains(*modifier));
    let held = held.fold(ModMask::default(), |all, (_, mask)| all | *mask);
    // Caps Lock and Num Lock count as modifiers.
    for locks in [ModMask::default(), ModMask::LOCK, ModMask::M2, ModMask::LOCK | ModMask::M2] {
        if connection.grab_key(false, *root, held | locks, key, GrabMode::ASYNC, GrabMode::ASYNC)?.check().is_err() {
            release(app)?;
            return Err("another program has it".into());
        }
    }
    Ok(())
}

pub fn release(app: &AppHandle) -> Attempt {
    let Display { connection, root } = app.state::<Display>().inner();
    Ok(connection.ungrab_key(Grab::ANY, *root, ModMask::ANY)?.check()?)
}

fn listen(app: AppHandle, on_press: fn(&AppHandle)) -> Attempt {
    let (connection, screen) = x11rb::connect(None)?;
    app.manage(Display { root: connection.setup().roots[screen].root, connection });
    std::thread::spawn(move || {
        while let Ok(event) = app.state::<Display>().connection.wait_for_event() {
            if let Event::KeyPress(_) = event {
                on_press(&app);
            }
        }
    });
    Ok(())
}

fn keycode(connection: &RustConnection, code: Code) -> Attempt<Keycode> {
    let keysym = keysym(&code.to_string()).ok_or("its last key must be a letter, a digit, Space, Enter or an F key")?;
    let keycodes = connection.setup().min_keycode..=connection.setup().max_keycode;
    let layout = connection.get_keyboard_mapping(*keycodes.start(), keycodes.len() as u8)?.reply()?;
    let mut keys = keycodes.zip(layout.keysyms.chunks(layout.keysyms_per_keycode.into()));
    Ok(keys.find(|(_, keysyms)| keysyms.contains(&keysym)).ok_or("this keyboard has no such key")?.0)
}

fn keysym(name: &str) -> Option<u32> {
    match name.strip_prefix("Key").or(name.strip_prefix("Digit")).map(str::as_bytes) {
        Some([character]) => Some(character.to_ascii_lowercase().into()),
        _ if name == "Space" => Some(' '.into()),
        _ if name == "Enter" => Some(KEYSYM_ENTER),
        _ => Some(KEYSYM_F1 + name.strip_prefix('F')?.parse::<u32>().ok()? - 1),
    }
}
