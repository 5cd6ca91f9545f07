//! Converts one instantiation of a function, with its macro expansions, to the coverage model.

use crapgate_sdk::coverage::{FunctionRecord, Outcome, Position, Statement};
use crapgate_sdk::report::{FileBatch, Hits, hash_key};
use serde::Deserialize;

const CODE_REGION: u32 = 0;
const EXPANSION_REGION: u32 = 1;

#[derive(Deserialize)]
pub struct Function {
    count: f64,
    /// The file that defines the function, and one entry for each macro expansion.
    filenames: Vec<String>,
    regions: Vec<Region>,
    #[serde(default)]
    pub branches: Vec<Branch>,
}

/// The report writes `Region` and `Branch` as arrays, so the field order is significant.
#[derive(Deserialize)]
struct Region {
    line: u32,
    column: u32,
    end_line: u32,
    end_column: u32,
    count: f64,
    file: usize,
    expanded_file: usize,
    kind: u32,
}

#[derive(Deserialize)]
pub struct Branch {
    line: u32,
    column: u32,
    end_line: u32,
    end_column: u32,
    true_count: f64,
    false_count: f64,
    file: usize,
    _expanded_file: usize,
    _kind: u32,
}

/// Start line, start column, end line and end column, all 1-based.
type Span = [u32; 4];

/// A span in the function's main file. `key` distinguishes the regions that one macro expands to at
/// that span, and is 0 outside macros.
#[derive(Clone, Copy)]
struct Location {
    span: Span,
    key: u64,
}

/// Maps regions inside macro expansions to the macro invocation in the main file.
struct Expansions {
    /// The index in `Function::filenames` of the file that defines the function.
    main_file: usize,
    /// For each entry of `Function::filenames`, the location of the invocation that expands it.
    sites: Vec<Option<Location>>,
}

impl Function {
    pub fn add_to(&self, batch: &mut FileBatch, hits: &mut Hits) -> Result<(), String> {
        let Some(expansions) = Expansions::from_function(self)? else { return Ok(()) };
        let file = batch.select_file(&self.filenames[expansions.main_file]);
        let first_index = file.statements.len();
        // The first region can start in the header: it is the signature for rustc, and may be a
        // member initializer for clang.
        file.measures_headers = true;
        for region in self.regions.iter().filter(|region| region.kind == CODE_REGION) {
            if let Some(location) = expansions.resolve_location(region.file, region.span()) {
                let count = hits.convert_count(region.count);
                let statement = Statement::from_span(location.start(), Some(location.end()), count);
                file.statements.push(Statement { key: (location.key >> 32) as u32, ..statement });
            }
        }
        for branch in &self.branches {
            let span = [branch.line, branch.column, branch.end_line, branch.end_column];
            let Some(location) = expansions.resolve_location(branch.file, span) else { continue };
            let key = location.derive_key(span);
            for (key, count) in [(key, branch.true_count), (!key, branch.false_count)] {
                let taken = hits.convert_count(count) > 0;
                file.outcomes.push(Outcome::new(location.start(), key, taken));
            }
        }
        // The mangled name is omitted so that the host merges a function's instantiations by
        // position.
        if let Some(entry) = file.statements.get(first_index) {
            let call_count = Some(hits.convert_count(self.count));
            file.functions.push(FunctionRecord::new(String::new(), entry.start, call_count));
        }
        Ok(())
    }
}

impl Region {
    fn span(&self) -> Span {
        [self.line, self.column, self.end_line, self.end_column]
    }
}

impl Location {
    fn derive_key(self, inner_span: Span) -> u64 {
        hash_key(inner_span.map(u64::from).into_iter().chain([self.key]))
    }

    fn start(self) -> Position {
        Position::from_one_based(self.span[0], self.span[1])
    }

    fn end(self) -> Position {
        Position::from_one_based(self.span[2], self.span[3])
    }
}

impl Expansions {
    /// Returns `None` if every file of `function` is an expansion, so that it has no main file.
    fn from_function(function: &Function) -> Result<Option<Self>, String> {
        let file_count = function.filenames.len();
        let mut expansions_by_file = vec![Vec::new(); file_count];
        let mut is_expanded = vec![false; file_count];
        for region in &function.regions {
            if region.file.max(region.expanded_file) >= file_count {
                return Err(
                    "a region's file index is out of range for its function's `filenames`".into()
                );
            }
            if region.kind == EXPANSION_REGION && !is_expanded[region.expanded_file] {
                is_expanded[region.expanded_file] = true;
                expansions_by_file[region.file].push(region);
            }
        }
        let Some(main_file) = is_expanded.iter().position(|&expanded| !expanded) else {
            return Ok(None);
        };
        let mut expansions = Self { main_file, sites: vec![None; file_count] };
        let mut pending_files = vec![main_file];
        while let Some(file) = pending_files.pop() {
            for region in &expansions_by_file[file] {
                expansions.sites[region.expanded_file] =
                    expansions.resolve_location(file, region.span());
                pending_files.push(region.expanded_file);
            }
        }
        Ok(Some(expansions))
    }

    fn resolve_location(&self, file: usize, span: Span) -> Option<Location> {
        if file == self.main_file {
            return Some(Location { span, key: 0 });
        }
        let site = (*self.sites.get(file)?)?;
        Some(Location { key: site.derive_key(span), ..site })
    }
}
