//! Parses the records of one source file, from `SF` to `end_of_record`. They may be in any order.

use std::collections::VecDeque;

use crapgate_sdk::coverage::{FileCoverage, FunctionRecord, Outcome, Position, Statement};
use crapgate_sdk::report::{Hits, hash_key, parse_line_number, parse_small_number, split_at_first};
use rustc_hash::{FxHashMap, FxHashSet};

const MISSING_FIELD_MESSAGE: &str = "expected another comma-separated field";

pub struct Section {
    file: FileCoverage,
    /// The `FNDA` counts for each name, in report order, since a name may be declared on several
    /// lines.
    call_counts: FxHashMap<String, VecDeque<u64>>,
    /// The start line of each `FNL` record, by its index field.
    leader_lines: FxHashMap<u32, u32>,
    /// The `FNA` records, as (`FNL` index, hit count, name).
    aliases: Vec<(u32, u64, String)>,
    /// For each entry of `file.outcomes`, whether only an exception takes it.
    is_exception_outcome: Vec<bool>,
    /// Whether a `BRDA` record has line 0. Old versions of coverage.py record a branch at its
    /// destination line, and write 0 for a function exit.
    pub has_line_zero_branches: bool,
}

/// Splits `fields` into the first field and the rest. Fails if there is only one.
fn split_field(fields: &str) -> Result<(&str, &str), String> {
    split_at_first(fields, b',').ok_or_else(|| MISSING_FIELD_MESSAGE.into())
}

impl Section {
    pub fn new(path: &str) -> Self {
        Self {
            file: FileCoverage::new(path.trim().into()),
            call_counts: FxHashMap::default(),
            leader_lines: FxHashMap::default(),
            aliases: Vec::new(),
            is_exception_outcome: Vec::new(),
            has_line_zero_branches: false,
        }
    }

    pub fn path(&self) -> &str {
        &self.file.path
    }

    #[inline]
    pub fn add_record(&mut self, tag: &str, fields: &str, hits: &mut Hits) -> Result<(), String> {
        match tag {
            "DA" => self.add_statement(fields, hits),
            "BRDA" => self.add_outcome(fields, hits),
            "FN" => self.add_function(fields),
            "FNDA" => self.add_call_count(fields, hits),
            "FNL" => self.add_leader(fields),
            "FNA" => self.add_alias(fields, hits),
            _ => Ok(()),
        }
    }

    /// Parses `DA:line,count[,checksum]`.
    #[inline]
    fn add_statement(&mut self, fields: &str, hits: &mut Hits) -> Result<(), String> {
        let (number, rest) = split_field(fields)?;
        let count = hits.parse(get_first_field(rest))?;
        self.file.statements.push(Statement::line(parse_line_number(number)?, count));
        Ok(())
    }

    /// Parses `FN:start,[end,]name`.
    fn add_function(&mut self, fields: &str) -> Result<(), String> {
        let (start, rest) = split_field(fields)?;
        let (end, name) = match split_at_first(rest, b',').map(|(end, name)| (end.parse(), name)) {
            Some((Ok(end), name)) => (Some(Position::line(end)), name),
            _ => (None, rest),
        };
        let record =
            FunctionRecord::new(name.into(), Position::line(parse_line_number(start)?), None);
        self.file.functions.push(FunctionRecord { end, ..record });
        Ok(())
    }

    /// Parses `FNDA:count,name`.
    fn add_call_count(&mut self, fields: &str, hits: &mut Hits) -> Result<(), String> {
        let (count, name) = split_field(fields)?;
        self.call_counts.entry(name.into()).or_default().push_back(hits.parse(count)?);
        Ok(())
    }

    /// Parses `FNL:index,start[,end]`.
    fn add_leader(&mut self, fields: &str) -> Result<(), String> {
        let (index, lines) = split_field(fields)?;
        self.leader_lines
            .insert(parse_line_number(index)?, parse_line_number(get_first_field(lines))?);
        Ok(())
    }

    /// Parses `FNA:index,count,name`.
    fn add_alias(&mut self, fields: &str, hits: &mut Hits) -> Result<(), String> {
        let (index, rest) = split_field(fields)?;
        let (count, name) = split_field(rest)?;
        self.aliases.push((parse_line_number(index)?, hits.parse(count)?, name.into()));
        Ok(())
    }

    /// Parses `BRDA:line,[flags]block,branch,count`. The flags are `e` (exception), `f`
    /// (fallthrough) and `U` (unreachable). `branch` may contain commas.
    fn add_outcome(&mut self, fields: &str, hits: &mut Hits) -> Result<(), String> {
        let (number, rest) = split_field(fields)?;
        let (flagged_block, rest) = split_field(rest)?;
        let last_comma =
            rest.bytes().rposition(|byte| byte == b',').ok_or(MISSING_FIELD_MESSAGE)?;
        let (branch, count) = (&rest[..last_comma], &rest[last_comma + 1..]);
        let taken = count != "-" && hits.parse(count)? > 0;
        let flags = flagged_block.bytes().take_while(|byte| matches!(byte, b'e' | b'f' | b'U'));
        let block = &flagged_block[flags.clone().count()..];
        let has_flag = |flag: u8| flags.clone().any(|byte| byte == flag);
        let number = parse_line_number(number)?;
        self.has_line_zero_branches |= number == 0;
        if number > 0 && !has_flag(b'U') {
            let key = compute_outcome_key(block, branch);
            self.file.outcomes.push(Outcome::new(Position::line(number), key, taken));
            self.is_exception_outcome.push(has_flag(b'e'));
        }
        Ok(())
    }

    pub fn finish(mut self) -> FileCoverage {
        self.drop_exception_paths();
        for record in self.file.functions.iter_mut().rev() {
            record.hits = self.call_counts.get_mut(&record.name).and_then(VecDeque::pop_back);
        }
        // If a name has more counts than declarations, the extra counts are repeats, and are added
        // to the first declaration.
        for record in &mut self.file.functions {
            let Some(extra_counts) = self.call_counts.get_mut(&record.name) else { continue };
            for extra_count in std::mem::take(extra_counts) {
                record.hits = Some(record.hits.unwrap_or(0).saturating_add(extra_count));
            }
        }
        for (index, count, name) in self.aliases {
            if let Some(&start) = self.leader_lines.get(&index) {
                self.file.functions.push(FunctionRecord::new(
                    name,
                    Position::line(start),
                    Some(count),
                ));
            }
        }
        self.file
    }

    /// Returns true if the section lists a template's branches once for each instantiation, as
    /// llvm-cov does. The evidence is a branch index that continues from one block to the next on a
    /// line, where other tools restart at 0, and mangled functions that share a start line.
    pub fn repeats_instantiations(&self) -> bool {
        // The difference between the keys of (block, branch) and (block + 1, branch + 1).
        const KEY_STEP: u64 = (1 << 32) + 1;
        let continues_numbering = self.file.outcomes.array_windows().any(|[previous, next]| {
            previous.decision.line == next.decision.line
                && next.key == previous.key.wrapping_add(KEY_STEP)
        });
        if !continues_numbering {
            return false;
        }
        let mut start_lines = FxHashSet::default();
        let mut mangled = self.file.functions.iter().filter(|record| record.name.contains("_Z"));
        mangled.any(|record| !start_lines.insert(record.start.line))
    }

    /// Removes both outcomes of each call that may throw: the normal return, and the exception that
    /// follows it in the report. Neither belongs to a decision in the source.
    fn drop_exception_paths(&mut self) {
        if !self.is_exception_outcome.contains(&true) {
            return;
        }
        let outcomes = std::mem::take(&mut self.file.outcomes);
        for (index, outcome) in outcomes.iter().enumerate() {
            let is_normal_return = self.is_exception_outcome.get(index + 1) == Some(&true)
                && outcomes[index + 1].decision.line == outcome.decision.line;
            if !self.is_exception_outcome[index] && !is_normal_return {
                self.file.outcomes.push(*outcome);
            }
        }
    }
}

/// Returns the first of `fields`, for a record whose remaining fields are optional and unused.
fn get_first_field(fields: &str) -> &str {
    split_at_first(fields, b',').map_or(fields, |(first, _)| first)
}

fn compute_outcome_key(block: &str, branch: &str) -> u64 {
    if let (Some(block), Some(branch)) = (parse_small_number(block), parse_small_number(branch)) {
        return (u64::from(block) << 32) | u64::from(branch);
    }
    hash_key(block.bytes().chain(*b",").chain(branch.bytes()))
}
