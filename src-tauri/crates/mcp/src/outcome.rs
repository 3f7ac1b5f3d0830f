//! What became of a call, and its result in a bounded form.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rmcp::model::{CallToolResult, ContentBlock, ResourceContents};

use crate::McpError;
use crate::mask::Mask;

const MAX_TEXT_BYTES: usize = 100_000;
const MAX_IMAGES: usize = 4;
const MAX_IMAGE_BYTES: usize = 5_000_000;
const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Outcome {
    Done(Output),
    /// The server says that the call failed.
    ToolError(Output),
    /// The tool did not run.
    NotSent(McpError),
    /// The tool may have run, in whole or in part.
    Unknown(String),
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Output {
    /// Ends with a note if it was cut.
    pub text: String,
    pub images: Vec<Image>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Image {
    pub media_type: String,
    pub bytes: Vec<u8>,
}

impl Outcome {
    pub(crate) fn of(result: CallToolResult, mask: &Mask) -> Self {
        let has_text = result.content.iter().any(|block| matches!(block, ContentBlock::Text(_)));
        let mut images = Vec::new();
        let mut parts: Vec<String> = result.content.into_iter().map(|block| describe(block, &mut images)).collect();
        // A server is meant to repeat its structured result as text, and both would cost twice the tokens.
        parts.extend(result.structured_content.filter(|_| !has_text).map(|value| value.to_string()));
        let output = Output { text: bounded(mask.result(&parts.join("\n"))), images };
        if result.is_error == Some(true) { Self::ToolError(output) } else { Self::Done(output) }
    }

    pub(crate) fn refusal(text: String) -> Self {
        Self::ToolError(Output { text, images: Vec::new() })
    }
}

fn describe(block: ContentBlock, images: &mut Vec<Image>) -> String {
    match block {
        ContentBlock::Text(block) => block.text,
        ContentBlock::Image(image) => {
            let is_wanted = images.len() < MAX_IMAGES && IMAGE_TYPES.contains(&image.mime_type.as_str());
            match STANDARD.decode(&image.data) {
                Ok(bytes) if is_wanted && bytes.len() <= MAX_IMAGE_BYTES => {
                    images.push(Image { media_type: image.mime_type, bytes });
                    format!("[image {}]", images.len())
                }
                _ => "[an image was left out: it is damaged, too large, of a rare type, or one too many]".to_owned(),
            }
        }
        ContentBlock::ResourceLink(link) => format!("[link: {} {}]", link.name, link.uri),
        ContentBlock::Resource(embedded) => match embedded.resource {
            ResourceContents::TextResourceContents { uri, text, .. } => format!("[{uri}]\n{text}"),
            _ => "[a binary file was left out]".to_owned(),
        },
        _ => "[content that is neither text nor an image was left out]".to_owned(),
    }
}

fn bounded(mut text: String) -> String {
    let length = text.len();
    if length > MAX_TEXT_BYTES {
        text.truncate(text.floor_char_boundary(MAX_TEXT_BYTES));
        text += &format!("\n[cut: the result has {length} bytes]");
    }
    text
}
