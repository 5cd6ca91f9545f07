//! The description of a function that is passed to the counter.

use crate::source::{Span, Traits};

/// The argument of [`Counter::enter_function`](super::Counter::enter_function): what is known about
/// a function before its body is walked.
pub struct Signature<'a> {
    /// The function's identifier, or `None` if it is anonymous.
    pub name: Option<&'a str>,
    /// A receiver or assignment target that qualifies `name` and is not an enclosing scope.
    pub owner: Option<&'a str>,
    /// Which calls to `name` are recursion.
    pub self_call: SelfCall,
    /// From the first modifier or keyword to the end of the body.
    pub declaration: Span,
    /// From the token whose line is reported as the start, to the end of the signature.
    pub header: Span,
    /// Starts after `header`, and ends where `declaration` ends.
    pub body: Span,
    /// The parameter list. Enclosing parentheses are removed from the reported text.
    pub parameters: Span,
    /// The number of parameters.
    pub parameter_count: usize,
    /// The function's flags. It also inherits `Traits::TEST` from the enclosing function.
    pub traits: Traits,
}

impl<'a> Signature<'a> {
    /// Creates a partial signature for a parser with no syntax tree, which so far knows only
    /// `header` and the `start` of the declaration. `Counter::start_body` and
    /// `Counter::leave_function_at_last_token` complete the spans.
    pub fn from_header(name: &'a str, start: u32, header: Span, self_call: SelfCall) -> Self {
        let placeholder = Span::new(header.end, header.end);
        Self {
            name: Some(name),
            owner: None,
            self_call,
            declaration: Span::new(start, header.end),
            header,
            body: placeholder,
            parameters: placeholder,
            parameter_count: 0,
            traits: Traits::empty(),
        }
    }
}

/// The syntax with which a function calls itself.
#[derive(Clone, Copy, Default)]
pub enum SelfCall {
    /// By its name alone.
    #[default]
    Bare,
    /// Through `self`, `this` or a receiver.
    OnReceiver,
    /// By its name alone or through a receiver.
    Either,
    /// Inside the function, its name refers to something else.
    Never,
}
