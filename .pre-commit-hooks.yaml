- id: crapgate-gate
  name: crapgate
  description: Refuses a commit that stages a function too complex to pass. Needs crapgate on PATH, from its archive, its wheel or cargo.
  entry: crapgate hook-precommit
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0
