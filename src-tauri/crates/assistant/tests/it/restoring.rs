//! A copy of the data that is put back brings no authority.

use std::fs;
use std::path::Path;

use reins_assistant::ActionState;
use reins_assistant::view::{Decision, ReminderState};

use crate::rig::*;

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        match entry.path().is_dir() {
            true => copy(&entry.path(), &to.join(entry.file_name())),
            false => fs::copy(entry.path(), to.join(entry.file_name())).map(drop).unwrap(),
        }
    }
}

fn while_closed(rig: &mut Rig, work: impl FnOnce(&Path)) {
    rig.close();
    work(rig.data_dir());
    rig.restart();
}

#[tokio::test]
async fn a_mail_that_waited_in_the_copy_is_not_sent_twice() {
    let ways: [fn(&Path, &Path); 3] = [
        |backup, data| fs::copy(backup.join("reins.db"), data.join("reins.db")).map(drop).unwrap(),
        copy,
        |backup, data| {
            fs::remove_dir_all(data).unwrap();
            copy(backup, data);
        },
    ];
    for restore in ways {
        let mut rig = Rig::new();
        let (sink, backup) = (rig.mail_sink(), rig.home().join("backup"));
        rig.grant(write("a.txt", "A"), 1).await;
        rig.approved(daily_job("Summarize the news")).await;
        let asked = rig.round([mail("ann@example.com", "Pay", "Please")]).await;
        while_closed(&mut rig, |data| copy(data, &backup));
        rig.approve(&asked).await;
        assert_eq!((sink.messages().len(), rig.assistant.grants().unwrap().len()), (1, 1));

        while_closed(&mut rig, |data| restore(&backup, data));
        let again = rig.assistant.decide(&[Decision::approve(&asked.pending[0].action.id)], &quiet).await;
        assert_eq!((again.is_err(), sink.messages().len()), (true, 1));
        assert_eq!(rig.assistant.actions(1).unwrap()[0].state, ActionState::Stale);
        assert_eq!(rig.assistant.grants().unwrap(), []);
        assert_eq!(rig.assistant.reminders().unwrap()[0].state, ReminderState::Paused);

        rig.grant(write("b.txt", "B"), 1).await;
        while_closed(&mut rig, |_| ());
        assert_eq!(rig.assistant.grants().unwrap().len(), 1, "it is the live store from then on");
    }
}
