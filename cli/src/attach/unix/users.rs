//! The names of users.

use nix::unistd::{Uid, User};

/// Asks the C library, which also knows the users of a directory service such as LDAP.
pub fn user_name(user: u32) -> Option<String> {
    User::from_uid(Uid::from_raw(user)).ok().flatten().map(|user| user.name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_known_user_has_a_name() {
        assert_eq!([user_name(0), user_name(3_999_999_999)], [Some("root".to_owned()), None]);
    }
}
