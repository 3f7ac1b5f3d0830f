//! Tells from a model's name which tokenizer it uses, or which known one is nearest.

use super::shape::SIGNS;
use super::weights;

/// Thousandths of a token for each sign.
#[derive(PartialEq)]
pub struct Family {
    pub prose: [u16; SIGNS],
    pub schema: [u16; SIGNS],
}

/// The first match wins, so a distilled model is listed by its base, and a version before its line.
const BY_NAME: [(&[&str], &Family); 12] = [
    (&["smollm3", "llama"], &weights::LLAMA3),
    (&["smollm"], &weights::SMOLLM2),
    (&["qwen3."], &weights::QWEN3_5),
    (&["qwen2", "qwen3", "qwq", "distill-qwen"], &weights::QWEN3),
    (&["qwen"], &weights::QWEN3_5),
    (&["deepseek"], &weights::DEEPSEEK),
    (&["gemma", "gemini"], &weights::GEMMA),
    (&["mistral", "ministral", "magistral", "devstral", "codestral", "pixtral"], &weights::TEKKEN),
    (&["claude", "sonnet", "opus", "haiku"], &weights::CLAUDE),
    (&["gpt-4o", "gpt-4.", "gpt-5", "gpt-6", "gpt-oss", "gpt-chat", "chatgpt", "codex-"], &weights::O200K),
    (&["gpt-4", "gpt-3"], &weights::CL100K),
    (&["o1", "o3", "o4"], &weights::O200K),
];

pub fn recognise(model: &str) -> Option<&'static Family> {
    // An owner or a folder says nothing about the model.
    let name = model.rsplit(['/', '\\']).next()?.to_ascii_lowercase();
    // Two letters could turn up inside any name.
    let matches = |sign: &&str| if sign.len() > 2 { name.contains(sign) } else { name.split('-').next() == Some(sign) };
    BY_NAME.iter().find(|(signs, _)| signs.iter().any(matches)).map(|(_, family)| *family)
}
