//! An analyzer that misbehaves on request, to test the sandbox. The first word of a `.unruly` file
//! is a command, and the rest is its argument. If the command returns, the file has one function,
//! whose name is the command's output.

use std::hint::black_box;
use std::time::{Duration, SystemTime};

use crapgate_sdk::count::{Counter, Reading, SelfCall, Signature, Wanted};
use crapgate_sdk::identity::Language;
use crapgate_sdk::source::{Source, Span, Traits};
use crapgate_sdk::{Analyzer, strings};

struct Unruly;

crapgate_sdk::export_analyzer!(Unruly);

thread_local! {
    static CALL_COUNT: std::cell::Cell<u32> = const { std::cell::Cell::new(0) };
}

impl Analyzer for Unruly {
    const NAME: &str = "unruly";
    const VERSION: &str = "1.0.0";

    fn languages() -> Vec<Language> {
        vec![Language {
            name: "unruly".into(),
            analysis_version: 1,
            extensions: strings(&["unruly"]),
            shebangs: Vec::new(),
            test_files: Vec::new(),
            dependency_folders: Vec::new(),
            manifests: Vec::new(),
        }]
    }

    fn analyze(source: &Source, _: Wanted) -> Reading {
        let text = source.text.trim_end();
        let (command, argument) = text.split_once(' ').unwrap_or((text, ""));
        let mut reading = create_single_function_reading(text, &run_command(command, argument));
        let analysis = &mut reading.analysis;
        let function = &mut analysis.functions[0];
        match command {
            "span" => function.declaration.end = 1_000_000,
            "backwards" => function.body = Span::new(3, 1),
            "parent" => function.parent = Some(7),
            "zero" => function.metrics.ccn_std = 0,
            "overlap" => analysis.functions.push(analysis.functions[0].clone()),
            _ => {}
        }
        reading
    }
}

fn run_command(command: &str, argument: &str) -> String {
    let iterations = 0..argument.parse().unwrap_or(u64::MAX);
    match command {
        "loop" => iterations.map(black_box).fold(0, u64::wrapping_add).to_string(),
        "hog" => {
            let blocks = iterations.map(|_| Vec::leak(Vec::<u8>::with_capacity(16 << 20)));
            format!("held {}", blocks.map(black_box).fold(0, |count, _| count + 1))
        }
        "recurse" => recurse(0).to_string(),
        "panic" => panic!("gave up \u{1b}[31m{}", "!".repeat(argument.parse().unwrap_or(0))),
        "sleep" => {
            std::thread::sleep(Duration::from_secs(3600));
            "woke".into()
        }
        "exit" => std::process::exit(0),
        "flood" => "x".repeat(200 << 20),
        "read" => std::fs::read_to_string(argument).expect("cannot read the file"),
        "env" => std::env::var(argument).expect("cannot read the variable"),
        "look" => {
            use std::hash::BuildHasher;
            let now = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH);
            let random = std::hash::RandomState::new().hash_one(0);
            let call_count = CALL_COUNT.replace(CALL_COUNT.get() + 1);
            let argument_count = std::env::args().count();
            let variable_count = std::env::vars().count();
            format!(
                "args={argument_count} vars={variable_count} earlier_calls={call_count} now={now:?} random={random}"
            )
        }
        _ => "calm".into(),
    }
}

fn recurse(depth: u64) -> u64 {
    if black_box(depth) == u64::MAX { 0 } else { black_box(recurse(depth + 1)) + 1 }
}

fn create_single_function_reading(text: &str, name: &str) -> Reading {
    let text_span = Span::from(0..text.len());
    let mut counter = Counter::new(text, Wanted::Analysis);
    counter.enter_function(Signature {
        name: Some(name),
        owner: None,
        self_call: SelfCall::Never,
        declaration: text_span,
        header: Span::new(0, 1),
        body: Span::new(1, text_span.end),
        parameters: Span::new(0, 0),
        parameter_count: 0,
        traits: Traits::empty(),
    });
    counter.leave_function();
    counter.finish()
}
