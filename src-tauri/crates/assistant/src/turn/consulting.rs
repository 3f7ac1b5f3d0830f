//! Running a [`Consult`].

use std::ops::RangeInclusive;

use jiff::civil::Date;
use reins_documents::Document;
use reins_mail::MailError;
use reins_store::Trust;
use secrecy::ExposeSecret;

use super::Turn;
use crate::action::Outcome;
use crate::consult::Consult;
use crate::documents::attachments::{self, Enclosed};
use crate::documents::{Reader, Wanted, agenda};
use crate::paging::{Position, page};
use crate::settings::{Settings, fields};
use crate::view::{Source, SourceKind, StepStatus};
use crate::{Result, extensions, inbox, tools};

impl Turn<'_> {
    /// Runs work that waits for the document worker, which ends when the turn is cancelled or dropped.
    pub(super) async fn with_reader<T: Send + 'static>(
        &self,
        work: impl FnOnce(Reader) -> T + Send + 'static,
    ) -> Result<T> {
        let cancel = self.ticket.token.child_token();
        let _stop_on_drop = cancel.clone().drop_guard();
        self.core.blocking(move |core| work(Reader::new(core, &cancel))).await
    }

    pub(super) async fn consult(&self, settings: &Settings, asked: Consult) -> Result<Outcome> {
        let (title, zone) = (asked.title(), self.core.zone());
        let mailbox = || inbox::open(settings, &self.ticket.token);
        let mail_failure = |error: MailError| inbox::failed(&title, &error);
        Ok(match asked {
            Consult::Enclosed { file: Enclosed::Attached { id, .. }, wanted } => {
                match self.core.store.read(|tx| attachments::load(tx, &id))? {
                    Ok(loaded) => {
                        let path = Enclosed::Attached { id: id.clone(), name: loaded.0.clone() }.path();
                        let mut outcome = self.show(path, loaded, wanted).await?;
                        outcome.pictures.iter_mut().for_each(|picture| picture.stored = Some(id.clone()));
                        outcome
                    }
                    Err(reason) => Outcome::failed(&title, reason),
                }
            }
            Consult::Enclosed { file: Enclosed::Mailed { message, number }, wanted } => {
                match async { mailbox().await?.attachment(&message, number).await }.await {
                    Ok(file) => {
                        self.show(Enclosed::Mailed { message, number }.path(), (file.name, file.bytes), wanted).await?
                    }
                    Err(error) => mail_failure(error),
                }
            }
            Consult::MailSearch(query) => {
                let found = async { mailbox().await?.search(&query).await }.await;
                found.map_or_else(mail_failure, |found| inbox::listing(&found, &zone))
            }
            Consult::Mail { message, wanted } => match async { mailbox().await?.read(&message).await }.await {
                Ok(message) => {
                    self.with_reader(move |reader| inbox::reading(&reader, &message, &wanted, &zone)).await?
                }
                Err(error) => mail_failure(error),
            },
            Consult::Calculation(expression) => {
                let (now, asked) = (jiff::ZonedDateTime::new(jiff::Timestamp::now(), zone), expression.clone());
                match self
                    .with_reader(move |reader| reader.with_worker(|worker| worker.calculate(&asked, &now)))
                    .await?
                {
                    Ok(result) => Outcome {
                        content: result.clone(),
                        ..Outcome::new(StepStatus::Done, format!("{expression} = {result}"))
                    },
                    Err(reason) => Outcome::failed(&title, reason),
                }
            }
            Consult::Subscriptions { first, last } => self.subscriptions(settings, first..=last, title).await?,
            Consult::Skill { name, file, page } => {
                self.load_skill(settings, &name, file.as_deref().zip(Some(page)), &title)
            }
            Consult::Tools { query } => {
                let (added, unlisted) = extensions::specs(self.core, settings, &query).await?;
                tools::find(settings, &query, added, &unlisted)
            }
        })
    }

    async fn show(&self, location: String, (name, bytes): (String, Vec<u8>), wanted: Wanted) -> Result<Outcome> {
        self.with_reader(move |reader| match reader.show(Document::new(&bytes, &name), &wanted) {
            Ok(shown) => {
                let mut outcome = shown.outcome(wanted.title(&name));
                outcome.evidence.sources.push(Source { kind: SourceKind::File, title: name, location });
                outcome
            }
            Err(reason) => Outcome::failed(&wanted.title(&name), reason).quoting_outside_text(),
        })
        .await
    }

    /// A subscription's address is often its password, so neither the model nor the log gets it.
    async fn subscriptions(&self, settings: &Settings, days: RangeInclusive<Date>, title: String) -> Result<Outcome> {
        let keys = settings.clone();
        let Some(addresses) = self.core.blocking(move |_| keys.secret(fields::CALENDARS)).await?? else {
            return Ok(Outcome::failed(
                &title,
                "none is set up (calendarSubscriptions). Pass the path of an .ics file",
            ));
        };
        let (mut texts, mut sources) = (Vec::new(), Vec::new());
        for address in addresses.expose_secret().split_whitespace() {
            let (name, days, zone) = (format!("Calendar {}", texts.len() + 1), days.clone(), self.core.zone());
            let read = match self.core.browser.subscription(address, &settings.list(fields::PRIVATE_HOSTS)).await {
                Ok(bytes) => self.core.blocking(move |_| agenda(&bytes, days, &zone)).await?,
                Err(reason) => Err(reason),
            };
            sources.extend(read.is_ok().then(|| Source {
                kind: SourceKind::File,
                title: name.clone(),
                location: name.clone(),
            }));
            texts.push(
                read.unwrap_or_else(|reason| format!("{name} could not be read, so its events are missing: {reason}")),
            );
        }
        let mut outcome = match sources.len() {
            0 => Outcome::failed(&title, texts.join(". ")).quoting_outside_text(),
            read if read < texts.len() => {
                Outcome::outside_text(title, texts.join("\n\n")).noting("Not all could be read")
            }
            _ => Outcome::outside_text(title, texts.join("\n\n")),
        };
        outcome.evidence.sources = sources;
        Ok(outcome)
    }

    fn load_skill(&self, settings: &Settings, name: &str, file: Option<(&str, usize)>, title: &str) -> Outcome {
        let skills = extensions::discover(self.core, settings);
        let Some(skill) = skills.get(name) else {
            return Outcome::failed(title, "there is no such skill, or it is broken");
        };
        let (content, trust) = extensions::instructions(skill);
        let read =
            |path, number| page(&skill.read_file(path).map_err(|error| error.to_string())?, Position::Page(number));
        match file.map(|(path, number)| (path, read(path, number))) {
            None => {
                let outcome = Outcome::new(StepStatus::Done, format!("Loaded the skill {name}"));
                Outcome { content, trust, is_for_following: true, ..outcome }
            }
            Some((path, Ok(text))) => {
                Outcome { trust, ..Outcome::outside_text(format!("Read {path} of the skill {name}"), text) }
            }
            Some((_, Err(error))) => Outcome { trust: Trust::Untrusted, ..Outcome::failed(title, error) },
        }
    }
}
