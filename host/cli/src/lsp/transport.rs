//! Reads LSP messages from stdin, and writes them to stdout.

use std::io::{self, BufRead, Read};
use std::sync::mpsc::{self, Receiver};

use lsp_server::Message;

use crate::output::print_warning;

/// The only header that a message requires.
const LENGTH_HEADER: &[u8] = b"Content-Length:";
const MAX_QUEUED_MESSAGES: usize = 64;

/// Starts a thread that reads messages until stdin is closed.
pub fn spawn_reader() -> Receiver<Message> {
    let (sender, receiver) = mpsc::sync_channel(MAX_QUEUED_MESSAGES);
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        while skip_past_length_header(&mut input) {
            match Message::read(&mut LENGTH_HEADER.chain(&mut input)) {
                Ok(Some(message)) => drop(sender.send(message)),
                Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                    print_warning("skipped a message that is not well formed");
                }
                _ => return,
            }
        }
    });
    receiver
}

/// Consumes `input` through the next [`LENGTH_HEADER`], so that a malformed message does not affect
/// the following one. Returns false at the end of `input`.
fn skip_past_length_header(input: &mut impl BufRead) -> bool {
    let mut matched_length = 0;
    for byte in input.bytes().map_while(io::Result::ok) {
        if byte.eq_ignore_ascii_case(&LENGTH_HEADER[matched_length]) {
            matched_length += 1;
        } else {
            matched_length = usize::from(byte == LENGTH_HEADER[0]);
        }
        if matched_length == LENGTH_HEADER.len() {
            return true;
        }
    }
    false
}

pub fn send_message(message: impl Into<Message>) -> io::Result<()> {
    message.into().write(&mut io::stdout().lock())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_before_the_length_header_are_skipped() {
        let mut input = &b"{}ContContent-length: 2"[..];
        assert!(skip_past_length_header(&mut input));
        assert_eq!(input, b" 2");
        assert!(!skip_past_length_header(&mut input));
    }
}
