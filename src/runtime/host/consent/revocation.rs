//! What the user has taken back, for the widgets that rest on it.

use crate::runtime::policy::{Approval, Containment};
use std::cell::RefCell;
use std::rc::Rc;

/// In the order that they were made. `None` is all that the user had granted.
#[derive(Default)]
pub struct Revocations(RefCell<Vec<Option<Approval>>>);

impl Revocations {
    pub fn add(&self, revoked: Option<Approval>) {
        self.0.borrow_mut().push(revoked);
    }

    pub fn count(&self) -> usize {
        self.0.borrow().len()
    }
}

/// What the user added to the policy for one widget. It is bound by each revocation since they were
/// asked, so it does not matter whether the widget had started by then.
pub struct UserGrant {
    pub(in crate::runtime::host) granted: Approval,
    pub(in crate::runtime::host) without: Rc<Containment>,
    pub(in crate::runtime::host) revocations: Rc<Revocations>,
    pub(in crate::runtime::host) since: usize,
}

impl UserGrant {
    /// How the widget must be held instead, once this is revoked.
    pub fn replacement(&self) -> Option<Rc<Containment>> {
        let takes_from_it = |revoked: &Option<Approval>| {
            revoked.as_ref().is_none_or(|revoked| self.granted.beyond(revoked) != self.granted)
        };
        self.revocations.0.borrow().iter().skip(self.since).any(takes_from_it).then(|| self.without.clone())
    }
}
