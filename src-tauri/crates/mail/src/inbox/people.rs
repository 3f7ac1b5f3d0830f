//! The people in a message, and those whom the user has written to.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use jiff::Timestamp;
use lettre::message::Mailbox;
use serde::{Deserialize, Serialize};

use super::folder::Access;
use super::message::header_fields;
use super::search::search_for;
use super::{Inbox, Role};
use crate::MailError;
use crate::address::{mailbox, one_line};

const MAX_PEOPLE: usize = 200;
const MAX_NAME_CHARS: usize = 80;
const MAX_ADDRESS_CHARS: usize = 320;
const MAX_SENT_READ: usize = 500;

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq, Eq)]
pub struct Person {
    /// One line, possibly empty. The sender chose it, so never show it without the address.
    pub name: String,
    /// In lower case.
    pub address: String,
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq, Eq)]
pub struct Contact {
    pub person: Person,
    /// Mails to them, among the last 500 that match.
    pub count: usize,
    pub last_written: Timestamp,
    /// `Ann` is exact for Ann Lee, and not for Anna.
    pub is_exact: bool,
}

impl Person {
    pub(super) fn all<'a>(headers: impl IntoIterator<Item = &'a mail_parser::Address<'a>>) -> Vec<Self> {
        let person = |found: &mail_parser::Addr| Self {
            name: one_line(found.name().unwrap_or_default(), MAX_NAME_CHARS),
            address: one_line(found.address().unwrap_or_default(), MAX_ADDRESS_CHARS).to_lowercase(),
        };
        headers.into_iter().flat_map(mail_parser::Address::iter).take(MAX_PEOPLE).map(person).collect()
    }

    /// As a recipient of a [`crate::Mail`], if the address is valid. A name that could pass for an address is left out.
    pub fn entry(&self) -> Option<String> {
        let address: lettre::Address = self.address.parse().ok()?;
        let name =
            Some(one_line(&self.name, MAX_NAME_CHARS)).filter(|name| !name.is_empty() && !name.contains(['@', '<']));
        let mut entries = [name, None].into_iter().map(|name| Mailbox::new(name, address.clone()).to_string());
        entries.find(|entry| mailbox(entry).is_ok_and(|read| read.email == address))
    }
}

fn words(text: &str) -> Vec<String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

impl Inbox {
    /// People in Sent with a word in their name, or before their `@`, that starts with each word of `name`.
    /// Exact ones come first, and then those written to most.
    pub async fn people(&mut self, name: &str) -> Result<Vec<Contact>, MailError> {
        let wanted = words(name);
        let Some(first) = wanted.first() else { return Ok(Vec::new()) };
        let mut contacts = self.recipients(first).await?;
        contacts.retain_mut(|contact| {
            let Person { name, address } = &contact.person;
            let known = [words(name), words(address.split('@').next().unwrap_or_default())].concat();
            contact.is_exact = wanted.iter().all(|word| known.contains(word));
            contact.person.entry().is_some()
                && wanted.iter().all(|word| known.iter().any(|known| known.starts_with(word)))
        });
        contacts.sort_by_key(|contact| Reverse((contact.is_exact, contact.count, contact.last_written)));
        Ok(contacts)
    }

    /// Whether a mail in Sent went to exactly this address.
    pub async fn has_written_to(&mut self, address: &str) -> Result<bool, MailError> {
        let address = mailbox(address)?.email.to_string().to_lowercase();
        Ok(self.recipients(&address).await?.iter().any(|contact| contact.person.address == address))
    }

    /// Everyone who got one of the sent mails whose recipients hold `term`.
    async fn recipients(&mut self, term: &str) -> Result<Vec<Contact>, MailError> {
        let Some(sent) = self.with_role(Role::Sent) else { return Ok(Vec::new()) };
        self.enter(&sent.name, Access::Read).await?;
        let search =
            search_for(&[term])?.syntax("OR OR TO").text(term).syntax("CC").text(term).syntax("BCC").text(term);
        let uids = self.matching(search).await?;
        let mut mails =
            self.fetch(&uids[uids.len().saturating_sub(MAX_SENT_READ)..], &header_fields("TO CC BCC")).await?;
        mails.sort_by_key(|mail| Reverse(mail.arrived));
        let mut contacts: BTreeMap<String, Contact> = BTreeMap::new();
        for mail in &mails {
            let (headers, mut seen) = (mail.headers(), HashSet::new());
            for person in Person::all(headers.all_to().chain(headers.all_cc()).chain(headers.all_bcc())) {
                let new = Contact { person: person.clone(), count: 0, last_written: mail.arrived, is_exact: false };
                let contact = contacts.entry(person.address.clone()).or_insert(new);
                contact.count += usize::from(seen.insert(person.address));
                if contact.person.name.is_empty() {
                    contact.person.name = person.name;
                }
            }
        }
        Ok(contacts.into_values().collect())
    }
}
