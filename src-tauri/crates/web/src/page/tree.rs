//! Parses HTML within limits. By the standard's own rules, a few kilobytes of markup can take minutes or gigabytes.

use dom_query::{Document, NodeData, NodeId};
use encoding_rs::Encoding;
use html5ever::TokenizerResult;
use html5ever::tokenizer::{BufferQueue, Token, TokenSink, TokenSinkResult, Tokenizer};
use html5ever::tree_builder::{Tracer, TreeBuilder, TreeBuilderOpts};

use crate::WebError;
use crate::http::{IsAbandoned, MAX_BYTES};

const MAX_NODES: usize = 400_000;
const MAX_DEPTH: usize = 256;
const MAX_ATTRIBUTE_BYTES: usize = 4096;
/// Lines times the depth of the lists and quotes that they are in, since Markdown indents each line.
const MAX_INDENTS: usize = 2_000_000;
/// The limits are checked between chunks.
const CHUNK_BYTES: usize = 1024;
const CHARSET_SCAN_BYTES: usize = 4096;
const USED_ATTRIBUTES: [&str; 10] = ["href", "class", "id", "role", "style", "hidden", "alt", "start", "action", "src"];

pub(crate) struct Parsed {
    pub document: Document,
    /// Each node's size times its depth: the cost of any pass that reads every subtree.
    pub weight: usize,
}

pub(crate) fn parse(html: &str, is_abandoned: IsAbandoned) -> Result<Parsed, WebError> {
    // Without scripting, what a page offers in `<noscript>` is read as markup.
    let options = TreeBuilderOpts { scripting_enabled: false, ..Default::default() };
    let tokenizer = Tokenizer::new(Pruned(TreeBuilder::new(Document::default(), options)), Default::default());
    let (builder, input) = (&tokenizer.sink.0, BufferQueue::default());
    let mut rest = html;
    while !rest.is_empty() {
        let chunk;
        (chunk, rest) = rest.split_at(rest.floor_char_boundary(CHUNK_BYTES));
        input.push_back(chunk.into());
        while !matches!(tokenizer.feed(&input), TokenizerResult::Done) {}
        builder.sink.errors.take();

        let open = OpenElements::default();
        builder.trace_handles(&open);
        // Formatting elements are traced twice.
        limit(open.0.get() / 2, MAX_DEPTH, "levels of nesting")?;
        limit(builder.sink.tree.len(), MAX_NODES, "elements")?;
        if is_abandoned() {
            return Err(WebError::Malformed("parsing was given up".into()));
        }
    }
    tokenizer.end();
    let document = tokenizer.sink.0.sink;
    Ok(Parsed { weight: weigh(&document)?, document })
}

pub(super) fn meta_charset(bytes: &[u8]) -> Option<&'static Encoding> {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(CHARSET_SCAN_BYTES)]);
    let parser = html5ever::parse_document(Document::default(), Default::default());
    parser.input_buffer.push_back(start.as_ref().into());
    loop {
        match parser.tokenizer.feed(&parser.input_buffer) {
            // A label that could be read as ASCII cannot mean UTF-16, whatever it says.
            TokenizerResult::EncodingIndicator(label) => {
                return Encoding::for_label(label.as_bytes()).map(Encoding::output_encoding);
            }
            TokenizerResult::Script(_) => {}
            TokenizerResult::Done => return None,
        }
    }
}

fn weigh(document: &Document) -> Result<usize, WebError> {
    let (mut weight, mut total_bytes, mut indents) = (0, 0, 0);
    let mut pending = vec![(document.root(), 0, 0)];
    while let Some((node, depth, indent)) = pending.pop() {
        let (bytes, lines) = node.query_or((0, 0), |node| match &node.data {
            NodeData::Text { contents } => (contents.len(), contents.matches('\n').count()),
            NodeData::Element(element) => (element.attrs.iter().map(|attribute| attribute.value.len()).sum(), 1),
            _ => (0, 0),
        });
        weight += depth * (1 + bytes / 32);
        total_bytes += bytes;
        indents += indent * lines;
        limit(depth, MAX_DEPTH, "levels of nesting")?;
        limit(total_bytes, 3 * MAX_BYTES, "bytes once parsed")?;
        limit(indents, MAX_INDENTS, "indents in lists and quotes")?;
        let indent = indent + usize::from(["ul", "ol", "blockquote"].iter().any(|name| node.has_name(name)));
        pending.extend(node.children_it(false).map(|child| (child, depth + 1, indent)));
    }
    Ok(weight)
}

fn limit(count: usize, most: usize, what: &str) -> Result<(), WebError> {
    if count > most { Err(WebError::TooLarge(format!("it has more than {most} {what}"))) } else { Ok(()) }
}

/// Keeps unused attributes from the tree builder, which copies them each time that it reopens an unclosed tag.
struct Pruned(TreeBuilder<NodeId, Document>);

impl TokenSink for Pruned {
    type Handle = NodeId;

    fn process_token(&self, mut token: Token, line: u64) -> TokenSinkResult<NodeId> {
        if let Token::TagToken(tag) = &mut token {
            tag.attrs
                .retain(|one| USED_ATTRIBUTES.contains(&&*one.name.local) && one.value.len() <= MAX_ATTRIBUTE_BYTES);
        }
        self.0.process_token(token, line)
    }

    fn end(&self) {
        self.0.end();
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&self) -> bool {
        self.0.adjusted_current_node_present_but_not_in_html_namespace()
    }
}

#[derive(Default)]
struct OpenElements(std::cell::Cell<usize>);

impl Tracer for OpenElements {
    type Handle = NodeId;

    fn trace_handle(&self, _: &NodeId) {
        self.0.update(|count| count + 1);
    }
}
