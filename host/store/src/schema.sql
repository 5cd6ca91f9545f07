-- `data`, `basis`, `gaps` and each `value` are in postcard's encoding, followed by a CRC-32.

-- The analysis of one file content. `key` is a hash of the content, the language and the plugin's digest.
CREATE TABLE analyses (
    id   INTEGER PRIMARY KEY AUTOINCREMENT,
    key  BLOB NOT NULL UNIQUE,
    data BLOB NOT NULL
) STRICT;

-- One file as a run scored it. Runs share the row of an unchanged file.
CREATE TABLE files (
    id       INTEGER PRIMARY KEY,
    analysis INTEGER NOT NULL REFERENCES analyses,
    path     TEXT NOT NULL,
    scope    TEXT NOT NULL,
    ceiling  INTEGER NOT NULL,
    basis    BLOB NOT NULL,
    -- The digest of the file's content.
    digest   BLOB NOT NULL,
    -- The uncovered lines. NULL if no report lists the file.
    gaps     BLOB
) STRICT;
CREATE INDEX files_by_path ON files (path, analysis);

CREATE TABLE runs (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    kind          TEXT NOT NULL,
    commit_sha    TEXT NOT NULL,
    created_at    TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    -- When it started to read the sources, in nanoseconds since 1970.
    began         INTEGER NOT NULL,
    -- How the work tree differed from the commit.
    tree          TEXT NOT NULL,
    verdict_ok    INTEGER,
    findings      INTEGER NOT NULL,
    -- Whether it is the base for later changes on the default branch.
    is_baseline   INTEGER NOT NULL,
    tool_versions TEXT NOT NULL,
    lanes         TEXT NOT NULL,
    -- Ranges of ids in `files`, as JSON: [[first, last], ...].
    files         TEXT NOT NULL
) STRICT;

-- Each override that was granted in this clone. The ratchet file has the active ones.
CREATE TABLE overrides (
    run       INTEGER NOT NULL REFERENCES runs,
    path      TEXT NOT NULL,
    long_name TEXT NOT NULL,
    crap      REAL NOT NULL,
    reason    TEXT NOT NULL,
    author    TEXT NOT NULL,
    until     TEXT NOT NULL
) STRICT;

-- Metadata as JSON, such as a lane's last result. If it is lost, the lane runs again.
CREATE TABLE notes (
    name  TEXT PRIMARY KEY,
    value BLOB NOT NULL
) STRICT;

-- Cache entries, which can be recomputed.
CREATE TABLE memos (
    key   TEXT PRIMARY KEY,
    value BLOB NOT NULL
) STRICT;
