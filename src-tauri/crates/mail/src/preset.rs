//! The servers of common providers, so that an address and a password are enough to set up mail.

use serde::Serialize;

use crate::Route;

#[derive(Serialize, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Preset {
    pub name: &'static str,
    pub domains: &'static [&'static str],
    pub imap_host: &'static str,
    pub imap_port: u16,
    pub smtp_host: &'static str,
    pub smtp_port: u16,
    pub sign_in: SignIn,
    /// What the user has to know about the password.
    pub note: &'static str,
    /// Whether mail sent through its SMTP server appears in Sent by itself.
    pub files_sent_mail: bool,
    #[serde(skip)]
    imap_user_is_local_part: bool,
}

#[derive(Serialize, Clone, Copy, Debug, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum SignIn {
    AppPassword,
    /// Reins has no OAuth sign-in, so such a provider does not work.
    OauthOnly,
}

const GMAIL: Preset = Preset {
    name: "Gmail",
    domains: &["gmail.com", "googlemail.com"],
    imap_host: "imap.gmail.com",
    imap_port: 993,
    smtp_host: "smtp.gmail.com",
    smtp_port: 465,
    sign_in: SignIn::AppPassword,
    note: "Use an app password. It needs 2-Step Verification, and a work account may not offer one.",
    files_sent_mail: true,
    imap_user_is_local_part: false,
};

const OUTLOOK: Preset = Preset {
    name: "Outlook.com",
    domains: &["outlook.com", "hotmail.com", "hotmail.co.uk", "live.com", "msn.com"],
    imap_host: "outlook.office365.com",
    smtp_host: "smtp-mail.outlook.com",
    smtp_port: 587,
    sign_in: SignIn::OauthOnly,
    note: "Microsoft accepts only OAuth sign-in, which Reins does not have yet.",
    ..GMAIL
};

impl Preset {
    pub const ALL: &[Self] = &[
        GMAIL,
        Self {
            name: "iCloud",
            domains: &["icloud.com", "me.com", "mac.com"],
            imap_host: "imap.mail.me.com",
            smtp_host: "smtp.mail.me.com",
            smtp_port: 587,
            note: "Use an app-specific password, made in your Apple Account.",
            files_sent_mail: false,
            imap_user_is_local_part: true,
            ..GMAIL
        },
        Self {
            name: "Fastmail",
            domains: &["fastmail.com", "fastmail.fm"],
            imap_host: "imap.fastmail.com",
            smtp_host: "smtp.fastmail.com",
            note: "Use an app password. The Basic plan has none.",
            files_sent_mail: false,
            ..GMAIL
        },
        Self {
            name: "Yahoo",
            domains: &["yahoo.com", "yahoo.co.uk", "ymail.com", "rocketmail.com"],
            imap_host: "imap.mail.yahoo.com",
            smtp_host: "smtp.mail.yahoo.com",
            note: "Use an app password, made under Account Security.",
            files_sent_mail: false,
            ..GMAIL
        },
        OUTLOOK,
        Self { name: "Microsoft 365", domains: &["onmicrosoft.com"], smtp_host: "smtp.office365.com", ..OUTLOOK },
    ];

    /// For `name@host` or `Name <name@host>`.
    pub fn for_address(address: &str) -> Option<&'static Self> {
        let domain = crate::address::mailbox(address).ok()?.email.domain().to_lowercase();
        let is_within =
            |known: &&str| domain.strip_suffix(known).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
        Self::ALL.iter().find(|preset| preset.domains.iter().any(is_within))
    }

    /// The IMAP user for a bare address. SMTP always takes the whole address.
    pub fn imap_user<'a>(&self, address: &'a str) -> &'a str {
        address.rsplit_once('@').filter(|_| self.imap_user_is_local_part).map_or(address, |(local, _)| local)
    }
}

/// Judged by the servers and not by the address, because people bring their own domains.
pub(crate) fn files_sent_mail(route: &Route, imap_host: &str) -> bool {
    let Route::Smtp { host, .. } = route else { return false };
    let is = |set: &str, known: &str| set.trim().eq_ignore_ascii_case(known);
    Preset::ALL
        .iter()
        .any(|preset| preset.files_sent_mail && is(host, preset.smtp_host) && is(imap_host, preset.imap_host))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_provider_is_found_by_its_whole_domain() {
        let name = |address: &str| Preset::for_address(address).map(|preset| preset.name);
        assert_eq!(name("Ann <ann@GMail.com>"), Some("Gmail"));
        assert_eq!(name("ann@firm.onmicrosoft.com"), Some("Microsoft 365"));
        assert_eq!([name("ann@home.com"), name("ann@gmail.com.test"), name("gmail.com")], [None; 3]);
        assert_eq!(Preset::for_address("ann@me.com").unwrap().imap_user("ann@me.com"), "ann");
        assert_eq!(GMAIL.imap_user("ann@gmail.com"), "ann@gmail.com");
    }

    #[test]
    fn a_provider_files_only_what_went_through_it_and_only_in_its_own_mailbox() {
        let smtp = |host: &str| Route::Smtp { host: host.into(), port: 465, user: None, password: None };
        assert!(files_sent_mail(&smtp("SMTP.gmail.com"), "imap.gmail.com"));
        assert!(!files_sent_mail(&smtp("smtp.gmail.com"), "imap.home.test"));
        assert!(!files_sent_mail(&smtp("smtp.mail.me.com"), "imap.mail.me.com"));
        assert!(!files_sent_mail(&Route::Resend { key: "k".into(), address: None }, "imap.gmail.com"));
    }
}
