version: "2"
run:
  build-tags: [release]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - intrange
    - modernize
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usetesting
  settings:
    errcheck:
      exclude-functions: [(*wilco/pty/screen.Screen).Write] # It never fails.
    staticcheck:
      # Refusals are whole sentences for people, so they may start upper-case and end in a stop.
      checks: [all, -ST1005]
  exclusions:
    presets: [std-error-handling]
    paths: [node_modules]
    rules:
      - { linters: [revive], text: "^error-strings:" } # The same check as ST1005.
formatters:
  enable: [gofmt]
issues:
  max-same-issues: 0
  max-issues-per-linter: 0
