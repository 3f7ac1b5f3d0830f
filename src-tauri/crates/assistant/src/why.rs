//! Explains a turn from its events and the journal. It calls no model, and says nothing of a layer that did nothing.

use std::collections::BTreeMap;

use reins_store::{ActionState, Consent, Span, Trust, Tx};

use crate::journal::Journaled;
use crate::log::{Branch, Event, Halt, Review, Step, notes, replies};
use crate::phrase::counted;
use crate::question::About;
use crate::view::{CheckView, Fact, Grounds, Layer, LayerActs, ReplyStanding, Spend, StepStatus, Why};
use crate::{Result, tools, visible_line};

fn shown(text: &str) -> String {
    visible_line(text).into_owned()
}

impl Review {
    pub fn standing(&self) -> ReplyStanding {
        let backing =
            [(self.sources, "source"), (self.receipts, "receipt")].into_iter().filter(|(count, _)| *count > 0);
        let backing: Vec<String> = backing.map(|(count, noun)| counted(count as usize, noun)).collect();
        let (grounds, label) = match () {
            () if !self.doubts.is_empty() => (Grounds::Contradicted, "Contradicted by the log".to_owned()),
            () if backing.is_empty() => (Grounds::ModelAlone, "From the model alone".to_owned()),
            () => (Grounds::Sources, format!("Backed by {}", backing.join(" and "))),
        };
        ReplyStanding { grounds, label, doubts: self.doubts.iter().map(|doubt| shown(doubt)).collect() }
    }
}

/// `turn` begins with the user's message.
pub fn explain(tx: &Tx, conversation: &str, turn: &Branch) -> Result<Why> {
    let mut models: Vec<Fact> =
        replies(&turn.0).map(|made| Fact { label: shown(&made.model), value: shown(&made.why) }).collect();
    models.dedup();
    let mut acts = BTreeMap::<Layer, Vec<String>>::new();
    for (layer, act) in turn.0.iter().flat_map(|logged| acts_in(&logged.event, logged.trust)) {
        acts.entry(layer).or_default().push(shown(&act));
    }
    let layer = |(layer, mut acts): (Layer, Vec<String>)| {
        let mut listed = std::collections::HashSet::new();
        acts.retain(|act| listed.insert(act.clone()));
        LayerActs { layer, label: layer.label().to_owned(), acts }
    };
    let checks = notes(&turn.0).filter_map(|note| Some(CheckView { tier: note.tier?, text: shown(&note.text) }));
    let mut spend = Spend::default();
    for opening in turn.0.iter().filter(|logged| logged.event.opens_answer()) {
        spend = spend + Spend::from(&tx.totals(Span::Turn(conversation, opening.id))?);
    }
    let (amount, basis) = spend.in_words();
    Ok(Why {
        models,
        layers: acts.into_iter().map(layer).collect(),
        gate: gate_decisions(tx, conversation, turn)?,
        checks: checks.collect(),
        standing: replies(&turn.0).next_back().and_then(|made| made.review.as_ref()).map(Review::standing),
        cost: format!(
            "{}, {} tokens in and {} out: {amount} ({basis})",
            counted(spend.calls as usize, "model call"),
            spend.input_tokens,
            spend.output_tokens
        ),
    })
}

fn gate_decisions(tx: &Tx, conversation: &str, turn: &Branch) -> Result<Vec<Fact>> {
    let mut decisions = Vec::new();
    for ruled in turn
        .events()
        .filter_map(|event| if let Event::Ruled { rulings } = event { Some(rulings) } else { None })
        .flatten()
    {
        let entry = ruled.action.as_deref().map(|id| Journaled::find(tx, id)).transpose()?.flatten();
        let ending = match entry.filter(|entry| entry.conversation == conversation).map(|it| (it.consent, it.state)) {
            Some((_, ActionState::Declined)) => ". It was declined".to_owned(),
            Some((None, ActionState::Pending)) => ". It is waiting".to_owned(),
            Some((Some(Consent::User), state)) => format!(". You approved it, and it is {}", state.word()),
            _ => String::new(),
        };
        decisions.push(Fact { label: shown(&ruled.title), value: format!("{}{ending}", shown(&ruled.ruling)) });
    }
    Ok(decisions)
}

fn acts_in(event: &Event, trust: Trust) -> Vec<(Layer, String)> {
    let one = |layer, act: &str| vec![(layer, act.to_owned())];
    match event {
        Event::Noted(note) => one(note.layer, &note.text),
        Event::Recalled { facts, .. } => one(Layer::Memory, &format!("Recalled {}", counted(facts.len(), "fact"))),
        Event::Trimmed { .. } => one(Layer::Memory, "Left old tool results out of the prompt"),
        Event::Compacted(_) => one(Layer::Memory, "Summarized earlier messages"),
        Event::Context { told, .. } if !told.is_empty() => one(
            Layer::Recovery,
            &format!("Told the model of {} that it had not heard of", counted(told.len(), "action")),
        ),
        Event::Carried(carried) => match &carried.source {
            Some(file) => one(Layer::Evidence, &format!("Attached {}, as outside text", file.title)),
            None => one(Layer::Memory, "Loaded a skill that you named"),
        },
        Event::Plan(plan) => one(Layer::Planning, &plan.summary()),
        Event::Ruled { rulings } => {
            one(Layer::Execution, &format!("Passed {} through the gate", counted(rulings.len(), "call")))
        }
        Event::Reply(made) => {
            made.review.iter().flat_map(|it| &it.doubts).map(|it| (Layer::Reviewer, format!("Doubted {it}"))).collect()
        }
        Event::Step(step) => step_acts(step, trust),
        Event::Halt { reason: Halt::Asked(question), .. } => match &question.about {
            About::Blocked(reason) => one(Layer::Control, &format!("Blocked, because {reason}")),
            About::RedStep { step, .. } => one(Layer::Control, &format!("Stopped to ask about step {step}")),
            About::Choice(choice) => one(Layer::Hypothesis, &format!("Asked you: {}", choice.question)),
        },
        Event::Halt { reason: Halt::SetAside, .. } => one(Layer::Recovery, "Set the interrupted turn aside"),
        _ => Vec::new(),
    }
}

fn step_acts(step: &Step, trust: Trust) -> Vec<(Layer, String)> {
    let layer = match step.status {
        StepStatus::Stale => Some(Layer::WorldModel),
        StepStatus::Unknown => Some(Layer::Recovery),
        StepStatus::Done if step.tool == tools::REMEMBER_NAME => Some(Layer::WorldModel),
        StepStatus::Done if step.evidence.is_confirmed => Some(Layer::Verification),
        _ => None,
    };
    let sources = &step.evidence.sources;
    let outside = if trust == Trust::Untrusted { ", as outside text" } else { "" };
    let evidence =
        (!sources.is_empty()).then(|| format!("{}: {}{outside}", step.summary, counted(sources.len(), "source")));
    layer
        .map(|layer| (layer, step.summary.clone()))
        .into_iter()
        .chain(evidence.map(|act| (Layer::Evidence, act)))
        .collect()
}
