//! Emits indent and dedent tokens at the start of each logical line.

use crapgate_sdk::count::END_OF_TEXT;

use super::Lexer;
use crate::error::{ParseResult, fail_at};
use crate::token::Kind;

const TAB_STOP: usize = 8;

/// The width of an indentation. Python rejects a block whose extent depends on the tab size, so
/// `columns` and `characters` must order the lines in the same way.
#[derive(Clone, Copy, Default, PartialEq)]
struct Width {
    columns: usize,
    characters: usize,
}

/// An open indented block.
pub(super) struct Indent {
    width: Width,
    /// The index of its [`Kind::Indent`] token.
    token_index: usize,
}

impl Lexer<'_> {
    /// Advances to the first token of the next line of code. Returns false at the end of the text.
    pub(super) fn start_line(&mut self) -> ParseResult<bool> {
        loop {
            let width = self.consume_indentation();
            match self.peek(0) {
                b'\n' => self.offset += 1,
                b'#' => self.skip_to_line_end(),
                END_OF_TEXT => {
                    self.set_indentation(Width::default())?;
                    return Ok(false);
                }
                _ => {
                    self.set_indentation(width)?;
                    return Ok(true);
                }
            }
        }
    }

    /// Consumes leading whitespace and returns its width. If `\` continuations split it, the width
    /// is the first nonzero one that precedes a `\`.
    fn consume_indentation(&mut self) -> Width {
        let mut width = Width::default();
        let mut width_before_continuation = None;
        loop {
            let start = self.offset;
            self.skip_while(|byte| byte == b' ');
            width.columns += self.offset - start;
            width.characters += self.offset - start;
            match self.peek(0) {
                b'\t' => {
                    width.columns = (width.columns + 1).next_multiple_of(TAB_STOP);
                    width.characters += 1;
                }
                b'\x0c' => width = Width::default(),
                b'\\' if self.peek(1) == b'\n' => {
                    if width_before_continuation.is_none() && width.columns > 0 {
                        width_before_continuation = Some(width);
                    }
                    self.offset += 1;
                }
                _ => return width_before_continuation.unwrap_or(width),
            }
            self.offset += 1;
        }
    }

    fn get_block_width(&self) -> Width {
        self.indents.last().map_or(Width::default(), |indent| indent.width)
    }

    /// Opens a block, or closes blocks, so that the innermost open one is indented by `width`.
    fn set_indentation(&mut self, width: Width) -> ParseResult {
        let block_width = self.get_block_width();
        if width.columns > block_width.columns && width.characters > block_width.characters {
            self.indents.push(Indent { width, token_index: self.tokens.len() });
            self.push_token(Kind::Indent, self.offset);
        }
        while let Some(indent) = self.indents.pop_if(|indent| width.columns < indent.width.columns)
        {
            self.tokens[indent.token_index].closer_index = self.tokens.len() as u32;
            self.push_token(Kind::Dedent, self.offset);
        }
        if width != self.get_block_width() {
            return fail_at(self.offset as u32, "this indentation matches no enclosing block");
        }
        Ok(())
    }
}
