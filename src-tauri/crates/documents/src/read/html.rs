//! A saved HTML file as Markdown. All of it is kept: unlike a fetched page, it is not searched for an article.

use dom_query::Document;

pub(super) fn to_markdown(html: &str) -> String {
    let document = Document::from(html);
    document.select("head, script, style, template, svg, [hidden]").remove();
    // An image's address can be the whole image.
    for image in document.select("img").nodes() {
        image.replace_with(&image.tree.new_text(image.attr_or("alt", "")));
    }
    document.select("main, header, footer, nav, aside, address, figcaption, summary, dt, dd").rename("div");
    // Or the cells of an uneven table are joined, 1 and 2 into 12.
    document.select("td, th").append_html(" ");
    document.md(None).to_string()
}
