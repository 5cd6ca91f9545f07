//! The text of `signals`.

use crapgate_app::review::signals::{Signal, SignalValue, Signals};
use serde_json::Number;

use crate::escape::join_lines;
use crate::format::abbreviate_commit;

const MAX_LISTED_EVIDENCE: usize = 5;

pub fn render_signals(signals: &Signals) -> String {
    let mut lines = vec![format!("the change since {}", abbreviate_commit(&signals.base_commit))];
    for (kind, measurement) in &signals.signals {
        let label = kind.name().replace('_', " ");
        match measurement {
            Ok(signal) => lines.extend(format_signal(&label, signal)),
            Err(reason) => lines.push(format!("{label}: unmeasured, since {reason}")),
        }
    }
    join_lines(lines)
}

fn format_signal(label: &str, signal: &Signal) -> Vec<String> {
    let mut lines = vec![format!("{label}: {}", format_value(signal.value))];
    for evidence in signal.evidence.iter().take(MAX_LISTED_EVIDENCE) {
        let line_suffix = evidence.line.map_or_default(|line| format!(":{line}"));
        lines.push(format!("    {}{line_suffix}  {}", evidence.path, evidence.detail));
    }
    if signal.evidence.len() > MAX_LISTED_EVIDENCE {
        lines.push(format!("    and {} more", signal.evidence.len() - MAX_LISTED_EVIDENCE));
    }
    lines
}

/// Formats `value` as the JSON output does.
fn format_value(value: SignalValue) -> String {
    match value {
        SignalValue::Count(count) => count.to_string(),
        SignalValue::Flag(flag) => flag.to_string(),
        SignalValue::Score(score) => {
            Number::from_f64(score).map_or_else(|| "null".into(), |number| number.to_string())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_score_has_a_decimal_point() {
        assert_eq!(format_value(SignalValue::Count(6)), "6");
        assert_eq!(format_value(SignalValue::Score(6.0)), "6.0");
        assert_eq!(format_value(SignalValue::Flag(true)), "true");
    }
}
