//! Two instances share a store of one record. Each reads, decides, and writes by compare-and-set, and
//! anything can happen between those steps. The world keeps its own account of what has happened.

use crate::runtime::ledger::{Call, Event, Fate, Owner, Record, look, next};

const HOUR_MS: f64 = 3_600_000.0;
const DAY_MS: f64 = 24.0 * HOUR_MS;

fn owner(user: &str, server: &str) -> Owner {
    Owner { user: user.into(), server: server.into() }
}

fn call(tool: &str, digest: &str) -> Call {
    Call { tool: tool.into(), digest: digest.into() }
}

fn own() -> (Owner, Call) {
    (owner("ada", "bank"), call("pay", "own"))
}

/// A request that has read the record, and has yet to write.
struct Attempt {
    owner: Owner,
    event: Event,
    read: Option<Record>,
}

#[derive(Default)]
struct World {
    now: f64,
    stored: Option<Record>,
    written_at: f64,
    instances: [Option<Attempt>; 2],
    /// The record's own time is up, so the model's request is long over.
    has_expired: bool,
    needs_approval: bool,
    has_begun: bool,
    has_run: bool,
    /// The call is with its server.
    is_out: bool,
    questions: u32,
    open_question: Option<String>,
    /// It has ended, or was denied or stopped.
    is_over: bool,
}

impl World {
    /// What a page can bring about, and what the model's own request or a running call can.
    fn choose(&mut self, choice: u8) -> Option<(Owner, Event)> {
        let (user, made) = own();
        let (page, claimed) = match choice / 16 {
            0 => (owner("bob", "bank"), made.clone()),
            1 => (owner("ada", "shop"), made.clone()),
            2 => (user.clone(), call("pay", "other")),
            3 => (user.clone(), call("wipe", "own")),
            _ => own(),
        };
        let round = self.questions.saturating_sub(u32::from(choice >= 208));
        Some(match choice % 16 {
            0..=2 => (page, Event::Approve(claimed)),
            3..=5 => (page, Event::Answer { call: claimed, key: round.to_string() }),
            6 => (page, Event::Deny),
            7 => (page, Event::Stop),
            _ if self.has_expired => return None,
            8 | 9 => (user, Event::Start(made)),
            10 => (user, Event::Make(made)),
            11 => (user, Event::AwaitApproval(made)),
            12 => {
                self.questions += 1;
                (user, Event::Defer { call: made, key: self.questions.to_string(), id: "task".into() })
            }
            13 => {
                self.questions += 1;
                (user, Event::Ask { call: made, key: self.questions.to_string() })
            }
            14 => (user, Event::Succeed),
            _ => (user, Event::Fail),
        })
    }

    fn write(&mut self, Attempt { owner: by, event, read }: Attempt) {
        if self.stored != read {
            return;
        }
        let Ok(record) = next(read.as_ref(), &by, &event, self.now) else {
            let waits = by == own().0 && read.is_some() && !self.is_over;
            let must_count =
                matches!(event, Event::Stop) || (matches!(event, Event::Deny) && !self.has_begun);
            return assert!(!(waits && must_count), "a user can always deny or stop");
        };
        assert_eq!(by, own().0, "only its owner changes a record");
        if let Event::Approve(sent) | Event::Answer { call: sent, .. } = &event {
            assert_eq!(*sent, own().1, "no other call runs in its place");
        }
        assert!(!self.is_over, "what has ended, or was denied or stopped, stays so");
        match &event {
            Event::Make(_) => assert!(read.is_none(), "no record is begun again"),
            Event::AwaitApproval(_) => {
                assert!(!self.has_begun, "a call that has begun awaits no approval");
                self.needs_approval = true;
            }
            Event::Start(_) | Event::Approve(_) => {
                let is_approved = matches!(event, Event::Approve(_));
                assert!(!self.has_begun, "a call runs at most once");
                assert!(if is_approved { read.is_some() } else { !self.needs_approval }, "it is cleared");
                (self.has_begun, self.has_run, self.is_out) = (true, true, true);
            }
            // Before a call has begun, the question is the host's own, and its answer the approval.
            Event::Ask { key, .. } => {
                assert!(self.is_out || !(self.has_begun || self.needs_approval), "a question clears nothing");
                (self.has_begun, self.is_out, self.open_question) = (true, false, Some(key.clone()));
            }
            // A widget's call has no record until it becomes a task.
            Event::Defer { key, .. } => {
                assert!(self.is_out || read.is_none(), "only a call that is out becomes a task");
                (self.has_begun, self.has_run, self.is_out) = (true, true, false);
                self.open_question = Some(key.clone());
            }
            Event::Answer { key, .. } => {
                assert_eq!(self.open_question.take().as_ref(), Some(key), "an answer counts once");
                (self.has_run, self.is_out) = (true, true);
            }
            Event::Succeed | Event::Fail => {
                assert!(self.is_out, "only a call that is out can end");
                self.is_over = true;
            }
            Event::Deny | Event::Stop => self.is_over = true,
        }
        let later = Record { version: record.version + 1, ..record.clone() };
        assert!(look(Some(&later), &by, self.now).is_err(), "a later version's record is left alone");
        (self.stored, self.written_at) = (Some(record), self.now);
    }

    fn pass(&mut self, milliseconds: f64) {
        self.now += milliseconds;
        let Some(record) = &self.stored else { return };
        let (age, has_expired) = (self.now - self.written_at, record.expires <= self.now);
        assert!(if has_expired { age >= DAY_MS } else { age < 7.0 * DAY_MS }, "it lasts a day to a week");
        if has_expired {
            // No request lasts for a day. A store may or may not have dropped the record.
            self.instances = Default::default();
            (self.has_expired, self.is_over) = (true, true);
        }
    }

    fn check(&self) {
        if self.has_run && !self.has_expired {
            let record = look(self.stored.as_ref(), &own().0, self.now).unwrap();
            assert_ne!(
                record.unwrap().fate(self.now),
                Fate::NeverRan,
                "a call that may have run is remembered"
            );
        }
    }
}

/// In any order of events and crashes, a call runs at most once, only for its user and only if cleared.
pub fn ledger(script: &[u8]) {
    let mut world = World::default();
    for step in script.chunks_exact(2) {
        let index = usize::from(step[0] % 2);
        match (step[0] / 2 % 16, world.instances[index].take()) {
            // The instance dies with what it was about to write.
            (0, _) => {}
            (1, _) => world.pass(f64::from(step[1] / 64).powi(5) * HOUR_MS),
            (_, Some(attempt)) => world.write(attempt),
            (_, None) => {
                let read = world.stored.clone();
                world.instances[index] =
                    world.choose(step[1]).map(|(owner, event)| Attempt { owner, event, read });
            }
        }
        world.check();
    }
}
