//! Runs rust-analyzer's parser, and stores the syntax tree as a flat list of nodes in preorder.
//!
//! A node is identified by its index. The root is 0, and the first child of `node` is `node + 1`.

use std::ops::Range;

use crapgate_sdk::count::Wanted;
use ra_ap_parser::SyntaxKind::{self, *};
use ra_ap_parser::{Input, Step, TopEntryPoint};

use crate::items::find_parameter_list;
use crate::tokens::Tokens;

struct Node {
    kind: SyntaxKind,
    first_token: u32,
    last_token: u32,
    /// The node index after its last descendant.
    subtree_end: u32,
}

/// The syntax tree of tokens that parsed without an error.
pub struct Tree(Vec<Node>);

pub struct SyntaxError {
    pub token_index: usize,
    pub message: String,
}

/// Whether a tree has nodes for the contents of [trivial groups](Tokens::is_trivial_group).
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    /// Omits most of them, which is faster and enough for the metrics.
    Minimal,
    Full,
}

impl From<Wanted> for Detail {
    /// A trivial group may contain statements, a `return` or mutation sites.
    fn from(requested: Wanted) -> Self {
        match requested {
            Wanted::Outline | Wanted::Sites => Self::Full,
            _ => Self::Minimal,
        }
    }
}

impl Tree {
    pub fn parse_file(tokens: &Tokens, detail: Detail) -> Result<Self, Vec<SyntaxError>> {
        parse_with_detail(detail, |detail| {
            let mut input = ParserInput::new(tokens, tokens.len());
            input.push_range(0..tokens.len(), detail);
            input.parse(TopEntryPoint::SourceFile)
        })
    }

    /// Parses the contents of braces as statements, and those of other brackets as the elements of
    /// an array expression.
    pub fn parse_group(tokens: &Tokens, opener: usize, detail: Detail) -> Option<Self> {
        let result = parse_with_detail(detail, |detail| {
            let contents = tokens.get_group_contents(opener);
            let mut input = ParserInput::new(tokens, contents.len() + 2);
            if tokens.kind(opener) == L_CURLY {
                input.push_range(contents, detail);
                return input.parse(TopEntryPoint::MacroStmts);
            }
            input.push_token(L_BRACK, opener);
            input.push_range(contents, detail);
            input.push_token(R_BRACK, tokens.counterpart(opener));
            input.parse(TopEntryPoint::Expr)
        });
        result.ok()
    }

    pub fn kind(&self, node: usize) -> SyntaxKind {
        self.0[node].kind
    }

    pub fn first_token(&self, node: usize) -> usize {
        self.0[node].first_token as usize
    }

    pub fn last_token(&self, node: usize) -> usize {
        self.0[node].last_token as usize
    }

    pub fn subtree_end(&self, node: usize) -> usize {
        self.0[node].subtree_end as usize
    }

    pub fn iter_children(&self, node: usize) -> impl Iterator<Item = usize> {
        let to_child = move |index| (index < self.subtree_end(node)).then_some(index);
        std::iter::successors(to_child(node + 1), move |&child| to_child(self.subtree_end(child)))
    }

    /// Returns `node` itself if it has no children.
    pub fn find_last_child(&self, node: usize) -> usize {
        self.iter_children(node).last().unwrap_or(node)
    }

    /// Returns the index of the first token of the operator in the `BIN_EXPR` at `node`.
    pub fn get_operator_token(&self, node: usize) -> usize {
        self.last_token(node + 1) + 1
    }
}

/// The minimal parse decides between success and failure for every `detail`, so that all plugin
/// interfaces report the same metrics. Its tree is the fallback if only the full parse fails.
fn parse_with_detail<E>(
    detail: Detail,
    parse: impl Fn(Detail) -> Result<Tree, E>,
) -> Result<Tree, E> {
    let minimal_tree = parse(Detail::Minimal)?;
    Ok(match detail {
        Detail::Minimal => minimal_tree,
        Detail::Full => parse(Detail::Full).unwrap_or(minimal_tree),
    })
}

/// The subset of the tokens that the parser receives. It omits attributes, and the contents of
/// parameter lists and, with [`Detail::Minimal`], of most trivial groups. That is faster, and
/// accepts the 2015 edition's unnamed parameters. Macro arguments are parsed separately.
struct ParserInput<'a> {
    tokens: &'a Tokens<'a>,
    input: Input,
    /// For each token in `input`, its index in `tokens`.
    token_indexes: Vec<u32>,
}

impl<'a> ParserInput<'a> {
    fn new(tokens: &'a Tokens, capacity: usize) -> Self {
        Self {
            tokens,
            input: Input::with_capacity(capacity),
            token_indexes: Vec::with_capacity(capacity),
        }
    }

    /// Adds the token at `index`, as a token of `kind`.
    #[inline]
    fn push_token(&mut self, kind: SyntaxKind, index: usize) {
        let Self { tokens, input, token_indexes } = self;
        token_indexes.push(index as u32);
        if kind == IDENT {
            let keyword = SyntaxKind::from_contextual_keyword(tokens.text(index), tokens.edition);
            input.push_ident(keyword.unwrap_or(IDENT), tokens.edition);
            return;
        }
        input.push(kind, tokens.edition);
        // On a float, the joint flag means that digits follow the dot, as in `pair.0.1`.
        let is_joint = match kind {
            FLOAT_NUMBER => !tokens.text(index).ends_with('.'),
            _ => tokens.is_joint(index),
        };
        if is_joint {
            input.was_joint();
        }
    }

    fn push_range(&mut self, token_range: Range<usize>, detail: Detail) {
        let tokens = self.tokens;
        let mut parameters_opener = None;
        let mut index = token_range.start;
        while index < token_range.end {
            if let Some(opener) = tokens.match_attribute(index) {
                index = tokens.counterpart(opener) + 1;
                continue;
            }
            let kind = tokens.kind(index);
            self.push_token(kind, index);
            if kind == FN_KW {
                parameters_opener = find_parameter_list(tokens, index).or(parameters_opener);
            }
            let omits_contents = matches!(kind, L_PAREN | L_BRACK | L_CURLY)
                && (detail == Detail::Minimal && can_omit_contents(tokens, index)
                    || parameters_opener == Some(index)
                    || tokens.opens_macro_arguments(index));
            index = if omits_contents { tokens.counterpart(index) } else { index + 1 };
        }
    }

    /// Maps a `position` in `input`, clamped to the last one, to an index in `tokens`.
    #[inline]
    fn to_token_index(&self, position: usize) -> u32 {
        self.token_indexes.get(position).or(self.token_indexes.last()).copied().unwrap_or(0)
    }

    fn parse(self, entry_point: TopEntryPoint) -> Result<Tree, Vec<SyntaxError>> {
        let mut nodes: Vec<Node> = Vec::with_capacity(self.token_indexes.len() * 2);
        let mut open_nodes = Vec::new();
        let mut errors = Vec::new();
        let mut position = 0;
        for step in entry_point.parse(&self.input).iter() {
            let mut exit_count = 0;
            match step {
                Step::Token { n_input_tokens, .. } => position += usize::from(n_input_tokens),
                Step::Enter { kind } => {
                    open_nodes.push(nodes.len());
                    let first_token = self.to_token_index(position);
                    nodes.push(Node { kind, first_token, last_token: first_token, subtree_end: 0 });
                }
                Step::Exit => exit_count = 1,
                // The float token in `pair.0.1` holds two field accesses, and this step replaces
                // their `Exit` steps.
                Step::FloatSplit { ends_in_dot } => {
                    position += 1;
                    exit_count = if ends_in_dot { 1 } else { 2 };
                }
                Step::Error { msg } => {
                    let token_index = self.to_token_index(position) as usize;
                    errors.push(SyntaxError { token_index, message: msg.into() });
                }
            }
            for _ in 0..exit_count {
                let subtree_end = nodes.len() as u32;
                let node = &mut nodes[open_nodes.pop().expect("each Exit follows an Enter")];
                node.last_token = self.to_token_index(position.saturating_sub(1));
                node.subtree_end = subtree_end;
            }
        }
        if errors.is_empty() { Ok(Tree(nodes)) } else { Err(errors) }
    }
}

/// Whether the group at `opener` is trivial, and still parses without its contents.
#[inline]
fn can_omit_contents(tokens: &Tokens, opener: usize) -> bool {
    tokens.is_trivial_group(opener)
        && match tokens.kind(opener) {
            L_PAREN => tokens.kind_before(opener) == IDENT,
            kind => kind == L_CURLY,
        }
}
