//! Splits a component into its top-level blocks. As in Vue's compiler, the content of an HTML
//! template is markup, and the content of any other block is raw text up to its end tag.

use crapgate_sdk::source::Span;

pub struct Block<'a> {
    pub name: &'a str,
    /// The value of the `lang` attribute, or the empty string.
    pub lang: &'a str,
    pub content: Span,
}

/// A part of the file that may contain a script and cannot be analyzed.
pub struct BlockError {
    pub span: Span,
    pub message: String,
}

struct StartTag<'a> {
    name: &'a str,
    lang: &'a str,
    is_self_closing: bool,
}

struct Scanner<'a> {
    text: &'a str,
    offset: usize,
}

pub fn split_blocks(text: &str) -> Vec<Result<Block<'_>, BlockError>> {
    let mut scanner = Scanner { text, offset: 0 };
    let mut blocks = Vec::new();
    let mut previous_block_end = 0;
    while scanner.skip_past("<") {
        let start = scanner.offset - 1;
        if scanner.consume_if("/script") {
            let span = (previous_block_end..scanner.offset).into();
            blocks.push(Err(BlockError { span, message: "</script> has no start tag".into() }));
        }
        match scanner.parse_block() {
            Ok(Some(block)) => {
                previous_block_end = block.content.end as usize;
                blocks.push(Ok(block));
            }
            Err(construct) if contains_script_tag(&text[start..]) => {
                let message = format!("{construct} is never closed");
                blocks.push(Err(BlockError { span: (start..text.len()).into(), message }));
            }
            Ok(None) | Err(_) => {}
        }
    }
    blocks
}

impl<'a> Scanner<'a> {
    fn remaining_text(&self) -> &'a str {
        &self.text[self.offset..]
    }

    /// Consumes `prefix` if the remaining text starts with it, and returns whether it did.
    fn consume_if(&mut self, prefix: &str) -> bool {
        let is_match = self.remaining_text().starts_with(prefix);
        if is_match {
            self.offset += prefix.len();
        }
        is_match
    }

    /// Advances past the next `marker`. If there is none, advances to the end and returns false.
    fn skip_past(&mut self, marker: &str) -> bool {
        let Some(distance) = self.remaining_text().find(marker) else {
            self.offset = self.text.len();
            return false;
        };
        self.offset += distance + marker.len();
        true
    }

    fn consume_until(&mut self, is_delimiter: impl Fn(char) -> bool) -> &'a str {
        let remaining = self.remaining_text();
        let length = remaining.find(is_delimiter).unwrap_or(remaining.len());
        self.offset += length;
        &remaining[..length]
    }

    fn skip_whitespace(&mut self) {
        self.consume_until(|character| !character.is_ascii_whitespace());
    }

    /// Parses the block whose `<` the caller has consumed. Returns `None` for a comment, and for a
    /// `<` that starts no tag. The error names the construct that is never closed.
    fn parse_block(&mut self) -> Result<Option<Block<'a>>, String> {
        if self.consume_if("!--") {
            return if self.skip_past("-->") { Ok(None) } else { Err("a comment".into()) };
        }
        let Some(StartTag { name, lang, is_self_closing }) = self.parse_start_tag() else {
            return Ok(None);
        };
        let start = self.offset;
        let end = match (name, lang) {
            _ if is_self_closing => Some(start),
            ("template", "" | "html") => self.skip_template_content(),
            _ => self.skip_raw_text(name),
        };
        let Some(end) = end else { return Err(format!("<{name}>")) };
        Ok(Some(Block { name, lang, content: (start..end).into() }))
    }

    /// Parses the start tag whose `<` the caller has consumed. A quoted value may contain `>`, as
    /// that of the `generic` attribute often does.
    fn parse_start_tag(&mut self) -> Option<StartTag<'a>> {
        if !self.remaining_text().starts_with(|character: char| character.is_ascii_alphabetic()) {
            return None;
        }
        let name = self.consume_until(is_name_delimiter);
        let mut lang = "";
        loop {
            self.skip_whitespace();
            let is_self_closing = self.consume_if("/>");
            if is_self_closing || self.consume_if(">") || self.remaining_text().is_empty() {
                return Some(StartTag { name, lang, is_self_closing });
            }
            self.consume_if("/");
            let attribute =
                self.consume_until(|character| is_name_delimiter(character) || character == '=');
            self.skip_whitespace();
            let value = if self.consume_if("=") { self.parse_attribute_value() } else { "" };
            if attribute == "lang" {
                lang = value;
            }
        }
    }

    fn parse_attribute_value(&mut self) -> &'a str {
        self.skip_whitespace();
        for quote in ["\"", "'"] {
            if self.consume_if(quote) {
                let value = self.consume_until(|character| quote.starts_with(character));
                self.consume_if(quote);
                return value;
            }
        }
        self.consume_until(|character| character.is_ascii_whitespace() || character == '>')
    }

    fn is_at_tag_name(&self, name: &str) -> bool {
        self.remaining_text().split_at_checked(name.len()).is_some_and(|(prefix, suffix)| {
            prefix.eq_ignore_ascii_case(name) && suffix.starts_with(is_name_delimiter)
        })
    }

    /// Advances into the next end tag of `name`, and returns the offset of its `<`.
    fn skip_raw_text(&mut self, name: &str) -> Option<usize> {
        while self.skip_past("</") {
            if self.is_at_tag_name(name) {
                return Some(self.offset - 2);
            }
        }
        None
    }

    /// Advances into the matching `</template>`, and returns the offset of its `<`. Templates nest,
    /// and comments, attribute values and `{{ }}` may contain text that looks like a tag.
    fn skip_template_content(&mut self) -> Option<usize> {
        let mut depth = 1;
        loop {
            self.consume_until(|character| matches!(character, '<' | '{'));
            if self.consume_if("{{") {
                self.skip_past("}}");
            } else if self.consume_if("<!--") {
                self.skip_past("-->");
            } else if self.consume_if("</") {
                depth -= usize::from(self.is_at_tag_name("template"));
                if depth == 0 {
                    return Some(self.offset - 2);
                }
            } else if self.consume_if("<") {
                let open_tag = self.parse_start_tag().filter(|tag| !tag.is_self_closing);
                match open_tag.map(|tag| tag.name) {
                    Some("template") => depth += 1,
                    Some(name @ ("script" | "style" | "textarea")) => _ = self.skip_raw_text(name),
                    _ => {}
                }
            } else if !self.consume_if("{") {
                return None;
            }
        }
    }
}

fn contains_script_tag(text: &str) -> bool {
    text.contains("<script") || text.contains("</script")
}

fn is_name_delimiter(character: char) -> bool {
    character.is_ascii_whitespace() || matches!(character, '>' | '/')
}
