//! The plugins and files that are embedded in this binary.

use crapgate_project::plugins::Builtins;

pub const BUILTINS: Builtins = Builtins {
    load_plugins: crapgate_builtins::create_plugins,
    sdk_files: crapgate_builtins::SDK_FILES,
};
