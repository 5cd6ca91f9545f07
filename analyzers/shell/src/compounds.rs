//! Reads compound commands, which start with a keyword or a parenthesis.

use crapgate_sdk::count::{END_OF_TEXT, Event, JumpTarget, Level, LogicalRun, Scan, Wanted};
use crapgate_sdk::source::Span;

use crate::reader::{Reader, ends_word};

impl Reader<'_> {
    pub fn try_read_compound(&mut self) -> bool {
        if self.peek(0) == b'(' {
            self.read_arithmetic_or_subshell();
            return true;
        }
        let start = self.offset;
        let keyword = self.peek_word();
        if !matches!(keyword, "{" | "if" | "while" | "until" | "for" | "select" | "case" | "[[") {
            return false;
        }
        self.take_token(keyword.len());
        match keyword {
            "if" => self.read_if(start),
            "while" | "until" => {
                self.read_command_list();
                self.read_loop_body(Event::Loop, start);
            }
            "for" => self.read_for_loop(Event::Loop, start),
            "select" => self.read_for_loop(Event::EndlessLoop, start),
            "case" => self.read_case(start),
            "[[" => self.read_extended_test(start),
            _ => {
                self.read_statements();
                self.expect_token("}", start);
            }
        }
        true
    }

    pub fn read_arithmetic_or_subshell(&mut self) {
        if self.is_at_arithmetic() { self.read_arithmetic() } else { self.read_subshell() }
    }

    /// Reads `( ... )`, which may be a command or process substitution.
    pub fn read_subshell(&mut self) {
        let start = self.offset;
        self.take_token(1);
        let is_substitution = self.source[..start].ends_with(['$', '<', '>']);
        if is_substitution {
            self.read_command_list()
        } else {
            self.read_statements()
        }
        self.expect_token(")", start);
        // A `return` exits only the subshell, as it would a lambda.
        self.record_target(JumpTarget::Lambda, start);
    }

    /// Counts `event` at `event_offset`, and reads statements one nesting level deeper.
    fn read_body(&mut self, event: Event, event_offset: usize) {
        self.counter.count(event, event_offset as u32);
        self.counter.enter(Level::Body);
        self.read_statements();
        self.counter.leave(Level::Body);
    }

    fn read_if(&mut self, start: usize) {
        let mut event = Event::If;
        let mut keyword_offset = start;
        loop {
            self.read_command_list();
            self.expect_token("then", start);
            self.read_body(event, keyword_offset);
            keyword_offset = self.offset;
            if !self.accept_token("elif") {
                break;
            }
            event = Event::ElseIf;
        }
        if self.accept_token("else") {
            self.read_body(Event::Else, keyword_offset);
        }
        self.expect_token("fi", start);
    }

    /// Reads a `for` or `select` loop after its keyword.
    fn read_for_loop(&mut self, event: Event, start: usize) {
        self.skip_spaces();
        if self.peek(0) == b'(' {
            self.read_arithmetic();
        } else {
            self.read_word();
            self.skip_spaces_and_newlines();
            if self.peek_word() == "in" {
                self.read_simple_command();
            }
        }
        self.skip_spaces();
        self.accept_token(";");
        self.skip_spaces_and_newlines();
        self.read_loop_body(event, start);
    }

    fn read_loop_body(&mut self, event: Event, start: usize) {
        let (opener, closer) = if self.peek_word() == "{" { ("{", "}") } else { ("do", "done") };
        self.expect_token(opener, start);
        self.read_body(event, start);
        self.expect_token(closer, start);
        self.record_target(JumpTarget::Loop, start);
    }

    fn read_case(&mut self, start: usize) {
        self.counter.count(Event::Match, start as u32);
        self.skip_spaces();
        self.read_word();
        self.skip_spaces_and_newlines();
        self.expect_token("in", start);
        loop {
            self.skip_spaces_and_newlines();
            let arm_start = self.offset;
            if self.peek_word() == "esac" || !self.read_case_patterns() {
                return self.expect_token("esac", start);
            }
            self.read_body(Event::Arm, arm_start);
            self.accept_any_token(&[";;&", ";;", ";&"]);
        }
    }

    /// Reads the patterns of a `case` arm, and returns whether the required `)` follows them.
    fn read_case_patterns(&mut self) -> bool {
        self.accept_token("(");
        loop {
            self.skip_spaces();
            self.read_word();
            self.skip_spaces();
            if !self.accept_token("|") {
                return self.accept_token(")");
            }
        }
    }

    /// Reads the rest of `[[ ... ]]`.
    fn read_extended_test(&mut self, start: usize) {
        let mut run = LogicalRun::default();
        let mut previous_word = "[[";
        loop {
            self.skip_spaces_and_newlines();
            let word_start = self.offset;
            match self.peek(0) {
                END_OF_TEXT | b';' => return self.record_missing_closer("]]", start),
                _ if self.accept_token("]]") => return,
                _ if self.try_read_logical_operator(&mut run) => {}
                _ if self.accept_token("=~") => {
                    self.skip_spaces();
                    self.read_regex();
                }
                byte if ends_word(byte) => self.take_token(1),
                _ => self.read_word(),
            }
            self.record_test_operator(word_start, previous_word);
            previous_word = &self.source[word_start..self.offset];
        }
    }

    /// Records a mutation site if the word at `word_start..self.offset` is a comparison operator in
    /// a test. It can be one only if `previous_word` is an operand.
    pub fn record_test_operator(&mut self, word_start: usize, previous_word: &str) {
        if !self.counter.is_requested(Wanted::Sites) || !is_test_operand(previous_word) {
            return;
        }
        let span = Span::from(word_start..self.offset);
        match span.of(self.source) {
            // `==` is not portable, and strings have no `<=` or `>=`.
            "=" => self.counter.record_mutation_site(span, &["!="]),
            "!=" => self.counter.record_mutation_site(span, &["="]),
            "<" => self.counter.record_mutation_site(span, &[">"]),
            ">" => self.counter.record_mutation_site(span, &["<"]),
            _ => self.counter.operator(span),
        }
    }
}

fn is_test_operand(word: &str) -> bool {
    let is_named_operator = word.starts_with('-') && word.ends_with(char::is_alphabetic);
    !is_named_operator
        && !matches!(word, "[" | "[[" | "test" | "!" | "(" | "&&" | "||" | "=" | "==" | "!=")
}
