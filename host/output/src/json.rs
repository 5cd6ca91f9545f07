//! The structs that commands print under `--json`, with one module for each command or group of
//! related commands.
//!
//! These structs are the public JSON contract. Their doc comments become the descriptions in
//! schemas/output.schema.json, so run `make reference` after a change. Register a new output in
//! [`schema::OUTPUTS`].
//!
//! A command's top-level struct is named `XOutput`, and every other JSON type `XJson`, so none has
//! the name of the domain type that it mirrors and no import needs an alias. The schema omits the
//! `Json` suffix. [`envelope::Envelope`] wraps each output to add the schema version.
//!
//! An `Option` field is printed as null, unless it has `skip_serializing_if`. A value that could
//! not be measured is null, and the field of the same name plus `_note` gives the reason.

pub mod advice;
pub mod brief;
pub mod claims;
pub mod comment;
pub mod common;
pub mod coupling;
pub mod coverage;
pub mod doctor;
pub mod enums;
pub mod envelope;
pub mod error;
pub mod explain;
pub mod finding;
pub mod function;
pub mod hook;
pub mod init;
pub mod inventory;
pub mod manual;
pub mod mutate;
pub mod next_item;
pub mod plugin;
pub mod ratchet;
pub mod receipt;
pub mod report;
pub mod rescore;
pub mod review;
pub mod runs;
pub mod schema;
pub mod score;
pub mod signals;
pub mod test_scoped;
pub mod trend;
pub mod verify;
pub mod version;
pub mod worklist;
