//! The usage report. The window and the terminal draw the same one.

use reins_models::{Backend, TextKind, TokenCounts};

use super::Assistant;
use crate::budget::{self, report};
use crate::log::{Branch, Event};
use crate::routing::Target;
use crate::settings::{Settings, fields};
use crate::view::{ContextRow, ContextUsage, Proposal, UsageReport};
use crate::{Problem, Result, prompt};

const PROPOSED_MONTHLY_USD: &str = "20";

impl Assistant {
    /// Spending and limits and, for a conversation, what its last prompt was made of. Makes no model call.
    pub async fn usage(&self, conversation: Option<&str>) -> Result<UsageReport> {
        let settings = self.core.settings()?;
        let conversation = conversation.map(|id| self.core.conversation(id)).transpose()?;
        let context = match &conversation {
            Some(found) => {
                self.context_usage(&settings, self.core.store.read(|tx| Branch::live(tx, found.head))?).await
            }
            None => None,
        };
        let today = budget::today(&self.core.zone());
        self.core.store.write(|tx| {
            budget::settle_abandoned(&self.core.store, tx)?;
            Ok::<_, Problem>(UsageReport {
                context,
                ..report(tx, &settings, today, conversation.as_ref().map(|found| found.id.as_str()))?
            })
        })
    }

    async fn context_usage(&self, settings: &Settings, mut branch: Branch) -> Option<ContextUsage> {
        branch.0.truncate(branch.0.iter().rposition(|logged| matches!(logged.event, Event::Reply(_)))? + 1);
        let Event::Reply(made) = branch.0.pop()?.event else { return None };
        let total = made.reply.usage.map(|usage| usage.input_tokens).filter(|total| *total > 0)?;
        let parts = prompt::parts(&branch, made.had_tools);
        let texts: Vec<(TextKind, &str)> = parts.iter().map(|part| (part.kind, part.text.as_str())).collect();
        let target = Target::of(&self.core, settings, made.backend, Some(made.model.clone())).await.ok();
        let counts = self.count_tokens(target.as_ref(), &made.model, &texts).await;

        let sum = |row: &str| {
            parts.iter().zip(&counts.tokens).filter(|(part, _)| part.row == row).map(|(_, tokens)| tokens).sum::<u32>()
        };
        // Estimates can overshoot. The later rows give way, so that the fixed ones keep their figures.
        let mut left = total;
        let mut take = |name: &str, tokens: u32| {
            let tokens = tokens.min(left);
            left -= tokens;
            ContextRow { name: name.to_owned(), tokens }
        };
        let mut rows: Vec<ContextRow> = prompt::ROWS.iter().map(|row| take(row, sum(row))).collect();
        rows.push(take("Conversation", u32::MAX));
        let window = match &target {
            Some(target) => target.window(&self.core).await,
            None => None,
        };
        Some(ContextUsage { model: made.model, total, window, rows, exact: counts.exact })
    }

    async fn count_tokens(&self, target: Option<&Target>, model: &str, texts: &[(TextKind, &str)]) -> TokenCounts {
        let counted = match target {
            Some(target) if target.endpoint.backend == Backend::Builtin => {
                let plain: Vec<&str> = texts.iter().map(|(_, text)| *text).collect();
                self.core
                    .engine
                    .count_tokens(model, &plain)
                    .await
                    .ok()
                    .map(|tokens| TokenCounts { tokens, exact: true })
            }
            Some(target) => Some(self.core.models.count_tokens(&target.endpoint, model, texts).await),
            None => None,
        };
        let estimate = |(kind, text): &(TextKind, &str)| reins_models::estimate_tokens(model, *kind, text);
        counted.unwrap_or_else(|| TokenCounts { tokens: texts.iter().map(estimate).collect(), exact: false })
    }

    /// What to offer after the setting `key` was saved: a monthly cap, if it is a paid key and there is no cap.
    pub fn proposal_after(&self, key: &str) -> Result<Option<Proposal>> {
        let settings = self.core.settings()?;
        let is_paid_key =
            key.to_lowercase().ends_with("apikey") && key != fields::RESEND_KEY.key || key == fields::PROXY_TOKEN.key;
        Ok((is_paid_key && !settings.is_set(fields::MONTH_LIMIT)).then(|| Proposal {
            question: format!("This key can spend money. Stop at ${PROPOSED_MONTHLY_USD} a month?"),
            key: fields::MONTH_LIMIT.key.to_owned(),
            value: PROPOSED_MONTHLY_USD.to_owned(),
        }))
    }
}
