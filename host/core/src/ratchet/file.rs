//! Parses and formats the ratchet file. `docs/ratchet.md` describes the format.
//!
//! People edit this file in editors and spreadsheets, so the parser accepts quoted cells, trailing
//! whitespace, backslashes in paths and rows in any order.

use std::borrow::Cow;

use super::model::{Mark, Override, Ratchet};
use crate::score::round_to_decimals;
use crate::tsv::{is_encoded_row, push_encoded_row, push_row, split_row};

const FORMAT_PREFIX: &str = "# crapgate-ratchet=";
const FORMAT_VERSION: u32 = 1;
const ANALYSIS_VERSION_PREFIX: &str = "# analysis ";
const COLUMNS: [&str; 9] =
    ["path", "long_name", "crap", "body", "granted", "date", "until", "author", "reason"];
const CONFLICT_MARKERS: [&str; 4] = ["<<<<<<<", "|||||||", "=======", ">>>>>>>"];

/// Returns true if `text` is a ratchet file that crapkit wrote.
pub fn is_crapkit_file(text: &str) -> bool {
    !text.contains(FORMAT_PREFIX) && text.lines().any(|line| line.starts_with("# crapkit-"))
}

impl Ratchet {
    /// Parses a ratchet file of crapgate or crapkit. An error message starts with the line number.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut ratchet = Self::default();
        for (line, line_number) in text.lines().zip(1..) {
            ratchet
                .parse_line(line.trim_end())
                .map_err(|reason| format!("line {line_number}: {reason}"))?;
        }
        // Of several rows with the same row key, keep the one with the lowest score.
        ratchet.marks.sort_by(|left, right| {
            left.get_row_key().cmp(&right.get_row_key()).then(left.crap.total_cmp(&right.crap))
        });
        ratchet.normalize_marks();
        Ok(ratchet)
    }

    fn parse_line(&mut self, line: &str) -> Result<(), String> {
        let fields = split_row(line)?;
        // A spreadsheet may have quoted a comment line.
        let line = if line.starts_with("\"#") { fields[0].trim_end() } else { line };
        if is_conflict_marker(line) {
            return Err(
                "this is a merge conflict marker; resolve the conflict, keeping the lower mark"
                    .into(),
            );
        }
        if line.starts_with('#') {
            return self.parse_comment(line);
        }
        if let Some(last_index) = fields.iter().rposition(|field| !field.is_empty())
            && !is_header_row(&fields)
        {
            let mut mark = parse_mark(&fields[..=last_index])?;
            if !is_encoded_row(line) {
                mark.path = normalize_edited_path(&mark.path)?;
            }
            self.marks.push(mark);
        }
        Ok(())
    }

    fn parse_comment(&mut self, line: &str) -> Result<(), String> {
        if let Some(version) = line.strip_prefix(FORMAT_PREFIX) {
            if version.parse() != Ok(FORMAT_VERSION) {
                return Err(format!(
                    "format version {version} is not supported (expected {FORMAT_VERSION}); \
                     upgrade crapgate"
                ));
            }
        } else if let Some(assignment) = line.strip_prefix(ANALYSIS_VERSION_PREFIX)
            && let Some((language, version)) = assignment.split_once('=')
        {
            self.analysis_versions.insert(language.into(), version.into());
        } else {
            self.comments.push(line.into());
        }
        Ok(())
    }

    pub fn to_text(&self) -> String {
        let mut text = format!("{FORMAT_PREFIX}{FORMAT_VERSION}\n");
        for (language, version) in &self.analysis_versions {
            text.push_str(&format!("{ANALYSIS_VERSION_PREFIX}{language}={version}\n"));
        }
        for comment in &self.comments {
            text.push_str(comment);
            text.push('\n');
        }
        push_row(&mut text, &COLUMNS);
        for mark in &self.marks {
            push_mark(&mut text, mark);
        }
        text
    }
}

fn is_header_row(fields: &[Cow<str>]) -> bool {
    let mut pairs = fields.iter().zip(&COLUMNS[..3]);
    fields.len() >= 3 && pairs.all(|(field, column)| field.trim().eq_ignore_ascii_case(column))
}

fn is_conflict_marker(line: &str) -> bool {
    CONFLICT_MARKERS.iter().any(|marker| line.starts_with(marker))
}

fn push_mark(text: &mut String, mark: &Mark) {
    let mut fields = vec![mark.path.clone(), mark.key.clone(), format!("{:.4}", mark.crap)];
    if let Some(body_hash) = mark.body_hash {
        // The prefix `b` keeps a spreadsheet from parsing the hash as a number.
        fields.push(format!("b{body_hash:012x}"));
    } else if mark.grant.is_some() {
        fields.push(String::new());
    }
    if let Some(Override { granted, date, until, author, reason }) = mark.grant.as_deref() {
        fields.extend([
            format!("{granted:.4}"),
            date.to_string(),
            until.to_string(),
            author.clone(),
            reason.clone(),
        ]);
    }
    let fields: Vec<&str> = fields.iter().map(String::as_str).collect();
    // The parser normalizes or rejects these in a plain row, so only an encoded row round-trips.
    let needs_encoding = is_conflict_marker(&mark.path)
        || mark.path.contains(['\\', char::REPLACEMENT_CHARACTER])
        || fields.last().is_some_and(|field| field.ends_with(char::is_whitespace));
    if needs_encoding { push_encoded_row(text, &fields) } else { push_row(text, &fields) }
}

/// Normalizes the path of a plain row, which a person may have typed.
fn normalize_edited_path(path: &str) -> Result<String, String> {
    if path.contains(char::REPLACEMENT_CHARACTER) {
        return Err("the path is not UTF-8; save the file as UTF-8".into());
    }
    Ok(path.replace('\\', "/"))
}

fn parse_mark(fields: &[Cow<str>]) -> Result<Mark, String> {
    let ([path, key, crap], optional_fields) = fields
        .split_first_chunk()
        .ok_or("a row needs the columns path, long_name and crap; separate them with tabs")?;
    let grant = match optional_fields {
        [] | [_] => None,
        [_, override_fields @ ..] => Some(Box::new(parse_override(override_fields)?)),
    };
    let crap = parse_score(crap)?;
    let body_hash = match optional_fields.first() {
        Some(field) if !field.is_empty() => Some(parse_body_hash(field)?),
        _ => None,
    };
    Ok(Mark { path: path.to_string(), key: key.to_string(), crap, body_hash, grant })
}

fn parse_override(fields: &[Cow<str>]) -> Result<Override, String> {
    match fields {
        [granted, date, until, author, reason]
            if !author.trim().is_empty() && !reason.trim().is_empty() =>
        {
            Ok(Override {
                granted: parse_score(granted)?,
                date: parse_date(date)?,
                until: parse_date(until)?,
                author: author.to_string(),
                reason: reason.to_string(),
            })
        }
        _ => Err(format!(
            "an override needs exactly the columns {}; fill in each of them, or remove them all",
            COLUMNS[4..].join(", ")
        )),
    }
}

fn parse_body_hash(text: &str) -> Result<u64, String> {
    let body_hash = text.strip_prefix('b').and_then(|digits| u64::from_str_radix(digits, 16).ok());
    body_hash.ok_or_else(|| {
        format!(
            "`{text}` is not a valid body hash; write `b` followed by hexadecimal digits, \
             or leave the column empty"
        )
    })
}

fn parse_date(text: &str) -> Result<jiff::civil::Date, String> {
    text.parse().map_err(|_| format!("`{text}` is not a valid date; write YYYY-MM-DD"))
}

/// Parses a finite number of at least 1, and rounds it to four decimals.
fn parse_score(text: &str) -> Result<f64, String> {
    let score = match text.trim().parse::<f64>() {
        Ok(score) if score.is_finite() && score >= 1.0 => score,
        _ => {
            return Err(format!(
                "`{text}` is not a valid score; write a number of at least 1, such as 12.5000"
            ));
        }
    };
    // Fast path: rounding formats and parses the number again, and most rows do not need it.
    let is_rounded = text.split_once('.').is_some_and(|(_, decimals)| {
        decimals.len() <= 4 && decimals.bytes().all(|byte| byte.is_ascii_digit())
    });
    Ok(if is_rounded { score } else { round_to_decimals(score, 4) })
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    fn generate_text(random: &mut Rng, fragments: &[&str], max_fragment_count: usize) -> String {
        let fragment_count = random.usize(1..=max_fragment_count);
        (0..fragment_count).map(|_| fragments[random.usize(..fragments.len())]).collect()
    }

    #[test]
    fn mark_with_special_characters_round_trips() {
        let fragments =
            ["a", "#", " ", "\u{a0}", "\t", "\n", "\"", "\\", "\u{fffd}", "=======", "<<<<<<<"];
        let mut random = Rng::with_seed(13);
        for _ in 0..2000 {
            let [path, key, author, reason] =
                std::array::from_fn(|_| generate_text(&mut random, &fragments, 3));
            let grant = Override {
                granted: 30.0,
                date: Default::default(),
                until: Default::default(),
                author: format!("{author}a"),
                reason: format!("a{reason}"),
            };
            let grant = random.bool().then(|| Box::new(grant));
            let marks = vec![Mark { path, key, crap: 7.0, body_hash: None, grant }];
            let ratchet = Ratchet { marks, ..Ratchet::default() };
            assert_eq!(Ratchet::parse(&ratchet.to_text()), Ok(ratchet));
        }
    }

    #[test]
    fn any_parsed_text_round_trips() {
        let row = "a\\b\tf()\t7.00005";
        let fragments = ["a", "#", "\"#", "\"", " ", "\t", "\n", "=", ANALYSIS_VERSION_PREFIX, row];
        let mut random = Rng::with_seed(14);
        let texts = (0..5000).map(|_| generate_text(&mut random, &fragments, 5));
        let ratchets: Vec<_> = texts.filter_map(|text| Ratchet::parse(&text).ok()).collect();
        assert!(ratchets.len() > 1000);
        for ratchet in ratchets {
            assert_eq!(Ratchet::parse(&ratchet.to_text()), Ok(ratchet));
        }
    }
}
