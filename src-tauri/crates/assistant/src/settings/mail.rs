//! Mail settings that follow from the user's address, for the common providers.

use reins_mail::{Mail, Preset, SignIn};
use secrecy::SecretString;

use super::Settings;
use super::fields::*;
use crate::Result;

impl Settings {
    fn preset(&self) -> Option<&'static Preset> {
        Preset::for_address(&self.text(EMAIL_FROM))
    }

    pub fn oauth_only_provider(&self) -> Option<&'static Preset> {
        self.preset().filter(|preset| preset.sign_in == SignIn::OauthOnly)
    }

    /// The provider's value, unless the user has named a server of their own.
    pub(super) fn preset_value(&self, field: &'static Field) -> Option<String> {
        let host = match field.key {
            "smtpHost" | "smtpPort" | "smtpUser" => SMTP_HOST,
            "imapHost" | "imapPort" | "imapUser" => IMAP_HOST,
            _ => return None,
        };
        let address = Mail { to: vec![self.text(EMAIL_FROM)], ..Mail::default() }.recipients().pop()?;
        let Some(preset) = self.preset().filter(|preset| preset.sign_in == SignIn::AppPassword && !self.is_set(host))
        else {
            return (field == IMAP_USER).then_some(address);
        };
        Some(match field.key {
            "smtpHost" => preset.smtp_host.to_owned(),
            "smtpPort" => preset.smtp_port.to_string(),
            "imapHost" => preset.imap_host.to_owned(),
            "imapPort" => preset.imap_port.to_string(),
            "imapUser" => preset.imap_user(&address).to_owned(),
            _ => address,
        })
    }

    /// One app password serves both of a known provider's servers. May wait for the keychain.
    pub fn imap_password(&self) -> Result<Option<SecretString>> {
        let is_one_provider =
            |it: &Preset| self.text(IMAP_HOST) == it.imap_host && self.text(SMTP_HOST) == it.smtp_host;
        let is_shared = !self.is_set(IMAP_PASS) && self.preset().is_some_and(is_one_provider);
        self.secret(if is_shared { SMTP_PASS } else { IMAP_PASS })
    }
}
