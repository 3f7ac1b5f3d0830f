//! Words that count steps or say how far one has got, in all the languages at once. They are given in lower case.

const CARDINALS: [&str; 10] = [
    "one uno eins 一",
    "two both dos deux zwei 二 两",
    "three tres trois drei 三",
    "four cuatro quatre vier 四",
    "five cinco cinq fünf 五",
    "six seis sechs 六",
    "seven 七",
    "eight 八",
    "nine 九",
    "ten 十",
];
const ORDINALS: [&str; 8] = [
    "first 1st primer primero première erste ersten",
    "second 2nd segundo deuxième zweite zweiten",
    "third 3rd tercer tercero troisième dritte dritten",
    "fourth 4th cuarto quatrième vierte vierten",
    "fifth 5th",
    "sixth 6th",
    "seventh 7th",
    "eighth 8th",
];

fn place(table: &[&str], word: &str) -> Option<usize> {
    table.iter().position(|forms| forms.split(' ').any(|form| form == word)).map(|index| index + 1)
}

pub fn cardinal(word: &str) -> Option<usize> {
    word.parse().ok().or_else(|| place(&CARDINALS, word))
}

pub fn ordinal(word: &str) -> Option<usize> {
    place(&ORDINALS, word)
}

pub fn is_last(word: &str) -> bool {
    matches!(word, "last" | "final" | "remaining" | "último" | "dernière" | "letzte" | "letzten")
}

pub fn is_tick(word: &str) -> bool {
    matches!(word, "✅" | "✓" | "✔" | "☑" | "[x]" | "[X]")
}

/// Says that a step is still to do, or done only in part.
pub fn is_pending(word: &str) -> bool {
    const WORDS: &str = "next pending remain remains left leaves leaving open progress started starting begun \
        began underway waiting awaiting blocked skipped todo outstanding upcoming halfway part mostly \
        some working moving yet falta faltan queda reste offen";
    place(&[WORDS], word).is_some()
}

/// The plain form of an irregular past tense.
pub fn plain_form(word: &str) -> Option<&'static str> {
    Some(match word {
        "wrote" | "written" => "write",
        "sent" => "send",
        "chose" | "chosen" => "choose",
        "bought" => "buy",
        "built" => "build",
        "found" => "find",
        "made" => "make",
        "paid" => "pay",
        "ran" => "run",
        "took" | "taken" => "take",
        "drew" | "drawn" => "draw",
        "set" => "set",
        _ => return None,
    })
}
