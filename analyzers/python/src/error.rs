//! The error type of the lexer and the parser.

/// The first syntax error in a file. There is no recovery, since no function's span is reliable
/// after one.
pub struct SyntaxError {
    pub offset: u32,
    pub message: String,
}

/// The error is boxed to keep the return value small on the success path.
pub type ParseResult<T = ()> = Result<T, Box<SyntaxError>>;

#[cold]
pub fn fail_at<T>(offset: u32, message: impl Into<String>) -> ParseResult<T> {
    Err(Box::new(SyntaxError { offset, message: message.into() }))
}
