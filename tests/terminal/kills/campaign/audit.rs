//! What the kills have left, read from the disk, the servers and the process table rather than from the program.

use std::collections::{BTreeMap, HashSet};
use std::fs;

use reins_mail::test_servers::MailSink;
use reins_testkit::ModelServer;
use rusqlite::Connection;

use super::job::{IMPORTED_CHATS, IMPORTED_MESSAGES};
use super::{Campaign, Job, Work, processes};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Fault {
    /// A store that fails a check, a conversation that cannot go on, or a torn file.
    Damage,
    LostMessage,
    Repeat,
    /// A process, a temporary file in the workspace, or an action that stays `running`.
    Orphan,
    /// An effect that the journal denies, or one that it claims and that never happened.
    FalseRecord,
}

#[derive(Debug, Default)]
pub struct Findings {
    pub faults: Vec<(Fault, String)>,
    /// What was tried and checked.
    pub seen: BTreeMap<String, usize>,
}

impl Findings {
    pub fn count(&mut self, what: String, times: usize) {
        *self.seen.entry(what).or_default() += times;
    }
}

impl Campaign {
    /// The first column of a query.
    fn ask(&self, sql: &str) -> Vec<String> {
        let store = Connection::open(format!("{}/reins.db", self.env["ASSISTANT_DATA_DIR"]));
        let rows = store.and_then(|store| store.prepare(sql)?.query_map([], |row| row.get(0))?.collect());
        rows.inspect_err(|error| self.report(Fault::Damage, format!("{sql}: {error}"))).unwrap_or_default()
    }

    /// For when every program has ended or been killed. Processes with these names are no orphans.
    pub fn inspect(&self, expected: &[&str]) {
        for process in processes::survivors(&self.home, expected) {
            self.report(Fault::Orphan, format!("{} ({})", process.name, process.id));
        }
        let damage = [self.ask("PRAGMA integrity_check"), self.ask("SELECT \"table\" FROM pragma_foreign_key_check")];
        if damage.concat() != ["ok"] {
            self.report(Fault::Damage, format!("{damage:?}"));
        }
    }

    /// Carries every conversation on and finishes every import, then holds each job against what became of it.
    pub fn finish(self, model: &ModelServer, sink: &MailSink) -> Findings {
        let jobs = self.notes().jobs.clone();
        // A turn may wait for an approval, which the next message declines.
        for id in self.ask("SELECT id FROM conversations WHERE title != 'Imported'") {
            self.run(&["-p", "Still there?", "--conversation", &id], true, None);
            self.must_work(&["-p", "Still there?", "--conversation", &id]);
        }
        for job in jobs.iter().filter(|job| job.work == Work::Import) {
            self.must_work(&["import", &self.export_of(*job)]);
        }
        self.inspect(&[]);
        model.violations().into_iter().for_each(|violation| self.report(Fault::Damage, violation));
        self.check_messages(&jobs, model);
        self.check_effects(&jobs, sink);
        self.notes.into_inner().unwrap().findings
    }

    fn check_messages(&self, jobs: &[Job], model: &ModelServer) {
        let mut acknowledged: HashSet<Job> = self.notes().acknowledged.iter().copied().collect();
        for request in model.requests() {
            acknowledged.extend(Job::asked_in(&request.user_texts().concat()));
        }
        let mut stored: BTreeMap<String, usize> = BTreeMap::new();
        let texts = "SELECT coalesce(body ->> 'text', body ->> '$.reply.text', '') FROM events
                     WHERE kind IN ('user', 'reply') UNION ALL SELECT text FROM queue";
        self.ask(texts).into_iter().for_each(|text| *stored.entry(text).or_default() += 1);
        let check = |text: String, is_owed: bool| {
            self.notes().findings.count("Messages looked for".to_owned(), usize::from(is_owed));
            match stored.get(&text) {
                None if is_owed => self.report(Fault::LostMessage, text),
                Some(times @ 2..) => self.report(Fault::Repeat, format!("{text} is stored {times} times")),
                _ => {}
            }
        };
        for job in jobs {
            check(job.message(), acknowledged.contains(job));
            for at in (0..IMPORTED_CHATS * IMPORTED_MESSAGES).filter(|_| job.work == Work::Import) {
                check(job.imported_text(at / IMPORTED_MESSAGES, at % IMPORTED_MESSAGES), true);
            }
        }
        let logged: HashSet<String> = self.ask("SELECT CAST(id AS TEXT) FROM events").into_iter().collect();
        let printed = std::mem::take(&mut self.notes().entries);
        for id in printed.iter().filter(|id| !logged.contains(&id.to_string())) {
            self.report(Fault::LostMessage, format!("entry {id} was printed"));
        }
    }

    fn check_effects(&self, jobs: &[Job], sink: &MailSink) {
        let subjects: Vec<String> = sink.messages().iter().map(|mail| mail.subject()).collect();
        let actions = self.ask("SELECT state || ' ' || body FROM actions");
        for job in jobs {
            let name = job.name();
            let file = fs::read_to_string(self.workspace().join(&name)).unwrap_or_default();
            let times = match job.work {
                Work::Write => file.matches("Edited.").count(),
                Work::Command => file.len(),
                Work::Mail => subjects.iter().filter(|subject| **subject == name).count(),
                Work::Chat | Work::Import => continue,
            };
            let state = actions.iter().find(|action| action.contains(&name)).and_then(|it| it.split(' ').next());
            let fault = match (times, state) {
                _ if job.work == Work::Write && file != Job::edited(times) => Some(Fault::Damage),
                (2.., _) => Some(Fault::Repeat),
                (_, Some("running")) => Some(Fault::Orphan),
                (0, Some("done")) => Some(Fault::FalseRecord),
                (0, _) | (1, Some("done" | "unknown")) => None,
                (1, _) => Some(Fault::FalseRecord),
            };
            if let Some(fault) = fault {
                self.report(fault, format!("{name} happened {times} times, and is {state:?}"));
            }
            let findings = &mut self.notes().findings;
            findings.count(format!("Effects that happened: {:?}", job.work), times);
            findings.count("Actions cut short and shown as unknown".to_owned(), usize::from(state == Some("unknown")));
        }
        for entry in fs::read_dir(self.workspace()).unwrap().flatten() {
            if !jobs.iter().any(|job| *job.name() == *entry.file_name()) {
                self.report(Fault::Orphan, entry.path().display().to_string());
            }
        }
    }
}
