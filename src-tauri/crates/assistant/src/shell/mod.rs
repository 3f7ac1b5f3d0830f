//! Shell commands: what an approval binds, and running one between two surveys of the workspace.

mod survey;

use std::path::{Path, PathBuf};
use std::time::Duration;

use reins_sandbox::files::{Root, is_likely_secret, starts_programs};
use reins_sandbox::process::{self, Confinement, Ending, Finished, Guarded, ProcessError, ShellCommand};
use reins_store::{StoreError, Trust};
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use self::survey::{Baseline, Survey, Walk};
use crate::Result;
use crate::action::Outcome;
use crate::core::Core;
use crate::extensions::SkillFiles;
use crate::files::{self, Change, Content, Disk, FileAction, Intent, Paths};
use crate::hypothesis::Cause;
use crate::owner::LOCK_POLL;
use crate::phrase::{counted, shortened};
use crate::settings::{Settings, fields};
use crate::view::{Preview, StepStatus};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Command {
    pub text: String,
    pub workspace: PathBuf,
    pub confinement: Confinement,
    pub hosts: Vec<String>,
    pub timeout_ms: u64,
    pub protection: Protection,
    /// It runs as a grant demands: no network, no secrets, and no change to files that start programs.
    pub is_guarded: bool,
    /// What it finds under `$SKILL_DIR`.
    pub scripts: Option<SkillFiles>,
}

/// How much of the workspace undo will cover.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Protection {
    AllBut { unkept: u32 },
    None,
}

impl Protection {
    /// Judged from the baseline where there is one. It is checked again before the command runs.
    pub fn expected(disk: Disk, workspace: &Path) -> Result<Self> {
        if let Some(unkept) = disk.store.read(|tx| tx.unkept_in_baseline(&workspace.to_string_lossy()))? {
            return Ok(Self::AllBut { unkept });
        }
        let walk = Root::open(workspace, disk.policy).ok().and_then(|root| Walk::of(&root, workspace, 1));
        Ok(walk.filter(Walk::fits).map_or(Self::None, |walk| Self::AllBut { unkept: walk.oversized() }))
    }
}

impl Command {
    /// As the settings would run it. Waits for the disk.
    pub fn new(core: &Core, settings: &Settings, workspace: PathBuf, text: String) -> Result<Self> {
        let confinement = core.confinement();
        Ok(Self {
            text,
            protection: Protection::expected(core.disk(), &workspace)?,
            workspace,
            confinement,
            hosts: if confinement.can_proxy() { settings.list(fields::SHELL_HOSTS) } else { Vec::new() },
            timeout_ms: settings.number(fields::SHELL_TIMEOUT),
            is_guarded: false,
            scripts: None,
        })
    }

    pub fn guarded(self) -> Self {
        Self { is_guarded: true, hosts: Vec::new(), ..self }
    }

    fn brief(&self) -> String {
        shortened(&self.text.split_whitespace().collect::<Vec<_>>().join(" "), 80)
    }

    pub fn title(&self) -> String {
        format!("Run “{}”", self.brief())
    }

    pub fn can_be_guarded(&self) -> bool {
        self.scripts.is_none()
            && self.confinement.can_guard()
            && self.protection != Protection::None
            && !starts_programs(&self.workspace)
    }

    pub fn preview(&self) -> Preview {
        let (files, network) = match self.confinement {
            Confinement::None => ("Everything that you can reach", "Everything".to_owned()),
            _ if self.is_guarded => ("This folder, without its secrets", "None".to_owned()),
            _ if self.hosts.is_empty() => ("This folder", "None".to_owned()),
            _ => ("This folder", self.hosts.join(", ")),
        };
        let facts = [
            ("Folder", &*self.workspace.to_string_lossy()),
            ("Sandbox", self.confinement.label()),
            ("Files", files),
            ("Network", &network),
            ("Time limit", &format!("{} s", self.timeout_ms as f64 / 1000.0)),
        ];
        let scripts = self.scripts.as_ref().map(SkillFiles::listing).unwrap_or_default();
        Preview::details(&facts, Some(&format!("{}{scripts}", self.text)), true)
    }

    pub fn warnings(&self) -> Vec<String> {
        let undo = match self.protection {
            Protection::None => Some(
                "This folder is too large to protect: the command's changes cannot be listed or undone.".to_owned(),
            ),
            Protection::AllBut { unkept: 0 } => None,
            Protection::AllBut { unkept } => {
                Some(format!("Undo will not cover {} here, too large or unreadable.", counted(unkept as usize, "file")))
            }
        };
        self.confinement.gaps().map(str::to_owned).into_iter().chain(undo).collect()
    }

    /// Blocks until the command and everything that it started have ended.
    pub fn run(
        &self,
        core: &Core,
        paths: &Paths,
        cancel: &CancellationToken,
        on_output: &mut (dyn FnMut(&str) + Send),
    ) -> Result<Outcome> {
        let title = self.title();
        // Two commands at once would each be credited with the other's changes.
        let _alone = loop {
            match core.store.try_lock(&format!("commands in {}", self.workspace.display()))? {
                Some(lock) => break lock,
                None if cancel.is_cancelled() => {
                    return Ok(Outcome::failed(&title, "it was stopped before it started"));
                }
                None => std::thread::sleep(LOCK_POLL),
            }
        };
        let mut watch = match self.survey_before(core.disk()) {
            Ok(watch) => watch,
            Err(outcome) => return Ok(*outcome),
        };
        let guarded = watch.as_ref().filter(|_| self.is_guarded).map(|(_, before)| guard(before));
        let ended = self.execute(core, guarded, cancel, on_output)?;
        let mut outcome = self.describe(ended);
        let Some((baseline, before)) = &mut watch else { return Ok(outcome) };

        let Some(after) = baseline.walk(3).map(|walk| baseline.survey(walk)).transpose()? else {
            return Ok(outcome.noting("It made too many files to list or undo"));
        };
        let mut changes = before.changes_to(&after, &self.workspace);
        if self.is_guarded {
            outcome = take_back_launchers(core.disk(), &mut changes, paths, outcome);
        }
        if let Some(folder) = after.walk.unlisted.iter().find(|folder| !before.walk.unlisted.contains(folder)) {
            outcome =
                outcome.noting(&format!("It made {} unreadable, so changes there are not known", paths.show(folder)));
        }
        if !changes.is_empty() {
            outcome = outcome.noting(&files::tally(&changes, paths));
        }
        let all = changes.len();
        // The journal is JSON, which cannot hold a name that is not Unicode.
        changes.retain(|change| serde_json::to_vec(change).is_ok());
        let beyond_undo = all - changes.iter().filter_map(Change::reversed).count();
        if beyond_undo > 0 {
            outcome = outcome.noting(&format!("Undo will not cover {}", counted(beyond_undo, "file")));
        }
        Ok(Outcome { changes, ..outcome })
    }

    /// `Err` if the command must not start, because undo would cover less than the approval said.
    fn survey_before<'a>(&'a self, disk: Disk<'a>) -> Result<Option<(Baseline<'a>, Survey)>, Box<Outcome>> {
        let Protection::AllBut { unkept } = self.protection else { return Ok(None) };
        let surveyed = Baseline::load(disk, &self.workspace).and_then(|(mut baseline, walk)| {
            let Some(walk) = walk.filter(Walk::fits) else {
                disk.store.write(|tx| tx.forget_baseline(&self.workspace.to_string_lossy()))?;
                return Ok(None);
            };
            let survey = baseline.survey(walk)?;
            let is_as_shown = survey.items().filter(|(_, content)| content.is_unkept()).count() <= unkept as usize;
            Ok((is_as_shown || self.is_guarded).then_some((baseline, survey)))
        });
        match surveyed {
            Ok(Some(watch)) => Ok(Some(watch)),
            Ok(None) => {
                let summary = format!("{}: it was not run, because undo now covers less of the folder", self.title());
                Err(Box::new(Outcome::new(StepStatus::Stale, summary).telling_model("Propose it again.")))
            }
            Err(problem) => Err(Box::new(Outcome::failed(&self.title(), problem))),
        }
    }

    /// `None` if it was cancelled.
    fn execute(
        &self,
        core: &Core,
        guarded: Option<Guarded>,
        cancel: &CancellationToken,
        on_output: &mut (dyn FnMut(&str) + Send),
    ) -> Result<Option<Result<Finished, ProcessError>>> {
        let unpacked = self.scripts.as_ref().map(SkillFiles::unpack).transpose().map_err(StoreError::from)?;
        let scripts = unpacked.as_ref().map(dunce::canonicalize).transpose().map_err(StoreError::from)?;
        let command = ShellCommand {
            command: scripts.as_deref().map(naming_skill_dir).unwrap_or_default() + &self.text,
            readable: scripts.into_iter().collect(),
            workspace: self.workspace.clone(),
            confinement: self.confinement,
            allowed_hosts: self.hosts.clone(),
            timeout: Duration::from_millis(self.timeout_ms),
            path_variable: core.sources.program_path().to_owned(),
            lang: core.sources.variable("LANG").map(str::to_owned),
            guarded,
        };
        // A runtime of its own, so that the command is minded even while the caller's is blocked or shutting down.
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(StoreError::from)?;
        Ok(runtime.block_on(cancel.run_until_cancelled(process::run(
            &command,
            core.policy(),
            &core.worker_program,
            on_output,
        ))))
    }

    fn describe(&self, ended: Option<Result<Finished, ProcessError>>) -> Outcome {
        let brief = self.brief();
        let finished = match ended {
            Some(Ok(finished)) => finished,
            None => return Outcome::new(StepStatus::Failed, format!("Stopped “{brief}” before it ended")),
            Some(Err(lost @ ProcessError::Lost(_))) => {
                return Outcome::new(StepStatus::Unknown, format!("{}: {lost}", self.title()));
            }
            Some(Err(error)) if self.is_guarded => {
                return Outcome::failed(&self.title(), error).telling_model(ASK_HINT);
            }
            Some(Err(error)) => return Outcome::failed(&self.title(), error),
        };
        let (status, ending) = match finished.ending {
            Ending::Exited(code) => (StepStatus::Done, format!("exit code {code}")),
            Ending::Signalled(signal) => (StepStatus::Done, format!("ended by signal {signal}")),
            Ending::TimedOut => (StepStatus::Failed, format!("killed after {} ms (shellTimeoutMs)", self.timeout_ms)),
        };
        let content = format!("{}\n[{ending}]", finished.output.trim_end()).trim_start_matches('\n').to_owned();
        let mut outcome =
            Outcome {
                content, trust: Trust::Untrusted, ..Outcome::new(status, format!("Ran “{brief}”: {ending}"))
            };
        if let Ending::Exited(code) = finished.ending {
            outcome.evidence.exit_code = Some(code);
        }
        if !finished.blocked_hosts.is_empty() {
            outcome.evidence.cause = Some(Cause::BlockedHost);
            outcome = outcome.noting(&format!("Not on shellNetworkAllowlist: {}", finished.blocked_hosts.join(", ")));
        }
        if self.is_guarded && finished.ending != Ending::Exited(0) { outcome.telling_model(ASK_HINT) } else { outcome }
    }
}

fn naming_skill_dir(folder: &Path) -> String {
    let folder = folder.to_string_lossy();
    if cfg!(windows) {
        format!("$SKILL_DIR = '{}'\n", folder.replace('\'', "''"))
    } else {
        format!("export SKILL_DIR='{}'\n", folder.replace('\'', r"'\''"))
    }
}

const ASK_HINT: &str =
    "It ran unasked, so without network, secrets, or writes to git and config files. If it needs those, set ask.";

/// What a command must leave alone when nobody was asked. That includes whatever undo could not bring back.
fn guard(survey: &Survey) -> Guarded {
    let mut guarded = Guarded { hidden: survey.walk.unlisted.clone(), read_only: Vec::new() };
    for (path, content) in survey.items() {
        let is_outermost_launcher = || {
            path.file_name().is_some_and(|name| starts_programs(name.as_ref()))
                && !path.parent().is_some_and(starts_programs)
        };
        if *content != Content::Folder && is_likely_secret(path) {
            guarded.hidden.push(path.to_owned());
            guarded.hidden.extend(dunce::canonicalize(path).ok().filter(|target| target != path && target.is_file()));
        } else if content.is_unkept() || is_outermost_launcher() {
            guarded.read_only.push(path.to_owned());
        }
    }
    guarded
}

/// A sandbox can only protect what exists, so files that start programs are removed if the command made new ones.
fn take_back_launchers(disk: Disk, changes: &mut Vec<Change>, paths: &Paths, outcome: Outcome) -> Outcome {
    let is_launcher = |change: &Change| change.places().any(|place| starts_programs(&place.path));
    // Unlike an undo, this also removes what was too large to keep.
    let removal = |change: &Change| match change.clone() {
        Change::Put { place, before, after } => Some(Change::Put { place, before: after, after: before }),
        _ => None,
    };
    let reverse: Vec<Change> = changes.iter().rev().filter(|change| is_launcher(change)).filter_map(removal).collect();
    if reverse.is_empty() {
        return outcome;
    }
    let taken_back = files::apply(disk, &FileAction { intent: Intent::Delete, changes: reverse.clone() }, paths);
    if taken_back.changes.len() < reverse.len() {
        return outcome
            .noting(&format!("It made files that start programs, which could not be removed: {}", taken_back.summary));
    }
    changes.retain(|change| !is_launcher(change));
    outcome
        .noting("Files that it made which start programs were removed, because that needs approval")
        .telling_model(ASK_HINT)
}
