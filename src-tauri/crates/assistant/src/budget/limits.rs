//! The limits that the user set, and how they are reported.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use reins_store::{Nanos, Span, Totals, Tx};

use super::{JobBudget, as_dollars, as_nanos};
use crate::phrase::{counted, dollars};
use crate::settings::{Field, Settings, fields};
use crate::view::LimitView;
use crate::{Problem, ProblemCode, Result};

const THRESHOLDS: [i64; 4] = [100, 90, 75, 50];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Shadow,
    Warn,
    Enforce,
}

impl Mode {
    pub fn of(settings: &Settings) -> Self {
        match settings.text(fields::BUDGET_MODE).as_str() {
            "shadow" => Self::Shadow,
            "warn" => Self::Warn,
            _ => Self::Enforce,
        }
    }
}

#[derive(Debug, Clone)]
enum Scope {
    Conversation(String),
    CallsIn(String),
    Day,
    Month,
    Job(String),
}

#[derive(Debug, Clone)]
pub struct Limit {
    scope: Scope,
    /// Nanos, or calls.
    pub amount: i64,
    setting: Option<&'static Field>,
}

pub fn today(zone: &TimeZone) -> Date {
    zone.to_datetime(Timestamp::now()).date()
}

pub fn limits(settings: &Settings, conversation: Option<&str>, job: Option<&JobBudget>) -> Vec<Limit> {
    let conversation = || conversation.map(str::to_owned);
    let set = [
        (fields::CONVERSATION_LIMIT, conversation().map(Scope::Conversation)),
        (fields::CALL_LIMIT, conversation().map(Scope::CallsIn)),
        (fields::DAY_LIMIT, Some(Scope::Day)),
        (fields::MONTH_LIMIT, Some(Scope::Month)),
    ];
    let limit = |(field, scope): (&'static Field, Option<Scope>)| {
        let value: f64 = settings.text(field).parse().ok()?;
        let amount = if field == fields::CALL_LIMIT { value as i64 } else { as_nanos(value) };
        Some(Limit { scope: scope?, amount, setting: Some(field) })
    };
    let of_job = job.map(|budget| Limit { scope: Scope::Job(budget.job.clone()), amount: budget.nanos, setting: None });
    set.into_iter().filter_map(limit).chain(of_job).collect()
}

impl Limit {
    /// `None` for a limit on calls.
    pub fn nanos(&self) -> Option<Nanos> {
        (!matches!(self.scope, Scope::CallsIn(_))).then_some(self.amount)
    }

    /// Nobody is there to read a warning when a job runs.
    pub fn is_always_enforced(&self) -> bool {
        matches!(self.scope, Scope::Job(_))
    }

    pub fn totals(&self, tx: &Tx, today: Date) -> Result<Totals> {
        let month = today.first_of_month().to_string();
        Ok(match &self.scope {
            Scope::Conversation(id) | Scope::CallsIn(id) => tx.totals(Span::Conversation(id))?,
            Scope::Day => tx.totals(Span::Since(&today.to_string()))?,
            Scope::Month => tx.totals(Span::Since(&month))?,
            Scope::Job(job) => tx.totals(Span::JobSince(job, &month))?,
        })
    }

    pub fn used(&self, totals: &Totals) -> i64 {
        if self.nanos().is_some() { totals.nanos - totals.held_nanos } else { totals.calls.into() }
    }

    fn name(&self) -> &'static str {
        match self.scope {
            Scope::Conversation(_) => "this conversation's budget",
            Scope::CallsIn(_) => "this conversation's call limit",
            Scope::Day => "today's budget",
            Scope::Month => "this month's budget",
            Scope::Job(_) => "this job's monthly budget",
        }
    }

    fn standing(&self, used: i64) -> String {
        match self.nanos() {
            Some(cap) => format!("{} of {}", dollars(as_dollars(used)), dollars(as_dollars(cap))),
            None => format!("{used} of {}", counted(self.amount as usize, "call")),
        }
    }

    pub fn refusal(&self, totals: &Totals, why: &str) -> Problem {
        let remedy = self.setting.map_or("the job's budget", |field| field.key);
        let message = format!(
            "Stopped by {}: {} used. {why}. Raise {remedy} to go on.",
            self.name(),
            self.standing(self.used(totals))
        );
        Problem::new(ProblemCode::BudgetSpent, message)
    }

    /// The highest threshold that the charge just settled has crossed.
    pub fn notice(&self, tx: &Tx, today: Date, nanos: Nanos, is_call: bool) -> Result<Option<String>> {
        let after = self.used(&self.totals(tx, today)?);
        let before = after - if self.nanos().is_some() { nanos } else { is_call.into() };
        let reaches = |used: i64, percent: i64| i128::from(used) * 100 >= i128::from(self.amount) * i128::from(percent);
        let crossed = THRESHOLDS.into_iter().find(|&percent| !reaches(before, percent) && reaches(after, percent));
        Ok(crossed.map(|percent| format!("You have used {percent}% of {}: {}.", self.name(), self.standing(after))))
    }

    pub fn view(&self, tx: &Tx, today: Date) -> Result<LimitView> {
        let used = self.used(&self.totals(tx, today)?);
        let mut label = self.name().to_owned();
        label[..1].make_ascii_uppercase();
        Ok(LimitView {
            key: self.setting.map(|field| field.key.to_owned()).unwrap_or_default(),
            label,
            standing: self.standing(used),
            percent: (i128::from(used) * 100).checked_div(self.amount.into()).unwrap_or(100).min(999) as u32,
        })
    }
}
