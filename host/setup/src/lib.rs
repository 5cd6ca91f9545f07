//! The use cases that set a project up and check the result: `init`, `doctor` and `hook install`.

pub mod agent_plugin;
pub mod doctor;
pub mod hook_install;
pub mod init;
