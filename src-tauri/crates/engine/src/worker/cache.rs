//! What the model has already read, so that a turn costs only its new tokens.
//!
//! Attention can forget any tail of what it read. A recurrent layer (Qwen3.5 has them) cannot, so for such a model
//! we save its state at the places where the next prompt is likely to part from this one.

use llama_cpp_2::context::LlamaContext;
use llama_cpp_2::context::session::{LlamaStateSeqFlags, SeqState};
use llama_cpp_2::llama_batch::LlamaBatch;
use llama_cpp_2::token::LlamaToken;
use llama_cpp_2::token::data_array::LlamaTokenDataArray;
use reins_models::ModelError;

use super::Caller;
use crate::protocol::Event;
use crate::rejected;

pub struct Cache<'model> {
    context: LlamaContext<'model>,
    tokens: Vec<LlamaToken>,
    /// The recurrent state after so many tokens, in rising order.
    checkpoints: Vec<(usize, SeqState)>,
}

pub fn shared_length(left: &[LlamaToken], right: &[LlamaToken]) -> usize {
    left.iter().zip(right).take_while(|(left, right)| left == right).count()
}

impl<'model> Cache<'model> {
    pub fn new(context: LlamaContext<'model>) -> Self {
        Self { context, tokens: Vec::new(), checkpoints: Vec::new() }
    }

    /// Reads the prompt, saving a checkpoint at each of `marks`, and returns how many of its tokens were already read.
    pub fn read_prompt(&mut self, prompt: &[LlamaToken], marks: &[usize], caller: Caller) -> Result<usize, ModelError> {
        // The last token is always read again, for its prediction.
        self.rewind(shared_length(&self.tokens, prompt).min(prompt.len().saturating_sub(1)));
        let reused = self.tokens.len();
        // The latest one is kept too: it serves an edit of the message that is being answered.
        let latest = self.checkpoints.last().map(|(length, _)| *length);
        self.checkpoints.retain(|(length, _)| marks.contains(length) || Some(*length) == latest);
        while self.tokens.len() < prompt.len() {
            let start = self.tokens.len();
            if marks.contains(&start)
                && Some(start) != latest
                && let Ok(state) = self.context.state_seq_get(0, LlamaStateSeqFlags::PARTIAL_ONLY)
            {
                self.checkpoints.push((start, state));
            }
            let full_batch = prompt.len().min(start + self.context.n_batch() as usize);
            let end = marks.iter().copied().filter(|mark| *mark > start).fold(full_batch, usize::min);
            self.read(&prompt[start..end], end == prompt.len(), caller)?;
            caller.tell(Event::Working);
        }
        Ok(reused)
    }

    /// Fails if the job has been cancelled. What was read stays cached.
    pub fn read(&mut self, tokens: &[LlamaToken], predict: bool, caller: Caller) -> Result<(), ModelError> {
        if caller.is_gone() {
            return Err(rejected("The reply was cancelled."));
        }
        let mut batch = LlamaBatch::new(tokens.len(), 1);
        for (index, token) in tokens.iter().enumerate() {
            let position = (self.tokens.len() + index) as i32;
            batch.add(*token, position, &[0], predict && index + 1 == tokens.len()).map_err(failed)?;
        }
        self.context.decode(&mut batch).map_err(failed).inspect_err(|_| self.clear())?;
        self.tokens.extend(tokens);
        Ok(())
    }

    /// The scores of the tokens that may come next.
    pub fn prediction(&self) -> LlamaTokenDataArray {
        self.context.token_data_array()
    }

    /// Goes back to `length` tokens, or to fewer if it must.
    fn rewind(&mut self, length: usize) {
        self.checkpoints.retain(|(saved, _)| *saved <= length);
        let forget_from =
            |context: &mut LlamaContext<'_>, start: usize| context.kv_cache_seq_rm(0, Some(start as u32), None).is_ok();
        if forget_from(&mut self.context, length) {
            self.tokens.truncate(length);
        } else if let Some((saved, state)) = self.checkpoints.last()
            && self.context.state_seq_set(state, 0).is_ok()
            && forget_from(&mut self.context, *saved)
        {
            self.tokens.truncate(*saved);
        } else {
            self.clear();
        }
    }

    fn clear(&mut self) {
        self.context.clear_kv_cache();
        self.tokens.clear();
        self.checkpoints.clear();
    }
}

fn failed(error: impl std::fmt::Display) -> ModelError {
    rejected(format!(
        "The built-in model failed to compute ({error}). Close other programs, or choose a smaller model."
    ))
}
