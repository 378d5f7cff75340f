version: "2"
run:
  allow-parallel-runners: true
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, intrange, misspell, modernize, nolintlint, revive, unconvert, unparam, usestdlibvars]
  settings:
    errcheck:
      # Writes to a terminal or an in-memory buffer have nobody to report to.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    # Imports point down: cmd > tui > session > skills > tools > store > internal.
    depguard:
      rules:
        tui:
          files: ["${base-path}/tui/**"]
          deny:
            - &cmd {pkg: stet/cmd, desc: imports point down}
            - &workspace {pkg: stet/session/workspace, desc: a front end reaches the workspace through its session}
        session:
          files: ["${base-path}/session/**"]
          deny: [*cmd, &tui {pkg: stet/tui, desc: imports point down}]
        skills:
          files: ["${base-path}/skills/**"]
          deny: [*cmd, *tui, &session {pkg: stet/session, desc: imports point down}]
        tools:
          files: ["${base-path}/tools/**"]
          deny: [*cmd, *tui, *session, &skills {pkg: stet/skills, desc: imports point down}]
        store:
          files: ["${base-path}/store/**"]
          deny: [*cmd, *tui, *session, *skills, &tools {pkg: stet/tools, desc: imports point down}]
        internal:
          files: ["${base-path}/internal/**"]
          deny: [*cmd, *tui, *session, *skills, *tools, {pkg: stet/store, desc: imports point down}]
formatters:
  enable: [gofmt]
