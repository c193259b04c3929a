name: tests

on: [push, pull_request]

permissions:
  contents: read

jobs:
  whole:
    runs-on: ubuntu-latest
    container: python:3.11
    timeout-minutes: 25
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run

  # With CI unset, the tests that need a browser, Redis or a model are skipped.
  systems:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: CI= python run.py test --ignore=tests/browser
        shell: bash

  wheels:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: pipx install uv && python3 .ci/wheels.py
