//! Turns a rendered prompt into tokens, such that only the template's own text can become a control token.

use llama_cpp_2::token::LlamaToken;
use llama_cpp_2::token_type::LlamaTokenAttr;
use llama_cpp_2::vocab::LlamaVocab;

use crate::chat::SEAM;

pub fn spelling(vocab: &LlamaVocab<'_>, token: LlamaToken) -> String {
    // llama.cpp gives -1 for a token that the model does not have.
    let text = (token.0 >= 0).then(|| vocab.text(token)).flatten();
    text.map(|text| text.to_string_lossy().into_owned()).unwrap_or_default()
}

/// The spellings that mean something to the model. Many models file markup such as `</tool_response>` under
/// "user-defined", where others keep runs of spaces or HTML tags: the template shows which are markup.
pub fn control_spellings(vocab: &LlamaVocab<'_>, template: &str) -> Vec<String> {
    let is_markup = |text: &str| !text.trim().is_empty() && template.contains(text);
    let is_control = |token: &LlamaToken| {
        let kind = vocab.attr(*token);
        kind.intersects(LlamaTokenAttr::Control | LlamaTokenAttr::Unknown)
            || vocab.is_eog(*token)
            || (kind.contains(LlamaTokenAttr::UserDefined) && is_markup(&spelling(vocab, *token)))
    };
    (0..vocab.n_tokens()).map(LlamaToken).filter(is_control).map(|token| spelling(vocab, token)).collect()
}

pub fn tokenize(vocab: &LlamaVocab<'_>, prompt: &str) -> Vec<LlamaToken> {
    let mut tokens: Vec<LlamaToken> =
        prompt.split(SEAM).flat_map(|piece| vocab.tokenize(piece.as_bytes(), false, true)).collect();
    if vocab.should_add_bos() && tokens.first() != Some(&vocab.bos()) {
        tokens.insert(0, vocab.bos());
    }
    tokens
}
