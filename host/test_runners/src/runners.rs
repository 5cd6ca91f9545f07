//! The registry of test runners.

mod c8;
mod cargo;
mod dotnet;
mod go;
mod gradle;
mod jest;
mod maven;
mod phpunit;
mod pytest;
mod vitest;

use crate::test_runner::TestRunner;

/// In order of priority: if two runners match the same package and language, or the same
/// invocation, the earlier one is used. For sources that have no lane, `init` writes a
/// commented-out example from the first runner of their language.
pub static RUNNERS: &[&dyn TestRunner] = &[
    &pytest::Pytest,
    &vitest::Vitest,
    &jest::Jest,
    &c8::C8,
    &go::GoTest,
    &cargo::Cargo,
    &maven::Maven,
    &gradle::Gradle,
    &phpunit::PhpUnit,
    &dotnet::DotnetTest,
];
