//! The interface that each tool implements, and the steps that all calls share.

use std::path::Path;
use std::sync::Arc;

use crapgate_project::error::{Error, Result};
use crapgate_project::local_project::LocalProject;
use crapgate_project::project_cache::ProjectCache;
use crapgate_project::root::ConfigRoot;
use rmcp::model::ToolAnnotations;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::argument_types::Text;
use super::arguments::{Arguments, build_input_schema};
use super::pagination::{Page, paginate};
use crate::message_buffer::MessageBuffer;

/// Implemented by the struct of a tool's arguments. The doc comments of its fields are the
/// descriptions in the input schema.
pub trait Tool: DeserializeOwned + JsonSchema {
    const NAME: &str;
    const TITLE: &str;
    const DESCRIPTION: &str;
    const IS_READ_ONLY: bool = true;

    fn run(self, context: &CallContext) -> Result<Reply>;
}

/// A [`Tool`] with its type erased.
pub struct ToolEntry {
    pub name: &'static str,
    pub describe: fn() -> rmcp::model::Tool,
    pub call: fn(&Arguments, Option<&Path>, &ProjectCache) -> Result<Reply>,
}

impl ToolEntry {
    pub const fn new<T: Tool>() -> Self {
        Self { name: T::NAME, describe: describe_tool::<T>, call: call_tool::<T> }
    }
}

pub struct CallContext<'a> {
    pub root: ConfigRoot,
    pub observer: MessageBuffer,
    projects: &'a ProjectCache,
    cursor: Option<&'a str>,
}

impl CallContext<'_> {
    pub fn open_project(&self) -> Result<Arc<LocalProject>> {
        self.projects.open(&self.root)
    }

    /// Builds a reply from the page of `output` that the `cursor` argument selects.
    pub fn build_reply(&self, output: &impl Serialize) -> Result<Reply> {
        let body = serde_json::to_value(output).expect("an output is a JSON object");
        Ok(Reply { page: paginate(body, self.cursor)?, notices: Vec::new(), is_error: false })
    }
}

#[derive(Serialize)]
pub struct Reply {
    #[serde(flatten)]
    page: Page,
    /// The messages that the command would print on stderr.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notices: Vec<String>,
    /// The tool completed, and its result is a failed check.
    #[serde(skip)]
    pub is_error: bool,
}

fn describe_tool<T: Tool>() -> rmcp::model::Tool {
    let annotations = ToolAnnotations::new()
        .destructive(false)
        .open_world(false)
        .read_only(T::IS_READ_ONLY)
        .idempotent(T::IS_READ_ONLY);
    rmcp::model::Tool::new(T::NAME, T::DESCRIPTION, build_input_schema::<T>())
        .with_title(T::TITLE)
        .with_annotations(annotations)
}

/// Runs the tool on the project that contains `directory`, which is `None` if it is unknown.
fn call_tool<T: Tool>(
    arguments: &Arguments,
    directory: Option<&Path>,
    projects: &ProjectCache,
) -> Result<Reply> {
    let tool: T = arguments.decode_tool_specific()?;
    let Some(directory) = directory.filter(|directory| !directory.is_empty()) else {
        return Err(Error::config(
            "the server does not know the workspace; pass its directory as `repo`",
        ));
    };
    let context = CallContext {
        root: ProjectCache::find_directory_root(directory)?,
        observer: MessageBuffer::default(),
        projects,
        cursor: arguments.common.cursor.as_ref().map(Text::as_str),
    };
    let reply = tool.run(&context)?;
    Ok(Reply { notices: context.observer.into_messages(), ..reply })
}
