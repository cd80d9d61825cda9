//! The memory that the system allows. Work must be refused short of it, since a failed allocation ends the process.

/// The most that work may reserve under `ulimit -v` and `ulimit -d`.
#[cfg(unix)]
pub fn allowed() -> u64 {
    use rustix::process::{Resource, getrlimit};

    #[cfg(not(target_os = "openbsd"))]
    let limits = [Resource::As, Resource::Data];
    #[cfg(target_os = "openbsd")]
    let limits = [Resource::Data];
    let lowest = limits.into_iter().filter_map(|limit| getrlimit(limit).current).min();
    lowest.map_or(u64::MAX, oddly::shell::usable_memory)
}

#[cfg(not(unix))]
pub fn allowed() -> u64 {
    u64::MAX
}
