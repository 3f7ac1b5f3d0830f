//! The questions about a round that has been shown. Only `y` or `yes` approves.

use reins_assistant::Result;
use reins_assistant::view::{Approval, Decision};

use super::edit;
use crate::draw;
use crate::keyboard::{Keyboard, is_yes};
use crate::session::Session;

/// `None` if the user left it for later.
pub async fn ask(session: &Session<'_>, keyboard: &Keyboard<'_>, round: &[Approval]) -> Result<Option<Vec<Decision>>> {
    if round.len() > 1 {
        let question = format!("Approve all {}?", round.len());
        let Some(answer) = keyboard.ask_consent(&question, "y yes · n no · o one by one").await? else {
            return Ok(None);
        };
        if !answer.eq_ignore_ascii_case("o") {
            let approve = settle(keyboard, answer);
            let decision = |approval: &Approval| Decision { id: approval.action.id.clone(), approve, grant: None };
            return Ok(Some(round.iter().map(decision).collect()));
        }
    }
    let mut decisions = Vec::new();
    for approval in round {
        let question =
            if round.len() > 1 { format!("{}: approve?", approval.action.title) } else { "Approve?".to_owned() };
        let Some(decision) = ask_about(session, keyboard, &question, approval.clone()).await? else { return Ok(None) };
        decisions.push(decision);
    }
    Ok(Some(decisions))
}

async fn ask_about(
    session: &Session<'_>,
    keyboard: &Keyboard<'_>,
    question: &str,
    mut approval: Approval,
) -> Result<Option<Decision>> {
    let mut grant = None;
    while let Some(answer) = keyboard.ask_consent(question, &choices(&approval)).await? {
        let offered = answer.parse::<u32>().ok().and_then(|number| {
            let index = number.checked_sub(1)?;
            Some((index, approval.offers.get(index as usize)?))
        });
        if let Some((index, offer)) = offered {
            grant = (grant != Some(index)).then_some(index);
            let outcome = if grant.is_some() { "Approving will also grant" } else { "Approving will not grant" };
            session.screen.note([draw::warning(&format!("{outcome}: {offer}"))]);
        } else if let Some(current) = approval.editable.as_ref().filter(|_| answer.eq_ignore_ascii_case("e")) {
            match edit::revise(&session.assistant, &approval.action.id, current) {
                Ok(Some(edited)) => {
                    (approval, grant) = (edited, None);
                    session.feed.show_round(std::slice::from_ref(&approval));
                }
                Ok(None) => session.screen.note([draw::hint("Nothing was changed.")]),
                Err(problem) => session.screen.alert(draw::problem(&problem)),
            }
        } else {
            let approve = settle(keyboard, answer);
            return Ok(Some(Decision { id: approval.action.id, approve, grant: grant.filter(|_| approve) }));
        }
    }
    Ok(None)
}

fn choices(approval: &Approval) -> String {
    let edit = if approval.editable.is_some() { " · e edit" } else { "" };
    let grant = match approval.offers.len() {
        0 => String::new(),
        1 => " · 1 add the grant".to_owned(),
        count => format!(" · 1-{count} add a grant"),
    };
    format!("y yes · n no{edit}{grant}")
}

/// Whether the answer approves. Words that are neither yes nor no decline, and are kept for the next message.
fn settle(keyboard: &Keyboard, answer: String) -> bool {
    let approves = is_yes(&answer);
    if !approves && !["n", "no"].contains(&answer.to_lowercase().as_str()) {
        keyboard.ahead.borrow_mut().draft += &answer;
    }
    approves
}
