//! Function names as users write and read them.

mod lookup;
mod parameters;

pub use lookup::{build_handle, resolve_function_name};
pub use parameters::parse_parameters;
