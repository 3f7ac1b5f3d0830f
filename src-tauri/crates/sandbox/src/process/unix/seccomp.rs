//! Closes the ways out that neither mounts nor Landlock govern.

use std::collections::BTreeMap;
use std::io;

use libc::c_long;
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

/// A system call, refused when all its conditions hold: `(argument, comparison, value)`.
type Refusal = (c_long, Vec<(u8, SeccompCmpOp, i32)>);

/// Programs fall back to older calls when these seem not to exist. A filter cannot see their arguments.
const ABSENT: &[c_long] = &[libc::SYS_clone3, libc::SYS_io_uring_setup];
const KERNEL_KEYRING: &[c_long] = &[libc::SYS_keyctl, libc::SYS_add_key, libc::SYS_request_key];
const KERNEL_PROBES: &[c_long] = &[libc::SYS_bpf, libc::SYS_perf_event_open, libc::SYS_syslog];
/// Shared with the user's other programs, the display among them, unless there is an IPC namespace.
const SHARED_MEMORY_AND_QUEUES: &[c_long] = &[
    libc::SYS_shmget,
    libc::SYS_shmat,
    libc::SYS_shmctl,
    libc::SYS_msgget,
    libc::SYS_msgsnd,
    libc::SYS_msgrcv,
    libc::SYS_msgctl,
    libc::SYS_semget,
    libc::SYS_semop,
    libc::SYS_semtimedop,
    libc::SYS_semctl,
    libc::SYS_mq_open,
    libc::SYS_mq_unlink,
];
/// On x86-64 every call has a second number, for the x32 ABI.
const NUMBERINGS: &[c_long] = if cfg!(target_arch = "x86_64") { &[0, 0x4000_0000] } else { &[0] };
const SOCKET_TYPE_MASK: u64 = 0xf;

/// Allows only the sockets that the network namespace contains. A Unix socket in the workspace may belong to a
/// program outside, and a vsock reaches the hypervisor.
pub(super) fn for_bubblewrap() -> io::Result<[BpfProgram; 2]> {
    let contained = [libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK];
    filters(vec![(libc::SYS_socket, contained.map(|family| (0, SeccompCmpOp::Ne, family)).to_vec())])
}

pub(super) fn for_landlock() -> io::Result<[BpfProgram; 2]> {
    let others_limits = (libc::SYS_prlimit64, vec![(0, SeccompCmpOp::Ne, 0)]);
    filters(always(&[libc::SYS_socket]).chain(always(SHARED_MEMORY_AND_QUEUES)).chain([others_limits]).collect())
}

pub(super) fn install(filters: &[BpfProgram]) -> io::Result<()> {
    filters.iter().try_for_each(|filter| seccompiler::apply_filter(filter).map_err(io::Error::other))
}

fn filters(mut refused: Vec<Refusal>) -> io::Result<[BpfProgram; 2]> {
    refused.extend(always(KERNEL_KEYRING).chain(always(KERNEL_PROBES)));
    // With namespaces of its own, a command could rename what our mounts hold in place.
    let new_user = (0, SeccompCmpOp::MaskedEq(libc::CLONE_NEWUSER as u64), libc::CLONE_NEWUSER);
    refused.extend([libc::SYS_unshare, libc::SYS_clone].map(|call| (call, vec![new_user.clone()])));
    // A stream pair is only a pipe, which runtimes need, but a datagram pair can be pointed at any socket file.
    let of_type = |kind| (libc::SYS_socketpair, vec![(1, SeccompCmpOp::MaskedEq(SOCKET_TYPE_MASK), kind)]);
    refused.extend([of_type(libc::SOCK_DGRAM), of_type(libc::SOCK_RAW)]);
    refused.push((libc::SYS_socketpair, vec![(0, SeccompCmpOp::Ne, libc::AF_UNIX)]));
    let filter = |refusals: &[Refusal], errno| compile(refusals, errno).map_err(io::Error::other);
    Ok([filter(&refused, libc::EPERM)?, filter(&always(ABSENT).collect::<Vec<_>>(), libc::ENOSYS)?])
}

fn always(calls: &[c_long]) -> impl Iterator<Item = Refusal> {
    calls.iter().map(|call| (*call, Vec::new()))
}

fn compile(refusals: &[Refusal], errno: i32) -> Result<BpfProgram, BackendError> {
    let mut rules = BTreeMap::<i64, Vec<SeccompRule>>::new();
    for (call, conditions) in refusals {
        let conditions = conditions.iter().map(|(argument, comparison, value)| {
            SeccompCondition::new(*argument, SeccompCmpArgLen::Dword, comparison.clone(), *value as u64)
        });
        let conditions = conditions.collect::<Result<Vec<_>, _>>()?;
        // A call that is listed with no rule always matches.
        let rule = (!conditions.is_empty()).then(|| SeccompRule::new(conditions)).transpose()?;
        for numbering in NUMBERINGS {
            rules.entry(call | numbering).or_default().extend(rule.clone());
        }
    }
    let refuse = SeccompAction::Errno(errno as u32);
    SeccompFilter::new(rules, SeccompAction::Allow, refuse, std::env::consts::ARCH.try_into()?)?.try_into()
}
