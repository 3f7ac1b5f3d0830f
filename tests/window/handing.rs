//! Another program on the display, from which things are copied and dragged.

use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    AtomEnum, ClientMessageEvent, ConnectionExt as _, EventMask, PropMode, SELECTION_NOTIFY_EVENT,
    SelectionNotifyEvent, WindowClass,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

use crate::desktop::Desktop;

struct Holder {
    display: RustConnection,
    window: u32,
    format: u32,
    bytes: Vec<u8>,
}

fn atom(display: &RustConnection, name: &str) -> u32 {
    display.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom
}

impl Holder {
    fn new(desktop: &Desktop, selection: &str, format: &str, bytes: &[u8]) -> Self {
        let (display, _) = x11rb::connect(Some(&desktop.env["DISPLAY"])).unwrap();
        let (window, root) = (display.generate_id().unwrap(), display.setup().roots[0].root);
        display.create_window(0, window, root, 0, 0, 1, 1, 0, WindowClass::INPUT_ONLY, 0, &Default::default()).unwrap();
        display.set_selection_owner(window, atom(&display, selection), 0u32).unwrap().check().unwrap();
        Self { format: atom(&display, format), display, window, bytes: bytes.to_vec() }
    }

    /// Answers whoever asks, for as long as the display lasts.
    fn serve(self) {
        let targets = atom(&self.display, "TARGETS");
        std::thread::spawn(move || -> Option<()> {
            loop {
                let Event::SelectionRequest(asked) = self.display.wait_for_event().ok()? else { continue };
                let (to, at, replace) = (asked.requestor, asked.property, PropMode::REPLACE);
                let written = if asked.target == targets {
                    self.display.change_property32(replace, to, at, AtomEnum::ATOM, &[self.format]).is_ok()
                } else {
                    asked.target == self.format
                        && self.display.change_property8(replace, to, at, self.format, &self.bytes).is_ok()
                };
                let answer = SelectionNotifyEvent {
                    response_type: SELECTION_NOTIFY_EVENT,
                    sequence: 0,
                    time: asked.time,
                    requestor: to,
                    selection: asked.selection,
                    target: asked.target,
                    property: if written { at } else { x11rb::NONE },
                };
                self.display.send_event(false, to, EventMask::NO_EVENT, answer).ok()?;
                self.display.flush().ok()?;
            }
        });
    }
}

pub fn copy(desktop: &Desktop, format: &str, bytes: &[u8]) {
    Holder::new(desktop, "CLIPBOARD", format, bytes).serve();
}

/// Drags a list of URIs over the window, and lets go once `meanwhile` returns.
pub fn drag(desktop: &Desktop, uris: &str, meanwhile: impl FnOnce()) {
    let holder = Holder::new(desktop, "XdndSelection", "text/uri-list", uris.as_bytes());
    let (from, format) = (holder.window, holder.format);
    holder.serve();
    let (display, _) = x11rb::connect(Some(&desktop.env["DISPLAY"])).unwrap();
    let to = desktop.native_window("Reins").unwrap().parse().unwrap();
    let tell = |message: &str, words: [u32; 5]| {
        let event = ClientMessageEvent::new(32, to, atom(&display, message), words);
        display.send_event(false, to, EventMask::NO_EVENT, event).unwrap().check().unwrap();
    };
    let hover = || tell("XdndPosition", [from, 0, 600 << 16 | 300, 0, atom(&display, "XdndActionCopy")]);
    tell("XdndEnter", [from, 5 << 24, format, 0, 0]);
    hover();
    meanwhile();
    hover();
    tell("XdndDrop", [from, 0, 0, 0, 0]);
}
