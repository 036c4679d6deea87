# Nobody has run this yet, so it only starts by hand.
name: macOS and Windows

on: workflow_dispatch

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v7
        with:
          node-version: 22
      - run: python -m pip install --requirement requirements.lock --editable .
      - run: python -m playwright install chromium
      - run: npm ci --no-audit --no-fund
      - run: python -m pytest -n 2 --dist worksteal
