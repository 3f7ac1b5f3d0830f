//! Ownership of a conversation. The operating system frees the lock when its holder dies, so a free lock
//! proves that nothing is running there.

use std::fs::{File, TryLockError};

use crate::{Result, Store, content_hash, create_private_folder};

/// Proof of ownership, asked for by everything that changes a conversation's log or journal.
#[derive(Debug)]
pub struct ConversationLock {
    conversation: String,
    file: File,
}

impl ConversationLock {
    pub fn conversation(&self) -> &str {
        &self.conversation
    }
}

impl Drop for ConversationLock {
    fn drop(&mut self) {
        // Closing alone would leave it held by any child that is between fork and exec.
        let _ = self.file.unlock();
    }
}

impl Store {
    /// `None` while someone else, in this program or another, owns the conversation.
    pub fn try_lock(&self, conversation: &str) -> Result<Option<ConversationLock>> {
        let locks = self.folder.join("locks");
        create_private_folder(&locks)?;
        let path = locks.join(&content_hash(conversation.as_bytes())[..32]);
        let file = File::options().create(true).truncate(false).write(true).open(path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(ConversationLock { conversation: conversation.to_owned(), file })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }
}
