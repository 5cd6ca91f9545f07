name: crapgate change gate
description: Runs the tests once, evaluates a pull request by complexity and missing coverage, and keeps one comment on it.
branding:
  icon: shield
  color: green

inputs:
  gate:
    description: With "true", a change that fails or gets no verdict fails the job.
    default: "false"
  delta:
    description: With "false", no change is evaluated, only marks and tests.
    default: "true"
  top:
    description: How many rows the table has, unless findings name more functions.
    default: "5"
  working-directory:
    description: The directory that holds the config.
    default: "."

# Values reach the script through its environment alone. The step that runs the tests gets no token.
runs:
  using: composite
  steps:
    - id: prepare
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/run" prepare

    - id: cache
      if: steps.prepare.outputs.key != ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.prepare.outputs.directory }}
        key: ${{ steps.prepare.outputs.key }}

    - if: steps.prepare.outputs.key != ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/run" install

    # Saved before the tests can touch it, and whether or not the gate then fails.
    - if: steps.prepare.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.prepare.outputs.directory }}
        key: ${{ steps.prepare.outputs.key }}

    - shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/run" identify
      env:
        ACTION_STATE: ${{ steps.prepare.outputs.state }}
        ACTION_TOKEN: ${{ github.token }}

    - shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/run" verify
      env:
        ACTION_STATE: ${{ steps.prepare.outputs.state }}
        ACTION_DELTA: ${{ inputs.delta }}
        ACTION_ROOT: ${{ inputs.working-directory }}

    - shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/run" report
      env:
        ACTION_STATE: ${{ steps.prepare.outputs.state }}
        ACTION_TOKEN: ${{ github.token }}
        ACTION_TOP: ${{ inputs.top }}
        ACTION_ROOT: ${{ inputs.working-directory }}

    - shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/run" gate
      env:
        ACTION_STATE: ${{ steps.prepare.outputs.state }}
        ACTION_GATE: ${{ inputs.gate }}
