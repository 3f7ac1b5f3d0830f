//! Another `config.json`, as a diff against these settings. It passes the same checks as a change made by hand.

use reins_models::Backend;
use reins_store::content_hash;
use serde_json::{Map, Value};

use super::fields::*;
use super::kind::{Kind, as_typed};
use super::{Key, Settings, bad, file, parse_key};
use crate::view::{SettingChange, SettingsDiff};
use crate::{Result, visible_line};

pub fn is_setting(name: &str) -> bool {
    parse_key(name).is_ok()
}

pub struct Plan {
    pub diff: SettingsDiff,
    /// Why each key was left out.
    pub skipped: Vec<String>,
    after: Settings,
    secrets: Vec<(Key, String)>,
}

/// The setting that says where a secret is sent.
fn host_of(secret: &Field) -> Option<&'static Field> {
    [(API_KEY, BASE_URL), (PROXY_TOKEN, PROXY_URL), (SMTP_PASS, SMTP_HOST), (IMAP_PASS, IMAP_HOST)]
        .iter()
        .find(|it| it.0 == secret)
        .map(|it| it.1)
}

impl Settings {
    pub fn plan_import(&self, given: &Map<String, Value>) -> Plan {
        let mut entries: Vec<_> = given.iter().filter(|(_, value)| !as_typed(value).trim().is_empty()).collect();
        // A secret is saved for the host in force, and a search provider needs its secret.
        entries.sort_by_key(|(name, _)| {
            let field = parse_key(name).ok().map(|(field, _)| field);
            (field == Some(SEARCH_BACKEND), field.is_some_and(|it| it.kind == Kind::Secret), field != Some(BACKEND))
        });
        let backend = match given.get(BACKEND.key).map(as_typed).filter(|id| !id.trim().is_empty()) {
            Some(id) => Backend::from_id(id.trim()),
            None => Some(self.backend()),
        };

        let (mut after, mut failed) = (self.clone(), Vec::new());
        let (mut changes, mut secrets, mut skipped) = (Vec::new(), Vec::new(), Vec::new());
        for (name, value) in entries {
            let key = match after.stage_imported(name, value, backend, &failed) {
                Ok(key) => key,
                Err(problem) => {
                    failed.extend(parse_key(name).ok().map(|(field, _)| field));
                    skipped.push(problem.message);
                    continue;
                }
            };
            let [from, to] = [self, &after].map(|it| visible_line(&it.view(key, String::new()).value).into_owned());
            let secret = key.field.kind == Kind::Secret;
            if secret || from != to {
                changes.push(SettingChange {
                    key: key.qualified_name(),
                    label: key.field.label.to_owned(),
                    from,
                    to,
                    secret,
                });
            }
            secrets.extend(secret.then(|| (key, as_typed(value).trim().to_owned())));
        }
        let token = content_hash(format!("{given:?} {:?} {changes:?}", self.stored).as_bytes());
        Plan { diff: SettingsDiff { changes, token }, skipped, after, secrets }
    }

    /// `backend` is the one that the file's plain `model`, `baseUrl` and `apiKey` are for.
    fn stage_imported(
        &mut self,
        name: &str,
        value: &Value,
        backend: Option<Backend>,
        failed: &[&Field],
    ) -> Result<Key> {
        let (field, named) = parse_key(name)?;
        // Some tools write 465 as 465.0.
        let typed =
            value.as_f64().filter(|_| value.is_f64()).map_or_else(|| as_typed(value), |number| number.to_string());
        if value.is_object() {
            return Err(bad(format!("{name} must be a plain value.")));
        }
        if field == SKIP_PERMISSIONS && field.kind.parse(&typed) == Ok(true.into()) {
            return Err(bad(format!("{name} is never switched on by an import. Set it yourself if you mean it.")));
        }
        if let Some(host) = host_of(field).filter(|host| failed.contains(host)) {
            return Err(bad(format!("{name} could reach the wrong server, because {} was left out.", host.key)));
        }
        match named.or(backend) {
            Some(backend) => self.stage(&Key { field, backend }.qualified_name(), &typed),
            None if PER_BACKEND.contains(&field) => Err(bad(format!("{name} is for a back end that Reins lacks."))),
            None => self.stage(name, &typed),
        }
    }
}

impl Plan {
    /// Secrets go first, because the keychain is what may refuse.
    pub fn apply(self) -> Result<()> {
        self.secrets.iter().try_for_each(|(key, secret)| self.after.save_secret(*key, secret))?;
        file::write_json(&self.after.sources.file, &self.after.stored)
    }
}
