#![no_main]

include!("../../lanes/coverprofile/src/lib.rs");

libfuzzer_sys::fuzz_target!(|data| crapgate_fuzz::run_check(data, |text| {
    crapgate_fuzz::check_lane::<CoverProfile>(text, |line| !line.is_empty() && !is_mode_line(line));
}));
