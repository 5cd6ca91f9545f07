//! Reads lists of statements, and the statements that start with a keyword.

use crapgate_sdk::count::{
    END_OF_TEXT, Event, JumpKind, JumpTarget, Level, LogicalRun, Scan, StatementList,
};

use crate::expressions::Terminator;
use crate::operands::ParsingMode;
use crate::reader::{Reader, ends_block, is_bareword_byte, is_name_byte};

/// The kinds of statement that start with a keyword.
enum KeywordStatement {
    /// `if`, `elseif`, `else`, `catch` or `trap`, with the event that it counts as.
    Branch(Event),
    Loop,
    DoLoop,
    Switch,
    /// A block that adds no complexity, such as `try` or `process`.
    PlainBlock,
    Jump(JumpKind),
    Function,
    Class,
}

impl<'a> Reader<'a> {
    pub fn read_script(&mut self) {
        self.read_statements();
        while self.peek(0) != END_OF_TEXT {
            self.take_unmatched_closer(1);
            self.read_statements();
        }
    }

    pub fn read_statements(&mut self) {
        self.read_statements_in_run(&mut LogicalRun::default());
    }

    /// Reads up to a closing bracket. The first statement continues `run`.
    pub fn read_statements_in_run(&mut self, run: &mut LogicalRun) {
        self.read_statement(run);
        while self.advance_to_statement() {
            self.read_statement(&mut LogicalRun::default());
        }
    }

    /// Like [`Self::read_statements`], but adds the statements to the outline. Named blocks,
    /// `param` blocks and attributes cannot be extracted, so each starts a new list.
    pub fn read_outlined_statements(&mut self) {
        let mut list = StatementList::default();
        while self.advance_to_statement() {
            let start = self.offset;
            let keyword = self.peek_keyword();
            self.read_statement(&mut LogicalRun::default());
            let span = self.span_since(start);
            if is_any_keyword(keyword, &["elseif", "else", "catch", "finally"]) {
                self.counter.extend_last_statement(&list, span.end);
            } else if is_any_keyword(
                keyword,
                &["param", "begin", "process", "end", "clean", "dynamicparam"],
            ) || is_attribute(span.of(self.source))
            {
                list = StatementList::default();
            } else {
                self.counter.statement(&mut list, span);
            }
        }
    }

    /// Skips newlines and semicolons, and returns whether the block has another statement.
    pub fn advance_to_statement(&mut self) -> bool {
        self.skip_spaces_and_newlines();
        while self.peek(0) == b';' {
            self.take_token(1);
            self.skip_spaces_and_newlines();
        }
        !ends_block(self.peek(0))
    }

    /// Clauses such as `else` and `catch` are read as separate statements, which gives the same
    /// counts.
    fn read_statement(&mut self, run: &mut LogicalRun) {
        self.skip_spaces_and_newlines();
        let start = self.offset;
        let label = self.peek_label();
        self.read_statement_parts(run);
        if let Some(label) = label {
            self.record_target(JumpTarget::Label(&label[1..]), start);
        }
    }

    /// Returns the label at the current offset, including its leading colon.
    fn peek_label(&self) -> Option<&'a str> {
        (self.peek(0) == b':').then(|| self.peek_while(is_bareword_byte))
    }

    /// Returns the next word up to any `[`, which may follow a keyword: `catch[Exception]`.
    fn peek_keyword(&self) -> &'a str {
        self.peek_short_word().split('[').next().unwrap_or_default()
    }

    /// Reads a statement. After a hash key, a label, `return`, `throw`, `exit` or an assignment,
    /// another statement follows, which this loop reads without recursion.
    fn read_statement_parts(&mut self, run: &mut LogicalRun) {
        loop {
            self.skip_spaces_and_newlines();
            let word = self.peek_label().unwrap_or(self.peek_short_word());
            let key = self.peek_while(|byte| is_name_byte(byte) || byte == b'-');
            let after_key = self.remaining_text()[key.len()..].trim_start_matches([' ', '\t']);
            if !key.is_empty() && after_key.starts_with('=') {
                // A key in a hash table, which may be spelled like a keyword.
                self.take_token(key.len());
                self.skip_spaces();
                self.take_token(1);
            } else if word.starts_with(':') || is_any_keyword(word, &["return", "throw", "exit"]) {
                if word.eq_ignore_ascii_case("return") {
                    self.counter.jump(JumpKind::Return, self.offset as u32, None);
                }
                self.take_token(word.len());
            } else if self.try_read_keyword_statement()
                || self.read_pipeline(run) != Terminator::Assignment
            {
                return;
            }
        }
    }

    fn try_read_keyword_statement(&mut self) -> bool {
        let keyword = self.peek_keyword();
        let next_byte = self.remaining_text()[keyword.len()..]
            .trim_start()
            .bytes()
            .next()
            .unwrap_or(END_OF_TEXT);
        let Some(statement) = classify_statement(keyword, next_byte) else { return false };
        let start = self.offset;
        self.take_token(keyword.len());
        match statement {
            KeywordStatement::Branch(event) => self.read_condition_and_body(event, start),
            KeywordStatement::Loop => {
                self.read_condition_and_body(Event::Loop, start);
                self.record_target(JumpTarget::Loop, start);
            }
            KeywordStatement::DoLoop => self.read_do_loop(start),
            KeywordStatement::Switch => self.read_switch(start),
            KeywordStatement::PlainBlock => self.read_block(),
            KeywordStatement::Jump(kind) => self.read_jump(kind, start),
            KeywordStatement::Function => self.read_function(start),
            KeywordStatement::Class => self.read_class(),
        }
        true
    }

    /// Reads the conditions, flags or types before a body. Stops at `{` or at the block's end.
    pub fn read_until_brace(&mut self) {
        loop {
            self.skip_spaces_and_newlines();
            match self.peek(0) {
                byte if byte == b'{' || ends_block(byte) => return,
                _ => self.read_operand(ParsingMode::Expression, &mut LogicalRun::default()),
            }
        }
    }

    fn read_block(&mut self) {
        self.read_until_brace();
        if self.peek(0) == b'{' {
            self.read_brackets(Self::read_outlined_statements);
        }
    }

    /// Counts `event` at `start`, and reads the header, then the body one nesting level deeper.
    fn read_condition_and_body(&mut self, event: Event, start: usize) {
        self.counter.count(event, start as u32);
        self.read_until_brace();
        self.counter.enter(Level::Body);
        self.read_block();
        self.counter.leave(Level::Body);
    }

    fn read_do_loop(&mut self, start: usize) {
        self.read_condition_and_body(Event::Loop, start);
        self.skip_spaces_and_newlines();
        if self.accept_keyword("while") || self.accept_keyword("until") {
            self.skip_spaces_and_newlines();
            if self.peek(0) == b'(' {
                self.read_brackets(Self::read_statements);
            }
        }
        self.record_target(JumpTarget::Loop, start);
    }

    /// A `switch` iterates over its input, so it is a target of `continue` as well as `break`.
    fn read_switch(&mut self, start: usize) {
        self.counter.count(Event::Match, start as u32);
        self.read_until_brace();
        if self.peek(0) != b'{' {
            return;
        }
        self.counter.enter(Level::Body);
        self.read_brackets(|reader| {
            while reader.advance_to_statement() {
                if !reader.accept_keyword("default") {
                    reader.counter.count(Event::Arm, reader.offset as u32);
                    reader.read_operand(ParsingMode::Command, &mut LogicalRun::default());
                }
                reader.read_block();
            }
        });
        self.counter.leave(Level::Body);
        self.record_target(JumpTarget::Loop, start);
    }

    /// Reads the optional label of a `break` or `continue`. Only a labeled jump adds complexity.
    fn read_jump(&mut self, kind: JumpKind, start: usize) {
        self.skip_spaces();
        let label = self.peek_while(|byte| is_bareword_byte(byte) || byte == b'$');
        if label.is_empty() {
            return self.counter.jump(kind, start as u32, None);
        }
        self.take_token(label.len());
        self.counter.count(Event::Jump, start as u32);
        self.counter.jump(kind, start as u32, Some(label));
    }
}

/// Returns the kind of statement that `word` starts. `next_byte`, the first byte after it that is
/// not whitespace, distinguishes a keyword from a command of the same name.
fn classify_statement(word: &str, next_byte: u8) -> Option<KeywordStatement> {
    Some(match (word.to_ascii_lowercase().as_str(), next_byte) {
        ("if", b'(' | b'#' | b'`') => KeywordStatement::Branch(Event::If),
        ("elseif", _) => KeywordStatement::Branch(Event::ElseIf),
        ("else", _) => KeywordStatement::Branch(Event::Else),
        ("catch" | "trap", _) => KeywordStatement::Branch(Event::Catch),
        ("for" | "foreach" | "while", b'(' | b'-' | b'#' | b'`') => KeywordStatement::Loop,
        ("do", _) => KeywordStatement::DoLoop,
        ("switch", _) => KeywordStatement::Switch,
        ("try" | "finally" | "begin" | "process" | "end" | "clean", b'{' | b'#') => {
            KeywordStatement::PlainBlock
        }
        ("break", _) => KeywordStatement::Jump(JumpKind::Break),
        ("continue", _) => KeywordStatement::Jump(JumpKind::Continue),
        ("function" | "filter" | "workflow" | "configuration", _)
            if is_bareword_byte(next_byte) =>
        {
            KeywordStatement::Function
        }
        ("class", _) if is_name_byte(next_byte) => KeywordStatement::Class,
        _ => return None,
    })
}

fn is_any_keyword(word: &str, keywords: &[&str]) -> bool {
    keywords.iter().any(|keyword| keyword.eq_ignore_ascii_case(word))
}

/// Whether `statement` is an attribute such as `[CmdletBinding()]`, alone or followed by a `param`
/// block on the same line.
fn is_attribute(statement: &str) -> bool {
    let Some(contents) = statement.strip_prefix('[') else { return false };
    // The search stops at the first `{`, or nested blocks would be searched once for each level.
    let before_block = contents.split('{').next().unwrap_or_default();
    let Some((_, after_attribute)) = before_block.split_once(")]") else { return false };
    !after_attribute.trim_start().starts_with(['$', '[', ':', '.', '('])
}
