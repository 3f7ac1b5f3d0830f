//! Settings as the user sees them, with secrets masked and pins marked.

use reins_models::Backend;

use super::fields::*;
use super::kind::Kind;
use super::{Key, Settings, fields_of};
use crate::view::{BackendView, SettingView, SettingsView};

impl Settings {
    pub fn report(&self) -> SettingsView {
        let configured = self.configured_backends();
        let backend_view = |backend: Backend| BackendView {
            backend,
            label: backend.label().to_owned(),
            active: backend == self.backend(),
            configured: configured.contains(&backend),
            settings: (fields_of(backend).iter().map(|&field| Key { field, backend }))
                .map(|key| self.view(key, key.qualified_name()))
                .collect(),
        };
        SettingsView {
            settings: ALL.iter().map(|field| self.view(self.key(field), field.key.to_owned())).collect(),
            backends: Backend::ALL.map(backend_view).into(),
        }
    }

    pub(super) fn view(&self, key: Key, name: String) -> SettingView {
        let field = key.field;
        let value = match field {
            _ if field.kind == Kind::Secret => if self.has(key) { "••••••••" } else { "" }.to_owned(),
            _ if field == MODEL => self.model(key.backend).unwrap_or_default(),
            _ if field == BASE_URL => self.address(key.backend),
            _ if field == WORKSPACE => self.workspace_as_set().display().to_string(),
            _ => self.text(field),
        };
        SettingView {
            key: name,
            label: field.label.to_owned(),
            help: field.help.to_owned(),
            group: field.group,
            control: field.kind.control(),
            choices: field.kind.choices(),
            value,
            is_default: !self.has(key),
            pinned_by: self.pinned(key).map(|_| field.variable.to_owned()),
        }
    }
}
