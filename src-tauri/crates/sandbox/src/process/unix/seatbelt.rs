//! The view as a Seatbelt profile, for macOS's `sandbox-exec`. Paths travel as parameters, never as profile text,
//! so no file name can rewrite a rule. Later rules override earlier ones.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::view::{Protection, View};

/// The only service allowed looks up user names: no window server, pasteboard, keychain, launcher or DNS. Only named
/// sysctls are readable, because others show every process's arguments and environment.
const BASE: &str = r#"(version 1)
(deny default)
(allow process-exec process-fork file-map-executable file-read-metadata)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os")
  (sysctl-name "kern.argmax" "kern.hostname" "kern.version" "kern.maxfilesperproc" "kern.ngroups" "kern.usrstack64"
    "kern.secure_kernel" "sysctl.proc_cputype" "sysctl.proc_translated" "vm.loadavg"))
(allow ipc-posix-sem)
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write-data (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))
"#;

pub(super) struct Profile {
    text: String,
    paths: Vec<PathBuf>,
}

impl Profile {
    pub fn new(view: &View, temp: &Path, proxy_port: Option<u16>) -> Self {
        let mut profile = Self { text: BASE.to_owned(), paths: Vec::new() };
        for path in &view.system {
            profile.rule("allow file-read*", "subpath", path);
        }
        for path in [&view.workspace, temp] {
            profile.rule("allow file-read* file-write* file-link file-clone", "subpath", path);
        }
        // Above a protected path nothing may be moved away, nor a prepared folder moved in.
        let mut fixed = BTreeSet::from([view.workspace.as_path()]);
        for protected in &view.protected {
            let denial = match protected.protection {
                Protection::Hidden => "deny file-read* file-write* file-link file-clone process-exec",
                Protection::ReadOnly => "deny file-write* file-link",
            };
            profile.rule(denial, "subpath", &protected.path);
            let places = protected.links.iter().chain([&protected.path]).flat_map(|path| path.ancestors());
            fixed.extend(places.filter(|place| place.starts_with(&view.workspace)));
        }
        for path in fixed {
            profile.rule("deny file-write-unlink file-write-create", "literal", path);
        }
        if let Some(port) = proxy_port {
            profile.text += &format!("(allow network-outbound (remote tcp4 \"localhost:{port}\"))\n");
        }
        profile
    }

    fn rule(&mut self, verdict: &str, filter: &str, path: &Path) {
        self.text += &format!("({verdict} ({filter} (param \"P{}\")))\n", self.paths.len());
        self.paths.push(path.to_owned());
    }

    pub fn into_arguments(self) -> Vec<OsString> {
        let definitions = self.paths.iter().enumerate().map(|(index, path)| {
            let mut definition = OsString::from(format!("-DP{index}="));
            definition.push(path);
            definition
        });
        definitions.chain(["-p".into(), self.text.into(), "--".into()]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::super::view::Protected;
    use super::*;

    fn arguments(workspace: &str, proxy_port: Option<u16>) -> Vec<String> {
        let at = |place: &str| Path::new(workspace).join(place);
        let protected = vec![
            Protected { protection: Protection::Hidden, path: at("dots/ssh"), links: vec![at(".ssh")] },
            Protected { protection: Protection::ReadOnly, path: at("app/.git"), links: Vec::new() },
        ];
        let view = View { workspace: workspace.into(), system: vec!["/usr".into()], protected };
        let arguments = Profile::new(&view, Path::new("/t"), proxy_port).into_arguments();
        arguments.into_iter().map(|argument| argument.into_string().unwrap()).collect()
    }

    #[test]
    fn denials_follow_grants_and_fix_every_folder_above() {
        let arguments = arguments("/w", Some(4000));
        let [definitions @ .., _, text, _] = arguments.as_slice() else { panic!("{arguments:?}") };
        let rules = definitions.iter().fold(text.strip_prefix(BASE).unwrap().to_owned(), |rules, definition| {
            let (name, path) = definition.strip_prefix("-D").unwrap().split_once('=').unwrap();
            rules.replace(&format!("(param \"{name}\")"), path)
        });
        assert_eq!(
            rules,
            r#"(allow file-read* (subpath /usr))
(allow file-read* file-write* file-link file-clone (subpath /w))
(allow file-read* file-write* file-link file-clone (subpath /t))
(deny file-read* file-write* file-link file-clone process-exec (subpath /w/dots/ssh))
(deny file-write* file-link (subpath /w/app/.git))
(deny file-write-unlink file-write-create (literal /w))
(deny file-write-unlink file-write-create (literal /w/.ssh))
(deny file-write-unlink file-write-create (literal /w/app))
(deny file-write-unlink file-write-create (literal /w/app/.git))
(deny file-write-unlink file-write-create (literal /w/dots))
(deny file-write-unlink file-write-create (literal /w/dots/ssh))
(allow network-outbound (remote tcp4 "localhost:4000"))
"#
        );
    }

    #[test]
    fn no_name_changes_the_profile_and_no_proxy_means_no_network() {
        let text = |workspace| arguments(workspace, None).into_iter().nth_back(1).unwrap();
        assert_eq!(text("/w\"))\n(allow default) ;"), text("/w"));
        assert!(!text("/w").contains("network"));
    }
}
