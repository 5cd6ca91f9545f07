//! A transport on stdin and stdout that stays open after the end of input until every request has
//! a response. The transport of `rmcp` waits for at most five seconds.

use std::collections::HashSet;

use rmcp::RoleServer;
use rmcp::model::{ClientNotification, ClientRequest, JsonRpcMessage, RequestId};
use rmcp::service::{RxJsonRpcMessage, TxJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::io::AsyncReadExt;

struct DrainingTransport<T> {
    inner: T,
    pending_requests: HashSet<RequestId>,
    is_initialized: bool,
    is_input_closed: bool,
}

pub fn open_stdio() -> impl Transport<RoleServer, Error = std::io::Error> {
    // The extra newline terminates a last request that has none.
    let input = tokio::io::stdin().chain(&b"\n"[..]);
    let inner = AsyncRwTransport::new_server(input, tokio::io::stdout());
    DrainingTransport {
        inner,
        pending_requests: HashSet::new(),
        is_initialized: false,
        is_input_closed: false,
    }
}

impl<T: Transport<RoleServer>> Transport<RoleServer> for DrainingTransport<T> {
    type Error = T::Error;

    fn send(
        &mut self,
        message: TxJsonRpcMessage<RoleServer>,
    ) -> impl Future<Output = Result<(), T::Error>> + Send + 'static {
        let request_id = match &message {
            JsonRpcMessage::Response(response) => Some(&response.id),
            JsonRpcMessage::Error(error) => error.id.as_ref(),
            _ => None,
        };
        if let Some(id) = request_id {
            self.pending_requests.remove(id);
        }
        self.inner.send(message)
    }

    /// The service drops this future whenever it has something to send, and then calls it again.
    async fn receive(&mut self) -> Option<RxJsonRpcMessage<RoleServer>> {
        while !self.is_input_closed {
            match self.inner.receive().await {
                // A response before the `initialize` request would terminate the service.
                Some(JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_))
                    if !self.is_initialized => {}
                Some(message) => {
                    self.track_message(&message);
                    return Some(message);
                }
                None => self.is_input_closed = true,
            }
        }
        if self.pending_requests.is_empty() { None } else { std::future::pending().await }
    }

    async fn close(&mut self) -> Result<(), T::Error> {
        self.inner.close().await
    }
}

impl<T> DrainingTransport<T> {
    /// Adds a request to `pending_requests`, or removes a cancelled one, which gets no response.
    fn track_message(&mut self, message: &RxJsonRpcMessage<RoleServer>) {
        match message {
            JsonRpcMessage::Request(message) => {
                self.is_initialized |=
                    matches!(message.request, ClientRequest::InitializeRequest(_));
                self.pending_requests.insert(message.id.clone());
            }
            JsonRpcMessage::Notification(message) => {
                if let ClientNotification::CancelledNotification(cancellation) =
                    &message.notification
                    && let Some(id) = &cancellation.params.request_id
                {
                    self.pending_requests.remove(id);
                }
            }
            JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_) => {}
        }
    }
}
