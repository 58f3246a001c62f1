version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, durationcheck, errorlint, gocritic, misspell, nilerr, nolintlint, unconvert, unparam, usestdlibvars, wastedassign]
  exclusions:
    # Closing, removing and printing fail in ways that nothing can act on. Writes that matter are checked.
    presets: [std-error-handling]
    rules:
      - linters: [errcheck]
        text: '\.(Destroy|Rollback)` is not checked'
      - linters: [staticcheck]
        text: the sampling feature is deprecated # merge_knowledge uses it where a client still offers it
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
