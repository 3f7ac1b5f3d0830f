use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use reins_mcp::{Definition, PasteError, parse};
use secrecy::ExposeSecret;
use serde_json::{Value, json};

const ENTRY: &str = r#""files": {"command": "npx", "args": ["-y", "@scope/server-files", 8], "env": {"KEY": "abc"}}"#;

fn one(entry: Value) -> reins_mcp::Pasted {
    parse(&json!({"it": entry}).to_string()).unwrap().remove(0)
}

#[test]
fn every_usual_wrapping_gives_the_same_server() {
    let wrappings = [
        r#"{"mcpServers": {@}, "theme": "dark"}"#,
        r#"{"servers": {@}, "inputs": []}"#,
        r#"{"mcp": {"servers": {@}}}"#,
        r#""mcpServers": {@},"#,
        "{@}",
        "@,",
        "// a note\n@ // another",
        "\u{feff}```json\r\n{\"mcpServers\": {@,},}\r\n```\r\n",
        r#"{@, "off": {"command": "x", "disabled": true}}"#,
    ];
    let expected = json!([{
        "name": "files", "type": "stdio", "command": "npx", "args": ["-y", "@scope/server-files", "8"],
        "secretArgs": [], "env": ["KEY"],
    }]);
    for wrapping in wrappings {
        let pasted = parse(&wrapping.replace('@', ENTRY)).unwrap_or_else(|error| panic!("{wrapping}: {error}"));
        assert_eq!(json!(pasted.iter().map(|it| &it.definition).collect::<Vec<_>>()), expected, "{wrapping}");
        assert_eq!(pasted[0].secrets[&pasted[0].definition.secret_names()[0]].expose_secret(), "abc");
    }
}

#[test]
fn secrets_in_arguments_and_addresses_are_split_off() {
    let arguments = [
        ("--token=hunter2", "--token=[secret]"),
        ("--api-key", "--api-key"),
        ("hunter2", "[secret]"),
        ("-e", "-e"),
        ("GITHUB_TOKEN", "GITHUB_TOKEN"),
        ("ghcr.io/github/github-mcp-server:v1.2", "ghcr.io/github/github-mcp-server:v1.2"),
        ("DB_PASSWORD=hunter2", "DB_PASSWORD=[secret]"),
        ("Authorization: Bearer hunter2", "Authorization: [secret]"),
        ("postgresql://me:hunter2@db/app", "postgresql://me:[secret]@db/app"),
        ("--pin_pwd=e&pin_pwd=e&pin_pwd=t", "--pin_pwd=[secret]&pin_pwd=[secret]&pin_pwd=[secret]"),
        ("sk-abcdefghij0123456789abc", "[secret]"),
    ];
    let pasted = one(json!({"command": "x", "args": arguments.map(|it| it.0)}));
    assert_eq!(json!(pasted.definition)["args"], json!(arguments.map(|it| it.1)));
    assert_eq!(pasted.secrets.len(), 7);

    for (url, shown) in [
        ("https://example.com/mcp?tools=a&exaApiKey=hunter2", "https://example.com/mcp?tools=a&exaApiKey=[secret]"),
        ("https://example.com/s/abcdefghij0123456789/mcp", "https://example.com/s/[secret]/mcp"),
        ("http://localhost:3000/mcp", "http://localhost:3000/mcp"),
    ] {
        assert_eq!(json!(one(json!({"serverUrl": url})).definition)["url"], shown);
    }
}

#[test]
fn the_fingerprint_follows_the_program_and_not_the_secrets() {
    let of = |package: &str, key: &str| {
        one(json!({"command": "npx", "args": [package, "--key", key], "env": {"A": key}})).definition.fingerprint()
    };
    assert_eq!(of("a", "old"), of("a", "new"));
    assert_ne!(of("a", "old"), of("b", "old"));
}

#[test]
fn mistakes_are_named() {
    for (pasted, expected) in [
        ("", "no enabled server"),
        (r#"{"mcpServers": {}}"#, "no enabled server"),
        ("{\n\"a\": {\"command\": }}", "line 2"),
        ("{“a”: {}}", "curly quotes"),
        (r#"{"command": "npx"}"#, "has no name"),
        (r#"{"a": {"args": []}}"#, "either a command or a url"),
        (r#"{"a": {"command": "npx -y thing"}}"#, "arguments go in args"),
        (r#"{"a": {"command": "./server"}}"#, "full path"),
        (r#"{"a": {"command": "x", "args": "-y"}}"#, "must be a list"),
        (r#"{"a": {"command": "x", "args": ["C:\bin"]}}"#, "backslash"),
        (r#"{"a": {"command": "x", "args": ["C:\temp"]}}"#, "backslash"),
        (r#"{"a": {"command": "x", "args": ["C:\Users"]}}"#, "backslash"),
        (r#"{"a": {"command": "x", "cwd": "."}}"#, "cwd is not supported"),
        (r#"{"a": {"command": "x", "env": {"KEY": "${input:key}"}}}"#, "KEY holds a ${…} placeholder"),
        (r#"{"a": {"url": "https://example.com", "headers": {"A": "Bearer ${KEY}"}}}"#, "placeholder"),
        (r#"{"a": {"url": "https://example.com", "headers": {"A": "b\r\nC: d"}}}"#, "line break"),
        (r#"{"a": {"url": "http://example.com/mcp"}}"#, "must start with https"),
        (r#"{"a": {"type": "sse", "url": "https://example.com/sse"}}"#, "streamable HTTP"),
        (&"[".repeat(50_000), "not valid JSON"),
    ] {
        let error = parse(pasted).unwrap_err().to_string();
        assert!(error.contains(expected), "{pasted:.80}: {error}");
    }
    assert_eq!(parse(&" ".repeat(100_001)).unwrap_err(), PasteError::TooLong);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_value_is_saved_exactly_and_never_serialised(value in "Zq[ -#%-~é€]{0,30}", argument in "[^$\\p{C}]{0,30}") {
        let pasted = one(json!({"command": "x", "args": ["--token", value, argument], "env": {"A": value}}));
        let saved = json!(pasted.definition);
        prop_assert_eq!(&saved["args"][1], "[secret]");
        prop_assert_eq!(&saved["env"], &json!(["A"]));
        prop_assert_eq!(pasted.secrets.values().filter(|it| it.expose_secret() == value).count(), 2);
        prop_assert_eq!(serde_json::from_value::<Definition>(saved).unwrap(), pasted.definition);
    }
}
