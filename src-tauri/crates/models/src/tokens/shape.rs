//! Reduces a text to counts of what tends to start a new token, which a family's weights turn into an estimate.

/// The order is that of the weights.
#[derive(Clone, Copy)]
enum Sign {
    SpacedWord,
    /// After one mark, which many tokenizers join to the word: `.len`, `_id`.
    MarkedWord,
    /// After a mark that is rarely joined.
    QuotedWord,
    /// The next part of a camelCase name.
    Hump,
    BareWord,
    Capitalised,
    FurtherCapital,
    /// A word's letters from the ninth.
    Tail,
    /// These four tell English words from abbreviations, other languages and random strings.
    ThirdConsonant,
    RareLetter,
    OpenEnding,
    LetterBesideDigit,
    Digit,
    DigitTriple,
    SpacedNumber,
    Mark,
    SecondMark,
    FurtherMark,
    RepeatedMark,
    LineBreak,
    LineBreakAfterMark,
    FurtherLineBreak,
    /// A second space in a row, or a first tab.
    Gap,
    Indent,
    FurtherSpace,
    Han,
    Kana,
    Hangul,
    WideMark,
    /// A space that no ASCII word or mark takes up.
    SpaceBeforeOther,
    Accented,
    Cyrillic,
    /// Greek, Hebrew, Arabic and their neighbours.
    TwoByte,
    /// Indic and South-East Asian scripts.
    ThreeByte,
    Symbol,
    Emoji,
}

pub const SIGNS: usize = Sign::Emoji as usize + 1;

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Letter,
    Digit,
    Mark,
    Space,
    Break,
    Other,
}

struct Scan {
    counts: [u64; SIGNS],
    previous: char,
    class: Class,
    /// The class of the run before this one, and this one's length so far.
    before: Class,
    run: usize,
    word: usize,
    consonants: usize,
}

pub fn shape(text: &str) -> [u64; SIGNS] {
    let (class, before) = (Class::Other, Class::Other);
    let mut scan = Scan { counts: [0; SIGNS], previous: '\0', class, before, run: 0, word: 0, consonants: 0 };
    text.chars().for_each(|next| scan.read(next));
    scan.counts
}

impl Scan {
    fn add(&mut self, sign: Sign) {
        self.add_if(true, sign);
    }

    fn add_if(&mut self, holds: bool, sign: Sign) {
        self.counts[sign as usize] += u64::from(holds);
    }

    fn read(&mut self, next: char) {
        let class = match next {
            'a'..='z' | 'A'..='Z' => Class::Letter,
            '0'..='9' => Class::Digit,
            ' ' | '\t' => Class::Space,
            '\n' | '\r' => Class::Break,
            '!'..='~' => Class::Mark,
            _ => Class::Other,
        };
        let ended_run = self.run;
        if class != self.class {
            let is_open =
                self.class == Class::Letter && self.word > 3 && matches!(self.previous, 'a' | 'i' | 'o' | 'u');
            self.add_if(is_open, Sign::OpenEnding);
            let pair = (self.class, class);
            let is_mixed = matches!(pair, (Class::Letter, Class::Digit) | (Class::Digit, Class::Letter));
            self.add_if(is_mixed, Sign::LetterBesideDigit);
            (self.before, self.class, self.run) = (self.class, class, 0);
        }
        self.run += 1;
        match class {
            Class::Letter => self.letter(next, ended_run),
            Class::Digit => {
                self.add(Sign::Digit);
                self.add_if(self.run % 3 == 1, Sign::DigitTriple);
                self.add_if(self.previous == ' ', Sign::SpacedNumber);
            }
            Class::Mark => self.add(match self.run {
                1 => Sign::Mark,
                _ if next == self.previous => Sign::RepeatedMark,
                2 => Sign::SecondMark,
                _ => Sign::FurtherMark,
            }),
            Class::Break if self.run > 1 => self.add(Sign::FurtherLineBreak),
            Class::Break if self.before == Class::Mark => self.add(Sign::LineBreakAfterMark),
            Class::Break => self.add(Sign::LineBreak),
            Class::Space => {
                let opens = self.previous != '\t' && (self.run, next) == (2, ' ') || (self.run, next) == (1, '\t');
                self.add_if(opens, if self.before == Class::Break { Sign::Indent } else { Sign::Gap });
                self.add_if(self.run > 2, Sign::FurtherSpace);
            }
            Class::Other => {
                self.add_if(self.previous == ' ' && next >= '\u{2000}', Sign::SpaceBeforeOther);
                self.add(script(next));
            }
        }
        self.previous = next;
    }

    fn letter(&mut self, next: char, ended_run: usize) {
        let is_capital = next.is_ascii_uppercase();
        if self.run == 1 || is_capital && self.previous.is_ascii_lowercase() {
            (self.word, self.consonants) = (0, 0);
            self.add(match self.previous {
                ' ' => Sign::SpacedWord,
                'a'..='z' => Sign::Hump,
                '.' | '_' | '-' | '(' | '/' | '\'' if ended_run == 1 => Sign::MarkedWord,
                _ if self.before == Class::Mark => Sign::QuotedWord,
                _ => Sign::BareWord,
            });
        }
        self.word += 1;
        self.add_if(is_capital, if self.word == 1 { Sign::Capitalised } else { Sign::FurtherCapital });
        self.add_if(self.word > 8, Sign::Tail);
        let letter = next.to_ascii_lowercase();
        self.consonants = if matches!(letter, 'a' | 'e' | 'i' | 'o' | 'u' | 'y') { 0 } else { self.consonants + 1 };
        self.add_if(self.consonants > 2, Sign::ThirdConsonant);
        self.add_if(matches!(letter, 'j' | 'k' | 'q' | 'z'), Sign::RareLetter);
    }
}

fn script(other: char) -> Sign {
    match other {
        '\u{C0}'..='\u{24F}' | '\u{1E00}'..='\u{1EFF}' => Sign::Accented,
        '\u{400}'..='\u{52F}' => Sign::Cyrillic,
        '\u{250}'..='\u{7FF}' => Sign::TwoByte,
        '\u{800}'..='\u{1FFF}' => Sign::ThreeByte,
        '\u{3000}'..='\u{303F}' | '\u{FF00}'..='\u{FFEF}' => Sign::WideMark,
        '\u{3040}'..='\u{30FF}' => Sign::Kana,
        '\u{3400}'..='\u{9FFF}' => Sign::Han,
        '\u{AC00}'..='\u{D7AF}' => Sign::Hangul,
        '\u{10000}'.. => Sign::Emoji,
        _ => Sign::Symbol,
    }
}
