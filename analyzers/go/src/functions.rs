//! Reads functions, methods and function literals, and detects recursive calls.

use crapgate_braces::{
    DOT, Kind, OPEN_BRACE, OPEN_PAREN, OPEN_SQUARE, SEMICOLON, StatementReader, TokenReader,
};
use crapgate_sdk::count::{Reach, SelfCall, Signature, reach_if};

use crate::reader::Reader;

/// The names that a recursive call would use. The default value matches no call, and applies
/// inside a function literal, which has no name.
#[derive(Clone, Copy, Default)]
pub struct CurrentFunction<'a> {
    name: &'a [u8],
    receiver_name: Option<&'a str>,
}

/// A method's receiver. For `(s *Stack[T])`, `name` is `s` and `type_name` is `Stack`.
#[derive(Default)]
struct Receiver<'a> {
    name: Option<&'a str>,
    type_name: Option<&'a str>,
}

impl<'a> Reader<'a> {
    /// Reads the function or method declared at `keyword`. Returns `None` if there is none.
    pub fn read_function_declaration(&mut self, keyword: usize) -> Option<usize> {
        let name_index = self.tokens.skip_optional(OPEN_PAREN, keyword + 1);
        let parameters = self.tokens.skip_optional(OPEN_SQUARE, name_index + 1);
        if self.tokens.text(keyword) != "func"
            || self.tokens.kind(name_index) != Kind::Word
            || self.tokens.kind(parameters) != OPEN_PAREN
        {
            return None;
        }
        let body = self.skip_type(self.tokens.index_after(parameters));
        if self.tokens.kind(body) != OPEN_BRACE {
            self.read_types(keyword..body);
            // A declaration with no body is valid only if the statement ends here.
            if !matches!(self.tokens.kind(body), SEMICOLON | Kind::End) {
                self.report_unexpected_token(body);
            }
            return Some(body);
        }
        let is_method = name_index > keyword + 1;
        let receiver =
            if is_method { self.parse_receiver(keyword + 1) } else { Receiver::default() };
        let name = self.tokens.text(name_index);
        let signature = Signature {
            name: Some(name),
            owner: receiver.type_name,
            self_call: if is_method { SelfCall::OnReceiver } else { SelfCall::Bare },
            ..self.tokens.build_signature(keyword, keyword, Some(parameters), body)
        };
        self.current_function =
            CurrentFunction { name: name.as_bytes(), receiver_name: receiver.name };
        Some(self.read_function(signature, body, |reader| {
            reader.counter.reach(|| compute_reach(name, is_method));
            reader.read_types(keyword..body);
        }))
    }

    pub fn read_function_literal(&mut self, keyword: usize, body: usize) -> usize {
        let signature = Signature {
            name: None,
            ..self.tokens.build_signature(keyword, keyword, Some(keyword + 1), body)
        };
        let outer_function = std::mem::take(&mut self.current_function);
        let next = self.read_function(signature, body, |reader| reader.read_types(keyword..body));
        self.current_function = outer_function;
        next
    }

    fn parse_receiver(&self, opener: usize) -> Receiver<'a> {
        let tokens = &self.tokens;
        let mut identifiers = tokens
            .inner_range(opener)
            .take_while(|&index| tokens.kind(index) != OPEN_SQUARE)
            .filter(|&index| tokens.kind(index) == Kind::Word)
            .map(|index| tokens.text(index));
        match (identifiers.next(), identifiers.next()) {
            (type_name, None) => Receiver { name: None, type_name },
            (name, type_name) => Receiver { name, type_name },
        }
    }

    #[inline]
    pub fn read_identifier(&mut self, index: usize) -> usize {
        // Slicing bytes avoids the character boundary checks of `Tokens::text` on this hot path.
        let span = self.tokens.token_span(index);
        let name = &self.tokens.source.as_bytes()[span.start as usize..span.end as usize];
        if name == self.current_function.name {
            self.record_recursive_call(index);
        }
        index + 1
    }

    /// Records a call if the token at `name`, which has the current function's name, is called
    /// with no qualifier or on the current receiver.
    fn record_recursive_call(&mut self, name: usize) {
        let tokens = &self.tokens;
        let is_member = tokens.kind(name - 1) == DOT;
        let start = if is_member { name - 2 } else { name };
        let is_current_function = !is_member
            || self.current_function.receiver_name == Some(tokens.text(start))
                && tokens.kind(start - 1) != DOT;
        // A function can take type arguments, but a method cannot.
        let arguments =
            if is_member { name + 1 } else { tokens.skip_optional(OPEN_SQUARE, name + 1) };
        if is_current_function && tokens.kind(arguments) == OPEN_PAREN {
            self.counter.record_call(tokens.text(name), is_member, tokens.offset(start));
        }
    }
}

/// Any exported method may implement an interface, because Go does not declare that. An unexported
/// method needs no flag: its interface is in the same package, and mentions its name.
fn compute_reach(name: &str, is_method: bool) -> Reach {
    let is_exported = name.starts_with(char::is_uppercase);
    reach_if([
        (Reach::EXPORTED, is_exported),
        (Reach::OVERRIDING, is_method && is_exported),
        (Reach::ENTRY_POINT, !is_method && matches!(name, "main" | "init" | "_")),
    ])
}
