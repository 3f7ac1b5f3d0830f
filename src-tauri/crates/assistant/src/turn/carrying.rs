//! What a message brings along: its attachments, the skills that it names, and images for models that can see.

use base64::Engine;
use reins_documents::{Cursor, Document};
use reins_models::{Backend, Message, Request};
use reins_store::{EventId, Millis, Trust};

use super::{Route, Turn};
use crate::documents::Wanted;
use crate::documents::attachments::{self, Enclosed};
use crate::log::{Carried, Event, Seen};
use crate::paging::PAGE_BYTES;
use crate::settings::Settings;
use crate::view::{Source, SourceKind};
use crate::{Problem, ProblemCode, Result, extensions, untrusted, visible_line};

const UNSEEN: &str = "[An image stood here, which you cannot see. Say so if it matters.]";

fn cannot_see(route: &Route) -> String {
    format!(
        "{} cannot see images, so it was told only that there is one. Pick a model that can, and retry.",
        route.target.model
    )
}

impl Turn<'_> {
    /// Logs them for each message that no model has answered yet.
    pub(super) async fn carry(&mut self, settings: &Settings) -> Result<()> {
        let unanswered =
            self.branch.0.iter().rev().take_while(|it| !matches!(it.event, Event::Reply(_) | Event::Withheld { .. }));
        let (mut messages, mut carried): (Vec<(EventId, Millis, String)>, Vec<Millis>) = Default::default();
        for logged in unanswered {
            match &logged.event {
                Event::Carried(it) => carried.push(it.message),
                Event::User { text } if !carried.contains(&logged.time) => {
                    messages.insert(0, (logged.id, logged.time, text.clone()))
                }
                _ => {}
            }
        }
        for (id, message, text) in messages {
            let mut events = self.read_attachments(id, message).await?;
            if text.contains('@') {
                for skill in extensions::discover(self.core, settings).mentioned(&text) {
                    let (text, trust) = extensions::instructions(skill);
                    events.push((Event::Carried(Carried { message, text, source: None, image: None }), trust));
                }
            }
            if !events.is_empty() {
                self.write(|writer, _| {
                    events.into_iter().try_for_each(|(event, trust)| writer.append(event, trust).map(drop))
                })?;
            }
        }
        Ok(())
    }

    /// Together they get the room of one page. The model asks for the rest.
    async fn read_attachments(&self, id: EventId, message: Millis) -> Result<Vec<(Event, Trust)>> {
        let (files, mut events) = (self.core.store.read(|tx| tx.attachments_of(id))?, Vec::new());
        let max_chars = PAGE_BYTES / files.len().max(1);
        for file in files {
            let Ok((name, bytes)) = self.core.store.read(|tx| attachments::load(tx, &file.id))? else { continue };
            let reading = self.with_reader(move |mut reader| {
                reader.max_chars = max_chars;
                reader.show(Document::new(&bytes, &name), &Wanted::From(Cursor::default()))
            });
            let location = Enclosed::Attached { id: file.id.clone(), name: file.name.clone() }.path();
            let (text, image) = match reading.await? {
                Ok(shown) => {
                    (shown.text, shown.picture.map(|it| Seen { attachment: file.id, media_type: it.media_type }))
                }
                Err(reason) => {
                    let text = visible_line(&format!("{} cannot be read: {reason}.", file.name)).into_owned();
                    events.push((Event::Notice { text: text.clone() }, Trust::Trusted));
                    (text, None)
                }
            };
            let text = format!("The user attached a file.\n{}", untrusted::wrap(&format!("Path: {location}\n{text}")));
            let source = Some(Source { kind: SourceKind::File, title: file.name, location });
            events.push((Event::Carried(Carried { message, text, source, image }), Trust::Untrusted));
        }
        Ok(events)
    }

    /// Puts each image's bytes in the request or, for a model that cannot see, a sentence in its place.
    pub(super) fn load_images(&mut self, route: &Route, request: &mut Request) -> Result<()> {
        if !has_images(request) {
            return Ok(());
        }
        let notice = cannot_see(route);
        if matches!(route.target.endpoint.backend, Backend::Builtin | Backend::ClaudeCli) && !self.has_notice(&notice) {
            self.notice(&notice)?;
        }
        let can_see = !self.has_notice(&notice);
        for message in &mut request.messages {
            let Message::Image(image) = message else { continue };
            match can_see.then(|| self.core.store.read(|tx| attachments::load(tx, &image.id))).transpose()? {
                Some(Ok((_, bytes))) => image.base64 = base64::engine::general_purpose::STANDARD.encode(bytes),
                _ => *message = Message::User(UNSEEN.to_owned()),
            }
        }
        Ok(())
    }

    /// No server says beforehand whether its model can see. Returns whether this refusal is the way that it says so.
    pub(super) fn learn_of_blindness(&mut self, route: &Route, problem: &Problem) -> Result<bool> {
        let (said, notice) = (problem.message.to_lowercase(), cannot_see(route));
        let is_about_images = matches!(problem.code, ProblemCode::ModelRejected | ProblemCode::ModelUnavailable)
            && ["image", "vision", "multimodal"].iter().any(|word| said.contains(word))
            && !self.has_notice(&notice)
            && has_images(&crate::prompt::request(&self.branch, "", false));
        if is_about_images {
            self.notice(&problem.message)?;
            self.notice(&notice)?;
        }
        Ok(is_about_images)
    }
}

fn has_images(request: &Request) -> bool {
    request.messages.iter().any(|message| matches!(message, Message::Image(_)))
}
