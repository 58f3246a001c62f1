version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, durationcheck, errorlint, gocritic, misspell, nilerr, nolintlint, unconvert, unparam, usestdlibvars, wastedassign]
  exclusions:
    # Closing, removing and printing fail in ways that nothing can act on. Writes that matter are checked.
    presets: [std-error-handling]
  settings:
    errcheck:
      exclude-functions:
        - (*database/sql.Tx).Rollback
        - (*github.com/yalue/onnxruntime_go.SessionOptions).Destroy
        - (*github.com/yalue/onnxruntime_go.Tensor[T]).Destroy
        - (github.com/yalue/onnxruntime_go.Value).Destroy
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
