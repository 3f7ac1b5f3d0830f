//! What a message brings along: its attachments, the skills that it names, and images for models that can see.

use base64::Engine;
use reins_documents::{Cursor, Document};
use reins_models::{Backend, Message, Request};
use reins_store::{EventId, Millis, Trust};

use super::{Route, Turn};
use crate::documents::Wanted;
use crate::documents::attachments::{self, Enclosed};
use crate::log::{Carried, Event, Halt, Seen, replies};
use crate::settings::Settings;
use crate::view::{Source, SourceKind};
use crate::{Problem, ProblemCode, Result, extensions, untrusted, visible_line};

const UNSEEN: &str = "[An image stood here, which you cannot see. Say so if it matters.]";

/// For all of a message's attachments together. In any script, that fits the built-in model's smallest window.
const FIRST_PARTS_CHARS: usize = 10_000;

impl Turn<'_> {
    /// Logs them for each message that no model has answered yet.
    pub(super) async fn carry(&mut self, settings: &Settings) -> Result<(), Halt> {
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

    /// The model asks for the rest. Nothing is logged if the turn is stopped meanwhile, so a retry reads them afresh.
    async fn read_attachments(&self, id: EventId, message: Millis) -> Result<Vec<(Event, Trust)>, Halt> {
        let (files, mut events) =
            (self.core.store.read(|tx| tx.attachments_of(id)).map_err(Problem::from)?, Vec::new());
        let max_chars = FIRST_PARTS_CHARS / files.len().max(1);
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
                Err(_) if self.ticket.token.is_cancelled() => return Err(Halt::Cancelled),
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

    /// Puts each image's bytes in the request or, where the model does not take it, a sentence in its place.
    pub(super) fn load_images(&mut self, route: &Route, request: &mut Request) -> Result<()> {
        if matches!(route.target.endpoint.backend, Backend::Builtin | Backend::ClaudeCli) {
            self.withhold_new_images(route, "cannot see images")?;
        }
        let withheld = self.withheld_images(route);
        for message in &mut request.messages {
            let Message::Image(image) = message else { continue };
            let is_shown = !withheld.contains(&&image.id);
            match is_shown.then(|| self.core.store.read(|tx| attachments::load(tx, &image.id))).transpose()? {
                Some(Ok((_, bytes))) => image.base64 = base64::engine::general_purpose::STANDARD.encode(bytes),
                _ => *message = Message::User(UNSEEN.to_owned()),
            }
        }
        Ok(())
    }

    /// No server says beforehand which images its model takes. Returns whether this refusal is about new ones.
    pub(super) fn withhold_refused_images(&mut self, route: &Route, problem: &Problem) -> Result<bool> {
        let said = problem.message.to_lowercase();
        let is_about_images = matches!(problem.code, ProblemCode::ModelRejected | ProblemCode::ModelUnavailable)
            && ["image", "vision", "multimodal"].iter().any(|word| said.contains(word));
        Ok(is_about_images
            && self.withhold_new_images(route, &format!("did not take the image ({})", problem.message))?)
    }

    fn withheld_images(&self, route: &Route) -> Vec<&String> {
        let of_model = self.branch.events().flat_map(|event| match event {
            Event::Unseen { model, images } if *model == route.target.model => images.as_slice(),
            _ => &[],
        });
        of_model.collect()
    }

    /// Only those that this model has not answered yet, so that what it was sent before stays as it was.
    fn withhold_new_images(&mut self, route: &Route, why: &str) -> Result<bool> {
        let (model, withheld) = (route.target.model.clone(), self.withheld_images(route));
        let unanswered = self
            .branch
            .0
            .iter()
            .rev()
            .take_while(|it| !replies(std::slice::from_ref(it)).any(|made| made.model == model));
        let seen = unanswered.flat_map(|logged| match &logged.event {
            Event::Carried(carried) => carried.image.as_slice(),
            Event::Step(step) => &step.evidence.images,
            _ => &[],
        });
        let images: Vec<String> = seen.map(|it| it.attachment.clone()).filter(|id| !withheld.contains(&id)).collect();
        if images.is_empty() {
            return Ok(false);
        }
        let text = visible_line(&format!(
            "{model} {why}, so it was told only that there is one. Pick a model that can see it, and retry."
        ))
        .into_owned();
        self.write(|writer, _| writer.log(vec![Event::Unseen { model, images }, Event::Notice { text }])).map(|()| true)
    }
}
