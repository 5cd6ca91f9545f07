//! An analyzer for a toy language: `def NAME`, `if` and `while` each open a block that `end`
//! closes. Replace `walk_tokens` with a real parser that reports the same events to the counter.

use crapgate_sdk::count::{Counter, Event, Level, Reading, SelfCall, Signature, Wanted};
use crapgate_sdk::identity::Language;
use crapgate_sdk::source::{Source, Span, Traits};
use crapgate_sdk::{Analyzer, strings};

struct Plugin;

crapgate_sdk::export_analyzer!(Plugin);

impl Analyzer for Plugin {
    const NAME: &str = env!("CARGO_PKG_NAME");
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    fn languages() -> Vec<Language> {
        vec![Language {
            name: Self::NAME.into(),
            analysis_version: 1,
            extensions: strings(&[Self::NAME]),
            shebangs: Vec::new(),
            test_files: Vec::new(),
            dependency_folders: Vec::new(),
            manifests: Vec::new(),
        }]
    }

    fn analyze(source: &Source, wanted: Wanted) -> Reading {
        let text = &source.text;
        let mut counter = Counter::new(text, wanted);
        let tokens: Vec<Span> =
            text.split_whitespace().map(|token| Span::locate(token, text)).collect();
        for &token in &tokens {
            counter.token(token);
        }
        match walk_tokens(&tokens, text, &mut counter) {
            Ok(()) => counter.finish(),
            // Report code that does not parse. Otherwise it would pass every gate.
            Err(token) => Reading::unread(text, token.start, "this block has no `end`"),
        }
    }
}

/// Reports the functions and decisions in `tokens`. The error is the keyword of an unclosed block.
fn walk_tokens(mut tokens: &[Span], text: &str, counter: &mut Counter) -> Result<(), Span> {
    while let [token, rest @ ..] = tokens {
        tokens = rest;
        let event = match token.of(text) {
            "def" => None,
            "if" => Some(Event::If),
            "while" => Some(Event::Loop),
            _ => continue,
        };
        let (block, after) = rest.split_at(find_block_end(rest, text).ok_or(*token)?);
        tokens = &after[1..];
        if let Some(event) = event {
            counter.count(event, token.start);
            counter.enter(Level::Body);
            walk_tokens(block, text, counter)?;
            counter.leave(Level::Body);
        } else if let [name, body @ ..] = block {
            counter.enter_function(Signature {
                name: Some(name.of(text)),
                owner: None,
                self_call: SelfCall::Bare,
                declaration: Span::new(token.start, after[0].end),
                header: *name,
                body: Span::new(name.end, after[0].end),
                parameters: Span::new(name.end, name.end),
                parameter_count: 0,
                traits: Traits::empty(),
            });
            walk_tokens(body, text, counter)?;
            counter.leave_function();
        }
    }
    Ok(())
}

/// Returns the index of the `end` that closes a block, given the `tokens` after its keyword.
fn find_block_end(tokens: &[Span], text: &str) -> Option<usize> {
    let mut depth = 1;
    tokens.iter().position(|token| {
        match token.of(text) {
            "def" | "if" | "while" => depth += 1,
            "end" => depth -= 1,
            _ => {}
        }
        depth == 0
    })
}
