name: Trace
description: Replay a web UI frame by frame, and judge a pull request against the commit that it is merged into.

inputs:
  command:
    description: run or explore.
    default: run
  scenarios:
    description: For run, the scenario files or folders, one on each line.
    default: scenarios
  candidate:
    description: The build to judge. With `build`, the folder that it fills.
    required: true
  build:
    description: A command that builds the app. It runs on this commit, and on its first parent to make the baseline.
    default: ""
  baseline:
    description: A build to compare with, in place of the first parent.
    default: ""
  browser:
    description: The engines to install and replay in, with spaces between them. By default, Chromium is installed.
    default: ""
  arguments:
    description: More options for the command, quoted as in a shell.
    default: ""
  working-directory:
    description: Where the app is.
    default: .
  name:
    description: Names the artifact and the comment. Give each use in a workflow its own.
    default: trace-report
  comment:
    description: With true, keep one comment on the pull request up to date.
    default: "false"
  token:
    description: For the comment only.
    default: ${{ github.token }}

outputs:
  exit-code:
    description: 0 if the candidate passes, 1 if it fails, and 2 if Trace could not tell.
    value: ${{ steps.judge.outputs.exit-code }}
  report:
    description: The output folder.
    value: ${{ steps.judge.outputs.report }}

# Inputs reach the scripts as variables only, so that no shell reads them.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: "3.12"
        update-environment: false

    - id: install
      name: Install Trace and a browser
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        INPUT_BROWSER: ${{ inputs.browser }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/trace-venv"
        python="$RUNNER_TEMP/trace-venv/bin/python"
        if [ "$RUNNER_OS" = Windows ]; then python="$RUNNER_TEMP/trace-venv/Scripts/python.exe"; fi
        "$python" -I -m pip install --quiet --constraint "$GITHUB_ACTION_PATH/requirements.lock" "$GITHUB_ACTION_PATH"
        read -r -d '' -a browsers <<< "${INPUT_BROWSER:-chromium}" || true
        if [[ " ${browsers[*]} " = *" chromium "* ]]; then
          "$python" -I -m playwright install --with-deps --only-shell chromium
        fi
        "$python" -I "$GITHUB_ACTION_PATH/.ci/get_engines.py" "${browsers[@]}"
        echo "python=$python" >> "$GITHUB_OUTPUT"

    - id: judge
      name: Replay and judge
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_SCENARIOS: ${{ inputs.scenarios }}
        INPUT_CANDIDATE: ${{ inputs.candidate }}
        INPUT_BUILD: ${{ inputs.build }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_BROWSER: ${{ inputs.browser }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
      run: '"$PYTHON" -I "$GITHUB_ACTION_PATH/action/judge.py"'

    - id: upload
      name: Upload the report
      if: ${{ !cancelled() && steps.judge.outputs.report != '' }}
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.name }}
        path: ${{ steps.judge.outputs.report }}
        if-no-files-found: ignore
        overwrite: true

    - id: comment
      name: Comment on the pull request
      if: ${{ !cancelled() && inputs.comment == 'true' && github.event.pull_request && steps.judge.outputs.summary != '' }}
      shell: bash
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        SUMMARY: ${{ steps.judge.outputs.summary }}
      run: '"$PYTHON" -I "$GITHUB_ACTION_PATH/action/comment.py"'
