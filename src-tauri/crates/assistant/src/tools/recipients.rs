//! Who a mail goes to: a first name made into an address, and which addresses are new to the user.

use reins_mail::{Mail, split_addresses};

use super::{Bench, Refusal};
use crate::Problem;
use crate::action::Action;
use crate::journal::Journaled;
use crate::mail::MAIL_KIND;
use crate::memory::Fact;
use crate::question::Choice;

const MAX_OPTIONS: usize = 6;

fn addresses_in(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"@.-_+'%".contains(c));
    words
        .filter(|word| word.trim_start_matches('@').contains('@'))
        .map(|word| word.trim_matches(['.', '\'']).to_lowercase())
}

/// One entry for each recipient.
pub fn resolve(bench: &mut Bench, given: &[String]) -> Result<Vec<String>, Refusal> {
    let mut entries = Vec::new();
    for text in given.iter().map(|text| text.trim()).filter(|text| !text.is_empty()) {
        entries.extend(if text.contains('@') { split_addresses(text)? } else { vec![by_name(bench, text)?] });
    }
    Ok(entries)
}

/// From what the user has sent, and from their facts. Never from the inbox, where anyone can claim a name.
fn by_name(bench: &mut Bench, name: &str) -> Result<String, Refusal> {
    let contacts =
        if bench.has_inbox() { bench.with_inbox(async |inbox| inbox.people(name).await)? } else { Vec::new() };
    let has_exact = contacts.iter().any(|contact| contact.is_exact);
    let contacts = contacts.iter().filter(|contact| contact.is_exact || !has_exact);
    let mut found: Vec<(String, String)> =
        contacts.filter_map(|it| Some((it.person.address.clone(), it.person.entry()?))).collect();
    let facts = if bench.standing.recalls { bench.disk.store.read(|tx| Fact::all(tx, None))? } else { Vec::new() };
    let wanted = name.to_lowercase();
    for fact in facts.iter().filter(|fact| fact.accepted && fact.durable && !fact.imported) {
        let text = fact.text.to_lowercase();
        let words: Vec<&str> = text.split(|c: char| !c.is_alphanumeric()).collect();
        if wanted.split_whitespace().all(|word| words.contains(&word)) {
            let new: Vec<String> =
                addresses_in(&text).filter(|new| found.iter().all(|(known, _)| known != new)).collect();
            found.extend(new.into_iter().map(|address| (address.clone(), address)));
        }
    }
    let mut options: Vec<String> = found.into_iter().take(MAX_OPTIONS).map(|(_, entry)| entry).collect();
    match options.len() {
        0 => Err(format!(
            "{name:?} is not a mail address, and nobody of that name is in Sent or in memory; ask the user"
        )
        .into()),
        1 => Ok(options.remove(0)),
        _ => Err(Refusal::Ambiguous(Choice { question: format!("Which {name} do you mean?"), options })),
    }
}

/// Those that the user never typed, has not written to, and is not replying to.
pub fn strangers(bench: &mut Bench, mail: &Mail, replied_to: Vec<String>) -> Result<Vec<String>, Problem> {
    let mut known = [Mail { to: vec![mail.from.clone()], ..Mail::default() }.recipients(), replied_to].concat();
    for entry in bench.disk.store.read(|tx| tx.done_actions(MAIL_KIND))? {
        if let Action::Mail(earlier) = Journaled::try_from(entry)?.staged.action {
            known.extend(earlier.mail.recipients());
        }
    }
    known.extend(bench.standing.typed.iter().flat_map(|text| addresses_in(text)));
    let mut strangers = mail.recipients();
    // A mailbox that cannot be asked vouches for nobody.
    let is_in_sent = |bench: &mut Bench, address: &str| {
        bench.with_inbox(async |inbox| inbox.has_written_to(address).await).unwrap_or(false)
    };
    strangers.retain(|address| !(known.contains(address) || (bench.has_inbox() && is_in_sent(bench, address))));
    Ok(strangers)
}
