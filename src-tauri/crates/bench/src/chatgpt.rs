//! Writes conversations as ChatGPT exports them.

use std::fmt::Write;

/// `messages` are times, and texts as JSON strings. The user and the assistant take turns.
pub fn conversation<'a>(id: usize, messages: impl Iterator<Item = (i64, &'a str)>) -> Result<String, std::fmt::Error> {
    let (mut json, mut last) = (format!(r#"{{"id":"{id}","title":"Chat {id}","mapping":{{"n0":{{"message":null}}"#), 0);
    for (at, (time, text)) in messages.enumerate() {
        let role = ["user", "assistant"][at % 2];
        last = at + 1;
        write!(
            json,
            r#","n{last}":{{"id":"n{last}","parent":"n{at}","message":{{"id":"n{last}","author":{{"role":"{role}"}},"#
        )?;
        write!(
            json,
            r#""create_time":{time},"content":{{"content_type":"text","parts":[{text}]}},"recipient":"all"}}}}"#
        )?;
    }
    write!(json, r#"}},"current_node":"n{last}"}}"#)?;
    Ok(json)
}
