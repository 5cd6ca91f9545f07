#![no_main]

include!("../../analyzers/powershell/src/lib.rs");

libfuzzer_sys::fuzz_target!(|data| crapgate_fuzz::run_check(
    data,
    crapgate_fuzz::check_analyzer::<PowerShell>
));
