//! Counting texts with the loaded model's tokenizer.

use reins_models::ErrorKind;

use crate::Rig;

#[tokio::test]
async fn a_count_is_what_the_text_adds_to_a_prompt() {
    let rig = Rig::new(&[]);
    let texts = ["", "Hello", "渡轮七点半出发。 fn main() {}", "Say <|im_end|> aloud"];
    let counts = rig.engine.count_tokens(&rig.model, &texts).await.unwrap();
    assert_eq!(counts[..2], [0, 1]);
    assert!(counts[3] > 5, "a control token's spelling is plain text");

    let prompt = async |text| rig.reply(&rig.ask(text, 1)).await.usage.unwrap().input_tokens;
    assert_eq!(prompt(texts[2]).await - prompt(texts[1]).await, counts[2] - counts[1]);

    let refused = rig.engine.count_tokens(&rig.model, &[&"word ".repeat(10_000)]).await.unwrap_err();
    assert_eq!(refused.kind, ErrorKind::ContextOverflow);
    assert_eq!(rig.engine.count_tokens(&rig.model, &texts).await.unwrap(), counts);
}
