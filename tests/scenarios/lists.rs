//! The lists that Rust and TypeScript both have are held equal here.

use crate::runtime::host::{Answer, CallOptions, Calls, Labels, ModelResult, Settings};
use crate::runtime::policy::{Action, Feature, Limits, Permission, Policy, Rule, SandboxFlag};
use crate::runtime::protocol::content::ContentType;
use crate::runtime::protocol::{DisplayMode, Handle, Options, Word};
use std::collections::BTreeSet;

type Names = BTreeSet<&'static str>;

const TYPES: &str = concat!(
    include_str!("../../src/js/shared/types/consent.ts"),
    include_str!("../../src/js/shared/types/host.ts"),
    include_str!("../../src/js/shared/types/policy.ts"),
    include_str!("../../src/js/shared/types/widget.ts"),
);

fn between(start: &str, end: &str) -> &'static str {
    TYPES.split_once(start).unwrap_or_else(|| panic!("no {start}")).1.split_once(end).unwrap().0
}

/// The strings of the union that follows `start`.
fn union(start: &str) -> Names {
    between(start, ";").split('"').skip(1).step_by(2).collect()
}

fn members(interface: &str) -> Names {
    let lines = between(&format!("interface {interface} "), "\n}").lines();
    let own =
        lines.filter_map(|line| line.strip_prefix("  ")).filter(|line| line.starts_with(char::is_alphabetic));
    own.filter_map(|line| line.split(['?', ':', '(']).next()).collect()
}

fn words<T: Word>() -> Names {
    T::ALL.iter().map(|word| word.name()).collect()
}

fn set(names: &[&'static str]) -> Names {
    names.iter().copied().collect()
}

fn read_by<T>(read: fn(&Options) -> T) -> Names {
    let options = Options::new(&Handle::absent(), "");
    read(&options);
    set(&options.known())
}

#[test]
fn typescript_has_the_same_words() {
    assert_eq!(union("type Feature ="), words::<Feature>());
    assert_eq!(union("type Permission ="), words::<Permission>());
    assert_eq!(union("type SandboxFlag ="), words::<SandboxFlag>());
    assert_eq!(union("type DisplayMode ="), words::<DisplayMode>());
    assert_eq!(union("type Answer ="), words::<Answer>());
    assert_eq!(union("type WidgetState ="), words::<crate::runtime::session::State>());
    assert_eq!(union("  calls?:"), words::<Calls>());
    assert_eq!(union("  modelResult?:"), words::<ModelResult>());
    assert_eq!(union("  contentTypes?:"), words::<ContentType>());
    assert_eq!(union("  action: \"mount\" |"), &words::<Action>() - &set(&["mount"]));
    assert_eq!(union("  rule:"), words::<Rule>());
}

#[test]
fn typescript_has_the_same_options() {
    assert_eq!(members("Limits"), set(Limits::NAMES));
    assert_eq!(members("Policy"), read_by(Policy::of));
    assert_eq!(members("Strings"), read_by(Labels::of));
    // `allowedOrigins` is a server's.
    assert_eq!(&members("HostOptions") ^ &read_by(Settings::of), set(&["allowedOrigins"]));
    assert_eq!(
        &(&members("FrameOptions") | &members("MountOptions")) | &members("CallOptions"),
        read_by(CallOptions::of)
    );
}

#[test]
fn typescript_has_the_same_schedule_of_retries() {
    let schedule = include_str!("../../src/js/shared/retry.ts");
    assert!(schedule.contains(&format!("FIRST_RETRY_MS = {};", crate::runtime::session::FIRST_RETRY_MS)));
    assert!(schedule.contains(&format!("RETRIES = {};", Limits::default().retries)));
}
