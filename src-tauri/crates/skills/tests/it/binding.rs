use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use reins_skills::{ArgumentError, Request, UrlPrefix};
use serde_json::json;

use crate::{declared, github, with};

const ORIGIN: &str = "https://api.github.com";

#[test]
fn a_request_is_fully_bound_and_survives_the_journal() {
    let arguments = json!({"owner": "a", "repo": "b", "title": "\"}, {body}", "labels": ["bug"], "body": null});
    let request = github(ORIGIN, "create_issue").bind(&arguments).unwrap();
    assert_eq!((request.method.writes(), request.url.as_str()), (true, "https://api.github.com/repos/a/b/issues"));
    assert_eq!(request.body, Some(json!({"title": "\"}, {body}", "labels": ["bug"]})));
    assert_eq!(serde_json::from_value::<Request>(json!(request)).unwrap(), request);

    let request =
        github(ORIGIN, "list_issues").bind(&json!({"owner": "a", "repo": "b", "labels": ["x&y", "z"]})).unwrap();
    assert_eq!((request.method.writes(), request.url.query()), (false, Some("labels=x%26y%2Cz&per_page=20")));
}

#[test]
fn bad_arguments_are_named() {
    let operation = github(ORIGIN, "update_issue");
    let good = json!({"owner": "a", "repo": "b", "number": 1});
    let error = |key, value| operation.bind(&with(good.clone(), key, value)).unwrap_err().to_string();
    assert_eq!(error("repo", json!(null)), "repo is required");
    assert_eq!(error("number", json!("1/comments")), "number must be of type integer");
    assert_eq!(error("state", json!("gone")), r#"state must be one of ["open","closed"]"#);
    assert_eq!(error("labels", json!([1])), "labels must be a list whose items are of type string");
    assert_eq!(error("host", json!("x")), r#"there is no argument named "host""#);
    assert!(error("repo", json!("x".repeat(9000))).contains("longer than"));
    for climbing in ["", ".", "..", "../x", "x/..", "x\\..\\y"] {
        assert_eq!(error("repo", json!(climbing)), "repo must be a name, not empty, . or ..");
    }
    assert_eq!(operation.bind(&json!([])), Err(ArgumentError::Shape));
}

#[test]
fn any_text_stays_one_value_in_its_place() {
    let operation = github(ORIGIN, "list_issues");
    let config = ProptestConfig { rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Default::default() };
    let text = "([./\\\\?#&=@:%{} +\n\té]|%2e|%2F|repo|\\{repo\\}){1,8}";
    let check = |(owner, label): (String, String)| {
        let Ok(Request { url, .. }) = operation.bind(&json!({"owner": owner, "repo": "r", "labels": [label]})) else {
            prop_assert!(owner.contains(['.', '/', '\\']));
            return Ok(());
        };
        let decode = |segment| percent_encoding::percent_decode_str(segment).decode_utf8().unwrap();
        prop_assert_eq!((url.origin().ascii_serialization(), url.fragment()), (ORIGIN.to_owned(), None));
        prop_assert_eq!(url.path_segments().unwrap().map(decode).collect::<Vec<_>>(), ["repos", &owner, "r", "issues"]);
        let pairs: Vec<_> = url.query_pairs().collect();
        prop_assert_eq!(pairs, [("labels".into(), label.into()), ("per_page".into(), "20".into())]);
        Ok(())
    };
    TestRunner::new(config).run(&(text, text), check).unwrap();
}

#[test]
fn a_faulty_file_breaks_its_skill_with_the_reason() {
    let schema = json!({"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]});
    let good =
        json!({"name": "get", "description": "", "method": "GET", "url": "https://a.example/{id}", "schema": schema});
    let file = json!({"operations": [good]});
    assert_eq!(declared(format!("\u{feff}{file}")).unwrap().len(), 1);
    let changed = |key, value| json!({"operations": [with(good.clone(), key, value)]});
    for (file, expected) in [
        (changed("url", json!("https://{id}.example/")), "fixed host"),
        (changed("url", json!("https://a.example{id}")), "fixed host"),
        (changed("url", json!("https://me:key@a.example/{id}")), "without a user name"),
        (changed("url", json!("file:///{id}")), "must start with http"),
        (changed("url", json!("https://a.example/{id")), "braces"),
        (changed("url", json!("https://a.example/{id}?b={other}")), "{other} must be both"),
        (changed("url", json!("https://a.example/")), "{id} must be both"),
        (changed("schema", with(schema.clone(), "required", json!([]))), "must require it"),
        (changed("method", json!("FETCH")), "expected one of `GET`"),
        (changed("body", json!({})), "no body"),
        (changed("name", json!("a b")), "a name is"),
        (changed("readOnly", json!(true)), "unknown field `readOnly`"),
        (json!({"operations": [good, good]}), "two operations"),
        (with(file.clone(), "headers", json!({"X-HTTP-Method-Override": "DELETE"})), "cannot be set"),
        (with(file.clone(), "credential", json!({"prefix": "http://a.example"})), "must be an https address"),
        (with(file.clone(), "credential", json!({"prefix": "https://a.example", "format": "x"})), "{credential}"),
    ] {
        let why = declared(&file).unwrap_err();
        assert!(why.starts_with("operations.json: ") && why.contains(expected), "{file}: {why}");
    }
}

#[test]
fn a_prefix_covers_one_origin_and_whole_path_segments() {
    for prefix in ["https://api.example.com/v1", "https://API.example.com:443/v1/"] {
        let covers = |url: &str| prefix.parse::<UrlPrefix>().unwrap().covers(&url.parse().unwrap());
        assert!(covers("https://api.example.com/v1") && covers("https://api.example.com/v1/a?b"));
        for url in [
            "https://api.example.com/v10",
            "https://api.example.com/v1/../admin",
            "http://api.example.com/v1",
            "https://api.example.com:8443/v1",
            "https://api.example.com.other.example/v1",
            "https://api.example.com@other.example/v1",
        ] {
            assert!(!covers(url), "{url}");
        }
    }
}
