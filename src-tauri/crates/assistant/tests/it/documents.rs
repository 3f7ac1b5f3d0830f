//! Reading, querying and writing documents and calendars.

use reins_assistant::view::{StepStatus, Tier};
use reins_documents::samples;
use serde_json::json;

use crate::rig::*;

const STAND_UP: &str = "BEGIN:VCALENDAR\r\nBEGIN:VEVENT\r\nUID:1\r\nSUMMARY:Stand-up\r\nDTSTART;TZID=America/New_York:20270301T090000\r\n\
    DURATION:PT15M\r\nRRULE:FREQ=WEEKLY\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n";

#[tokio::test]
async fn a_long_pdf_is_paged_and_searchable_from_the_disk_and_from_the_web() {
    let rig = Rig::new();
    let ([site], pdf) = (rig.sites(), samples::long_pdf(40));
    rig.write("terms.pdf", &pdf);
    site.respond("/terms", 200, "application/pdf", &pdf);
    for call in [fetch(site.url("/terms")), read("terms.pdf")] {
        let first = rig.unasked(call.clone()).await.detail;
        assert!(first.len() < 25_000 && first.contains("Clause 1.1") && !first.contains("Clause 40.1"), "{first}");
        let next = first.rsplit('"').nth(1).unwrap();
        assert!(!rig.unasked(with(call.clone(), "from", next)).await.detail.contains("Clause 1.1 "));
        assert_has(rig.unasked(with(call.clone(), "page", 40)).await.detail, "[Page 40 of 40]");
        assert_has(rig.unasked(with(call, "find", "clause 33.7")).await.detail, "Page 33 of 40");
    }
    assert_eq!(site.requests().len(), 1);
}

#[tokio::test]
async fn a_damaged_document_names_the_cause_and_html_can_be_had_as_source() {
    let rig = Rig::new();
    rig.write("cut.xlsx", &samples::long_xlsx(100).unwrap()[..900]);
    rig.refused(read("cut.xlsx"), "the file is damaged").await;
    rig.write("page.html", "<h1>Hello</h1>");
    assert_has(rig.unasked(read("page.html")).await.detail, "# Hello");
    assert_eq!(rig.unasked(with(read("page.html"), "line", 1)).await.detail, "<h1>Hello</h1>");
}

#[tokio::test]
async fn numbers_are_computed() {
    let rig = Rig::new();
    assert_eq!(rig.unasked(("calculate", json!({ "expression": "5 miles to km" }))).await.detail, "8.04672 km");
    let table: Vec<u8> =
        "\u{feff}Ort;Betrag\r\nKöln;1.234,50\r\nKöln;0,25\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    rig.write("kosten.csv", table);
    let sql = |sql: &str| rare("query_table", json!({ "path": "kosten.csv", "sql": sql }));
    assert_has(rig.unasked(sql("SELECT Ort, sum(Betrag) FROM data GROUP BY 1")).await.detail, "| Köln | 1234.75 |");
    assert_eq!(rig.unasked(sql("DELETE FROM data")).await.status, StepStatus::Failed);
}

#[tokio::test]
async fn office_files_are_approved_by_what_they_say_checked_and_undone() {
    let rig = Rig::new();
    let before = rig.tree();
    let sheets = json!([{ "name": "Costs", "rows": [["Item", "Price"], ["=cmd|'/c calc'!A1", 7]] }]);
    let calls = [
        ("a.xlsx", rare("write_spreadsheet", json!({ "path": "a.xlsx", "sheets": sheets })), "calc'!A1"),
        (
            "a.docx",
            rare("write_document", json!({ "path": "a.docx", "markdown": "# Minutes\n\nWe agreed." })),
            "We agreed.",
        ),
    ];
    for (path, call, text) in calls {
        let checks =
            [json!({ "type": "parses", "path": path }), json!({ "type": "contains", "path": path, "text": text })];
        let steps = checks.map(|check| json!({ "title": "Write", "after": [], "check": check }));
        rig.unasked(rare("make_plan", json!({ "goal": "Write", "steps": steps }))).await;
        let asked = rig.round([call]).await;
        assert!(shown(&asked).contains(text) && !shown(&asked).contains("(formula)"), "{}", shown(&asked));
        rig.approve(&asked).await;
        let written = rig.last_step();
        rig.round([finish(1), finish(2)]).await;
        assert!(
            rig.assistant.plan(&rig.chat).unwrap().unwrap().steps.iter().all(|step| step.tier == Some(Tier::Green))
        );
        rig.undo(&written);
    }
    assert_eq!(rig.tree(), before);
    rig.refused(write("fake.docx", "Plain"), "use write_document").await;
}

#[tokio::test]
async fn calendars_are_read_in_the_users_zone_and_a_subscriptions_address_stays_secret() {
    let mut rig = Rig::new();
    rig.move_to("Europe/London");
    let [site] = rig.sites();
    rig.write("work.ics", STAND_UP);
    site.respond("/private-7719.ics", 200, "text/calendar", STAND_UP);
    rig.set("secretStorage", "memory");
    rig.set("calendarSubscriptions", &format!("{} {}", site.url("/private-7719.ics"), site.url("/gone-7719.ics")));
    for path in ["work.ics", ""] {
        let step = rig
            .unasked(rare("read_calendar", json!({ "path": path, "first": "2027-03-08", "last": "2027-03-16" })))
            .await;
        assert_has(&step.detail, "Mon 2027-03-08 14:00 to 14:15 | Stand-up");
        assert_has(&step.detail, "Mon 2027-03-15 13:00 to 13:15 | Stand-up");
    }
    assert_has(rig.last_step().summary, "Not all could be read");
    assert!(!rig.has_on_disk("7719"));

    let asked = rig
        .round([rare(
            "propose_event",
            json!({ "path": "tea.ics", "title": "Tea; at last", "start": "2027-06-01T16:00" }),
        )])
        .await;
    assert_has(shown(&asked), "Tue 2027-06-01 16:00 to Tue 2027-06-01 17:00, Europe/London");
    rig.approve(&asked).await;
    assert_has(
        rig.unasked(rare("read_calendar", json!({ "path": "tea.ics", "first": "2027-06-01" }))).await.detail,
        "16:00 to 17:00 | Tea; at last",
    );
}
