//! The current time and UTC date, which `SOURCE_DATE_EPOCH` overrides.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;

use crate::error::{Error, Result};
use crate::util::env::get_variable;

pub const SECONDS_PER_DAY: i64 = 24 * 60 * 60;

pub fn get_current_time() -> Result<Timestamp> {
    let Some(epoch) = get_variable("SOURCE_DATE_EPOCH") else {
        return Ok(Timestamp::now());
    };
    let time = epoch.trim().parse().ok().and_then(|seconds| Timestamp::from_second(seconds).ok());
    time.ok_or_else(|| {
        Error::config(format!(
            "SOURCE_DATE_EPOCH is `{epoch}`; set it to seconds since 1970, or unset it"
        ))
    })
}

pub fn get_current_date() -> Result<Date> {
    Ok(Offset::UTC.to_datetime(get_current_time()?).date())
}

/// The number of complete days since `unix_seconds`, or 0 if that is in the future.
pub fn count_days_since(unix_seconds: i64) -> Result<i64> {
    Ok(get_current_time()?.as_second().saturating_sub(unix_seconds).max(0) / SECONDS_PER_DAY)
}
