//! Recognises pages that stand in for the real one. Only a page with little text can be one, so that an article
//! about captchas, or one under a cookie banner, is still read.

use dom_query::Document;

use crate::Wall;

const SHORT_CHARS: usize = 600;
/// Requests for consent are wordy.
const CONSENT_CHARS: usize = 3000;
const PLACEHOLDER_CHARS: usize = 40;

const BOT_CHECKS: &str = "#challenge-form, #challenge-running, #challenge-error-text, #cf-error-details, #px-captcha, \
    #anubis_challenge, script[src*='captcha-delivery.com'], iframe[src*='_Incapsula_Resource'], form[action*='aptcha']";
const BOT_PHRASES: [&str; 8] = [
    "you are human",
    "you are a human",
    "not a robot",
    "not a bot",
    "are you a robot",
    "checking your browser",
    "unusual traffic",
    "enable javascript and cookies",
];
const CONSENT_FORMS: &str = "form[action*='//consent.'], form[action*='//guce.'], form.consent-form";
const COOKIE_BANNERS: &str = "#onetrust-consent-sdk, #CybotCookiebotDialog, #didomi-host, #cookie-banner, \
    #cookie-consent, #cookie-notice, div.cookie-banner, div.cookie-consent, div.cookie-notice";
const CONSENT_PHRASES: [&str; 6] = ["accept all", "reject all", "accept cookies", "akzeptieren", "accepter", "aceptar"];
const SCRIPT_PHRASES: [&str; 5] = ["enable", "require", "disabled", "turn on", "need"];

/// What the page showed before its scripts, forms and banners were taken out.
pub(super) struct Signs {
    bot_check: bool,
    consent_form: bool,
    cookie_banner: bool,
    scripts: bool,
    buttons: String,
    noscript_chars: usize,
}

impl Signs {
    /// Also removes the cookie banners.
    pub fn take(document: &Document) -> Self {
        let has = |selector| document.select_single(selector).exists();
        let words = |selector| {
            let found = document.select(selector);
            found.nodes().iter().take(20).map(|node| node.text().to_lowercase()).collect::<Vec<_>>().join(" ")
        };
        let signs = Self {
            bot_check: has(BOT_CHECKS),
            consent_form: has(CONSENT_FORMS),
            cookie_banner: has(COOKIE_BANNERS),
            scripts: has("script"),
            buttons: words("button"),
            noscript_chars: visible_chars(&words("noscript")),
        };
        document.select(COOKIE_BANNERS).remove();
        signs
    }

    pub fn wall(&self, text: &str) -> Option<Wall> {
        let length = visible_chars(text);
        if length >= CONSENT_CHARS {
            return None;
        }
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
        let says = |text: &str, phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
        let is_short = length < SHORT_CHARS;
        let asks_for_consent = is_short && text.contains("cookies") && says(&self.buttons, &CONSENT_PHRASES);
        let asks_for_scripts =
            is_short && text.contains("javascript") && (length <= self.noscript_chars || says(&text, &SCRIPT_PHRASES));
        let is_placeholder = length == 0 || length < PLACEHOLDER_CHARS && text.starts_with("loading");
        if is_short && (self.bot_check || says(&text, &BOT_PHRASES)) {
            Some(Wall::BotCheck)
        } else if self.consent_form || asks_for_consent || self.cookie_banner && length == 0 {
            Some(Wall::Consent)
        } else {
            (self.scripts && (asks_for_scripts || is_placeholder)).then_some(Wall::ScriptOnly)
        }
    }
}

pub(super) fn visible_chars(text: &str) -> usize {
    text.chars().filter(|c| !c.is_whitespace()).count()
}
