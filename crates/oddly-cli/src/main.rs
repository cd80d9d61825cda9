//! The `oddly` command.

fn main() {}
