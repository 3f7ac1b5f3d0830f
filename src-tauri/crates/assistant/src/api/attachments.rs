//! Files that go along with the next message. They are copied when attached, and wait in the store until it is sent.

use std::path::Path;

use reins_sandbox::files::{FileError, LastLink, resolve};

use super::Assistant;
use crate::documents::attachments::view;
use crate::files::{MAX_FILE_BYTES, Place};
use crate::phrase::{new_id, shortened};
use crate::view::AttachmentView;
use crate::{Problem, ProblemCode, Result, core, visible_line};

const MAX_ATTACHMENTS: usize = 10;

fn refused(reason: impl std::fmt::Display) -> Problem {
    Problem::new(ProblemCode::BadInput, visible_line(&format!("That cannot be attached: {reason}.")))
}

impl Assistant {
    /// Any file that the path policy does not deny, in the workspace or not.
    pub fn attach_file(&self, conversation: &str, path: &Path) -> Result<AttachmentView> {
        let (folder, policy) = (std::env::current_dir().unwrap_or_default(), self.core.policy());
        let found = resolve(&path.to_string_lossy(), &folder, policy.home(), LastLink::Follow).map_err(refused)?;
        if policy.is_denied(&found) {
            return Err(refused(FileError::Denied(found)));
        }
        let place = Place { root: found.parent().unwrap_or(&found).to_owned(), path: found };
        let bytes = self.core.disk().read(&place).map_err(refused)?;
        self.attach(conversation, &path.file_name().unwrap_or_default().to_string_lossy(), &bytes)
    }

    /// For what was pasted, and so has no path.
    pub fn attach(&self, conversation: &str, name: &str, bytes: &[u8]) -> Result<AttachmentView> {
        let name = shortened(&visible_line(name.rsplit(['/', '\\']).next().unwrap_or_default()), 200);
        if bytes.is_empty() || bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(refused(format!("{name} is empty, or over {} MiB", MAX_FILE_BYTES >> 20)));
        }
        self.core.store.write(|tx| {
            let (conversation, id) = (core::conversation(tx, conversation)?.id, new_id());
            if tx.unsent_attachments(&conversation)?.len() >= MAX_ATTACHMENTS {
                return Err(refused(format!("a message takes at most {MAX_ATTACHMENTS} files")));
            }
            Ok(view(tx.add_attachment(&id, &conversation, &name, bytes, true)?))
        })
    }

    /// Those that wait for the next message.
    pub fn attachments(&self, conversation: &str) -> Result<Vec<AttachmentView>> {
        let id = self.core.conversation(conversation)?.id;
        Ok(self.core.store.read(|tx| tx.unsent_attachments(&id))?.into_iter().map(view).collect())
    }

    /// Takes away one that has not been sent.
    pub fn detach(&self, attachment: &str) -> Result<()> {
        Ok(self.core.store.write(|tx| tx.drop_unsent_attachment(attachment))?)
    }
}
