//! The reader's state and entry point.

use crapgate_braces::{Kind, Nesting, TokenReader, Tokens};
use crapgate_sdk::count::{Counter, Reading, TokenClass, Wanted};

use crate::lexer;
use crate::members::EnclosingClass;

pub struct Reader<'a> {
    pub tokens: Tokens<'a>,
    pub counter: Counter<'a>,
    nesting: Nesting,
    /// The indices of words such as `record` and `yield` where they are used as keywords.
    pub contextual_keywords: Vec<usize>,
}

pub fn read_source(source: &str, wanted: Wanted) -> Reading {
    let mut counter = Counter::new(source, wanted);
    let tokens = lexer::tokenize(source, &mut counter);
    let mut reader = Reader {
        tokens: Tokens::new(source, &tokens),
        counter,
        nesting: Nesting::default(),
        contextual_keywords: Vec::new(),
    };
    // The top level is read as a class body, because a compact source file has members there.
    reader.read_members(reader.tokens.indices(), EnclosingClass::default());
    if wanted == Wanted::Words {
        reader.record_lexicon();
    }
    reader.counter.finish()
}

impl<'a> TokenReader<'a> for Reader<'a> {
    fn tokens(&self) -> &Tokens<'a> {
        &self.tokens
    }

    fn counter_mut(&mut self) -> &mut Counter<'a> {
        &mut self.counter
    }

    fn nesting_mut(&mut self) -> &mut Nesting {
        &mut self.nesting
    }
}

impl Reader<'_> {
    /// Reports each token with its class. `contextual_keywords` must be complete.
    fn record_lexicon(&mut self) {
        self.contextual_keywords.sort_unstable();
        for index in self.tokens.indices() {
            let class = match (self.tokens.kind(index), self.tokens.text(index)) {
                (Kind::Literal, _) => TokenClass::Literal,
                (_, "this" | "super" | "true" | "false" | "null") => TokenClass::Syntax,
                (Kind::Word, _) if self.contextual_keywords.binary_search(&index).is_err() => {
                    TokenClass::Name
                }
                _ => TokenClass::Syntax,
            };
            self.counter.record_classified_lexicon_token(self.tokens.token_span(index), class);
        }
    }
}
