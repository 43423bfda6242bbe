# Copy to .github/workflows/split.yml, and name your own files in `args`.
name: Split audit

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  groupaudit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: OWNER/groupaudit@main
        with:
          args: data/split.csv -m data/recordings.csv -k speaker --report html=split-audit.html
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: split-audit
          path: split-audit.html
