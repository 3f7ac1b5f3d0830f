//! A tool template in each format, shared by the unit and integration tests.

pub const HERMES: &str = "<tool_call>\n{{ call | tojson }}\n</tool_call>";
pub const XML: &str = "<tool_call>\n<function={{ call.name }}>\n{% for key, value in call.arguments.items() %}\
    <parameter={{ key }}>\n{{ value if value is string else value | tojson }}\n</parameter>\n{% endfor %}\
    </function>\n</tool_call>";

pub fn with_calls(call: &str) -> String {
    include_str!("chatml.jinja").replace("%}CALL{%", &format!("%}}{call}{{%"))
}
