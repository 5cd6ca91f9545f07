//! A mock of the GitHub API on the loopback interface, with one pull request.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};

pub const TOKEN: &str = "token-of-the-test";
pub const BOT_LOGIN: &str = "github-actions[bot]";

pub struct GitHub {
    pub url: String,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
pub struct State {
    pub comments: Vec<Value>,
    pub pulls: Vec<Value>,
    /// The method and target of each request.
    pub requests: Vec<String>,
    /// Pairs of method and status. Each is the response to the next request with that method, once.
    pub forced_statuses: Vec<(&'static str, u16)>,
}

impl GitHub {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/api/v3", listener.local_addr().unwrap());
        let state = Arc::<Mutex<State>>::default();
        let server_state = state.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming() {
                handle_connection(stream.unwrap(), &server_state);
            }
        });
        Self { url, state }
    }

    pub fn lock_state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn list_comment_bodies(&self) -> Vec<String> {
        self.lock_state()
            .comments
            .iter()
            .map(|comment| comment["body"].as_str().unwrap().into())
            .collect()
    }

    /// Returns the space-separated methods of the requests since the last call.
    pub fn take_request_methods(&self) -> String {
        let requests = std::mem::take(&mut self.lock_state().requests);
        Vec::from_iter(requests.iter().filter_map(|request| request.split(' ').next())).join(" ")
    }
}

fn handle_connection(mut stream: TcpStream, state: &Mutex<State>) {
    let mut reader = BufReader::new(&stream);
    let lines = reader.by_ref().lines().map(Result::unwrap);
    let header_lines: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let get_header = |name: &str| header_lines.iter().find_map(|line| line.strip_prefix(name));
    let mut body =
        vec![0; get_header("Content-Length: ").map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body).unwrap();
    let request_line: Vec<&str> = header_lines[0].split(' ').collect();
    let (status, response) = match get_header("Authorization: Bearer ") {
        Some(TOKEN) => {
            state.lock().unwrap().handle_request(request_line[0], request_line[1], &body)
        }
        _ => (401, json!({})),
    };
    let response = response.to_string();
    let length = response.len();
    write!(stream, "HTTP/1.1 {status} -\r\nContent-Length: {length}\r\n\r\n{response}").unwrap();
}

impl State {
    pub fn add_comment(&mut self, author: &str, body: &str) {
        let id = self.comments.len();
        self.comments.push(json!({ "id": id, "user": { "login": author }, "body": body }));
    }

    fn handle_request(&mut self, method: &str, target: &str, body: &[u8]) -> (u16, Value) {
        self.requests.push(format!("{method} {target}"));
        if let Some(index) =
            self.forced_statuses.iter().position(|&(forced_method, _)| forced_method == method)
        {
            return (self.forced_statuses.remove(index).1, json!({ "message": "refused" }));
        }
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let text = serde_json::from_slice::<Value>(body).unwrap_or_default()["body"].clone();
        let segments: Vec<&str> =
            path.trim_start_matches("/api/v3/repos/shop/shop/").split('/').collect();
        match (method, &segments[..]) {
            _ if text.as_str().is_some_and(|text| text.chars().count() > 65_536) => {
                return (422, json!({}));
            }
            ("GET", ["pulls"]) => return (200, paginate(&self.pulls, query)),
            ("GET", ["issues", "7", "comments"]) => return (200, paginate(&self.comments, query)),
            ("POST", ["issues", "7", "comments"]) => {
                self.add_comment(BOT_LOGIN, text.as_str().unwrap())
            }
            // A token with write access can edit the comments of any user.
            ("PATCH", ["issues", "comments", id]) => {
                self.comments[id.parse::<usize>().unwrap()]["body"] = text;
            }
            _ => return (404, json!({})),
        }
        (if method == "POST" { 201 } else { 200 }, json!({}))
    }
}

fn paginate(items: &[Value], query: &str) -> Value {
    let get_parameter =
        |name| query.split('&').find_map(|parameter| parameter.strip_prefix(name)?.parse().ok());
    let page_size: usize = get_parameter("per_page=").unwrap_or(30).min(100);
    items
        .iter()
        .skip((get_parameter("page=").unwrap_or(1) - 1) * page_size)
        .take(page_size)
        .cloned()
        .collect()
}
