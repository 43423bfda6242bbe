name: groupaudit
description: Fail the build when a person, device or site is on two sides of a train/test split.
branding:
  icon: users
  color: blue

inputs:
  args:
    description: >-
      What follows `groupaudit check`. Quotes group words as in a shell, but nothing is expanded.
      Leave it out to use groupaudit.toml alone, with all its [[audit]] tables; `--audit NAME` picks one.
    default: ""
  working-directory:
    description: The folder to run in.
    default: "."
  python-version:
    description: The Python that groupaudit runs on. Later steps keep their own.
    default: "3.13"

outputs:
  exit-code:
    description: 0 if the claim holds, 1 if it does not, 2 if the split could not be audited. Of several audits, the highest.
    value: ${{ steps.check.outputs.exit-code }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    - id: install
      name: Install groupaudit
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        venv="$RUNNER_TEMP/groupaudit-venv"
        "$PYTHON" -I -m venv "$venv"
        python="$venv/bin/python"
        if [ "$RUNNER_OS" = Windows ]; then python="$venv/Scripts/python.exe"; fi
        "$python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        echo "python=$python" >> "$GITHUB_OUTPUT"

    - id: check
      name: Check the split
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        ARGS: ${{ inputs.args }}
      run: |
        code=0
        "$PYTHON" -I - <<'PYTHON' || code=$?
        import os, shlex, subprocess, sys

        try:
            words = shlex.split(os.environ["ARGS"])
        except ValueError as error:
            print(f"::error title=groupaudit could not audit::The args input cannot be split into words: {error}")
            sys.exit(2)
        sys.exit(subprocess.call([sys.executable, "-I", "-m", "groupaudit", "check", "--format", "github", *words]))
        PYTHON
        echo "exit-code=$code" >> "$GITHUB_OUTPUT"
        exit "$code"
