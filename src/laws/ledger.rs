//! Two instances share a store of one record. Each reads, decides, and writes by compare-and-set, and
//! anything can happen between those steps.

use crate::runtime::ledger::{Call, Event, Fate, Owner, Record, look, next};

const HOUR_MS: f64 = 3_600_000.0;

fn owner(user: &str, server: &str) -> Owner {
    Owner { user: user.into(), server: server.into() }
}

fn call(digest: &str) -> Call {
    Call { tool: "pay".into(), digest: digest.into() }
}

/// A request that has read the record, and has yet to write.
struct Attempt {
    owner: Owner,
    event: Event,
    read: Option<Record>,
}

#[derive(Default)]
struct Instance {
    attempt: Option<Attempt>,
    /// It has sent the call, and awaits the server.
    is_calling: bool,
}

#[derive(Default)]
struct World {
    now: f64,
    stored: Option<Record>,
    instances: [Instance; 2],
    needs_approval: bool,
    /// The record's own time is up, so the model's request is long over.
    has_expired: bool,
    first_runs: u32,
    questions: u32,
    answered: Vec<String>,
    is_closed: bool,
}

impl World {
    /// What a page can bring about, and what the model's own request or a running call can.
    fn choose(&mut self, index: usize, choice: u8) -> Option<(Owner, Event)> {
        let pages = [owner("ada", "bank"), owner("ada", "bank"), owner("bob", "bank"), owner("ada", "shop")];
        let page = pages[usize::from(choice / 8 % 4)].clone();
        let claimed = call(if choice / 32 == 7 { "other" } else { "own" });
        let (own, is_calling) = (owner("ada", "bank"), self.instances[index].is_calling);
        let round = self.questions.saturating_sub(u32::from(choice / 32 % 2));
        Some(match choice % 8 {
            0 | 1 => (page, Event::Approve(claimed)),
            2 => (page, Event::Answer { call: claimed, key: round.to_string() }),
            3 if choice < 64 => (page, Event::Deny),
            3 if choice < 128 => (page, Event::Stop),
            4 | 5 if !self.has_expired => (own, Event::Start(call("own"))),
            6 if is_calling => {
                self.questions += 1;
                (own, Event::Ask { call: call("own"), key: self.questions.to_string() })
            }
            7 if is_calling => (own, if choice < 128 { Event::Succeed } else { Event::Fail }),
            _ => return None,
        })
    }

    fn write(&mut self, index: usize, Attempt { owner: by, event, read }: Attempt) {
        let Ok(record) = next(read.as_ref(), &by, &event, self.now) else { return };
        if self.stored != read {
            return;
        }
        assert_eq!(by, owner("ada", "bank"), "only its owner changes a record");
        assert!(!self.is_closed, "what was denied or stopped stays so");
        self.stored = Some(record);
        let is_sent = matches!(event, Event::Start(_) | Event::Approve(_) | Event::Answer { .. });
        match event {
            Event::Start(sent) | Event::Approve(sent) | Event::Answer { call: sent, .. }
                if sent != call("own") =>
            {
                panic!("another call ran")
            }
            Event::Start(_) if self.needs_approval => panic!("it ran without being cleared"),
            Event::Start(_) | Event::Approve(_) => self.first_runs += 1,
            Event::Answer { key, .. } => {
                assert!(!self.answered.contains(&key), "an answer counts once");
                self.answered.push(key);
            }
            Event::Deny | Event::Stop => self.is_closed = true,
            _ => {}
        }
        self.instances[index].is_calling = is_sent;
    }

    fn pass(&mut self, milliseconds: f64) {
        self.now += milliseconds;
        if self.stored.as_ref().is_some_and(|record| record.expires <= self.now) {
            // No request lasts for a day. A store may or may not have dropped the record.
            self.instances = Default::default();
            (self.has_expired, self.is_closed) = (true, true);
        }
    }

    fn check(&self) {
        assert!(self.first_runs <= 1, "a call runs at most once");
        if self.first_runs > 0 && !self.has_expired {
            let record = look(self.stored.as_ref(), &owner("ada", "bank"), self.now).unwrap();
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
    let [first, script @ ..] = script else { return };
    let mut world = World { needs_approval: first % 3 == 0, ..World::default() };
    let made = [Some(Event::AwaitApproval(call("own"))), Some(Event::Make(call("own"))), None];
    world.stored = made[usize::from(first % 3)]
        .as_ref()
        .map(|event| next(None, &owner("ada", "bank"), event, 0.0).unwrap());
    for step in script.chunks_exact(2) {
        let index = usize::from(step[0] % 2);
        match step[0] / 2 % 16 {
            0 => world.instances[index] = Instance::default(),
            1 => world.pass(f64::from(step[1] / 64).powi(5) * HOUR_MS),
            _ => match world.instances[index].attempt.take() {
                Some(attempt) => world.write(index, attempt),
                None => {
                    let read = world.stored.clone();
                    world.instances[index].attempt =
                        world.choose(index, step[1]).map(|(owner, event)| Attempt { owner, event, read });
                }
            },
        }
        world.check();
    }
}
