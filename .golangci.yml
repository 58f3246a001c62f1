version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, durationcheck, errorlint, gocritic, misspell, nilerr, nolintlint, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    depguard: # the layers of docs/architecture.md, from the top; tests may import anything
      rules:
        front-ends:
          files: ["**/mcp/*.go", "**/hooks/*.go", "**/internal/{cli,ui,api,remote}/*.go", "!$test"]
          deny:
            - {pkg: memorize/store, desc: a front end calls a use case}
            - {pkg: memorize/internal/replica, desc: a front end calls a use case}
            - {pkg: memorize/internal/index, desc: a front end calls a use case}
        use-cases:
          files: ["**/internal/usecase/**", "!$test"]
          deny:
            - {pkg: memorize/mcp, desc: imports point down}
            - {pkg: memorize/hooks, desc: imports point down}
            - {pkg: memorize/internal/api, desc: imports point down}
            - {pkg: memorize/internal/cli$, desc: imports point down}
            - {pkg: memorize/internal/doctor, desc: imports point down}
            - {pkg: memorize/internal/install, desc: imports point down}
            - {pkg: memorize/internal/remote, desc: imports point down}
            - {pkg: memorize/internal/ui, desc: imports point down}
        workspace:
          files: ["**/internal/workspace/*.go", "!$test"]
          deny:
            - {pkg: memorize/internal/usecase, desc: imports point down}
            - {pkg: memorize/internal/recall, desc: imports point down}
        recall:
          files: ["**/internal/recall/**", "!$test"]
          deny:
            - {pkg: memorize/internal/usecase, desc: imports point down}
            - {pkg: memorize/internal/workspace, desc: recall is given what it reads}
            - {pkg: memorize/internal/replica, desc: recall writes nothing}
        storage:
          files: ["**/{store,embed}/*.go", "**/internal/{view,replica,index,purge,spool,exchange}/*.go", "!$test"]
          deny:
            - {pkg: memorize/internal/usecase, desc: imports point down}
            - {pkg: memorize/internal/workspace, desc: imports point down}
            - {pkg: memorize/internal/recall, desc: imports point down}
        basics:
          files:
            - "**/internal/{cite,clean,client,config,failure,fence,files,headless,markdown,model,passage,removed}/*.go"
            - "**/internal/{privacy,project,record,secret,shell,snapshot,terms,text,transcript}/*.go"
            - "!$test"
          deny:
            - {pkg: memorize/store, desc: the basics know no database}
            - {pkg: memorize/embed, desc: the basics run no model}
            - {pkg: memorize/internal/replica, desc: imports point down}
            - {pkg: memorize/internal/view, desc: imports point down}
            - {pkg: memorize/internal/recall, desc: imports point down}
            - {pkg: memorize/internal/workspace, desc: imports point down}
            - {pkg: memorize/internal/usecase, desc: imports point down}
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
