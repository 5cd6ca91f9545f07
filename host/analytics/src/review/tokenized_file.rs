//! Tokenizes a source file, and looks up its tokens and functions.

use crapgate_core::analysis::{Analysis, Function};
use crapgate_core::lines::LineIndex;
use crapgate_core::syntax::{Reach, Span, Token, Words, slice_text};
use crapgate_project::error::OrUnavailable;
use crapgate_project::sources::analyze::SourceFile;
use crapgate_project::util::text::decode_source;

use super::source_reader::SourceReader;

pub struct TokenizedFile {
    pub text: String,
    pub lines: LineIndex,
    pub analysis: Analysis,
    pub words: Words,
}

impl SourceReader<'_> {
    /// Accepts any file in a supported language, whether or not it is scored.
    pub fn tokenize(&self, path: &str, bytes: Vec<u8>) -> OrUnavailable<TokenizedFile> {
        let project = self.project;
        let language_plugin =
            project.detect_language(path).ok_or("it is in no language that crapgate reads")?;
        let source =
            SourceFile { path: path.into(), disk_path: project.root.join(path), language_plugin };
        let input = source.to_plugin_input(decode_source(&bytes));
        let analysis =
            self.create_analyzer().analyze_text(&source, bytes).map_err(|error| error.message)?;
        if analysis.is_unreadable() {
            return Err(analysis.lost_spans[0].reason.clone());
        }
        let words = project
            .plugins
            .run_in_pool(|| language_plugin.plugin.extract_words(&input))
            .map_err(|error| error.to_string())?;
        if words.functions.len() != analysis.functions.len() {
            return Err(format!(
                "plugin {} returned different function counts from its analysis and its words",
                language_plugin.plugin.identity.name
            ));
        }
        Ok(TokenizedFile { lines: LineIndex::new(&input.text), text: input.text, analysis, words })
    }
}

impl TokenizedFile {
    /// Returns the tokens that start in `span`.
    pub fn get_tokens_in(&self, span: Span) -> &[Token] {
        let tokens = &self.words.tokens;
        let remaining = &tokens[tokens.partition_point(|token| token.span.start < span.start)..];
        &remaining[..remaining.partition_point(|token| token.span.start < span.end)]
    }

    pub fn list_token_texts<'a>(&'a self, tokens: &'a [Token]) -> impl Iterator<Item = &'a str> {
        tokens.iter().map(|token| slice_text(&self.text, &token.span))
    }

    /// Returns the span from the first modifier of `function` to the start of its body.
    pub fn get_signature_span(&self, function: &Function) -> Span {
        self.lines.get_offset(function.declaration)..self.lines.get_offset(function.body)
    }

    /// `function` may come from another analysis of the same text, so it is looked up by position.
    pub fn get_reach(&self, function: &Function) -> Reach {
        let search_result = self
            .analysis
            .functions
            .binary_search_by_key(&function.declaration, |candidate| candidate.declaration);
        search_result.map_or_default(|index| self.words.functions[index])
    }
}
