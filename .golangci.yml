version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - forbidigo
    - gocritic
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    depguard:
      rules:
        schema:
          files: ["**/schema/**"]
          deny:
            - { pkg: ravi/compiler, desc: schema imports neither side }
            - { pkg: ravi/runtime, desc: schema imports neither side }
            - { pkg: github.com/hashicorp/hcl, desc: the runner imports schema and must stay free of HCL }
            - { pkg: github.com/zclconf/go-cty, desc: event data never passes through cty }
        shared:
          files: ["**/internal/parallel/**", "**/internal/phrase/**"]
          allow: [$gostd]
        compiler:
          files: ["**/compiler/**"]
          deny:
            - { pkg: ravi/runtime, desc: the compiler and the runner share only schema }
        runtime:
          files: ["**/runtime/**"]
          deny:
            - { pkg: ravi/compiler, desc: the compiler and the runner share only schema }
            - { pkg: github.com/hashicorp/hcl, desc: the runner reads only the manifest }
            - { pkg: github.com/zclconf/go-cty, desc: event data never passes through cty }
    forbidigo:
      forbid:
        - { pattern: '^time\.Sleep$', msg: wait on a condition }
        - { pattern: '^(fmt\.Print(f|ln)?|print|println)$', msg: write to the stream that was passed in }
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [ravi/]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-parallel-runners: true
