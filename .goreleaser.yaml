version: 2
project_name: stet

before:
  hooks:
    - .ci/extras {{ .Version }}

builds:
  - main: ./cmd/stet
    env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    files:
      - LICENSE*
      - README*
      - CHANGELOG*
      - docs/*
      - { src: tui/syntax/lexers/LICENSE, dst: LICENSE.chroma }
      - { src: internal/config/models.LICENSE, dst: LICENSE.models }
      - { src: .ci/out/stet.1.gz, dst: man/stet.1.gz }
      - { src: .ci/out/stet.*sh, dst: completions, strip_parent: true }

nfpms:
  - formats: [deb, rpm]
    description: A terminal coding agent that never rewrites what the model has been sent
    maintainer: The stet authors
    license: MIT
    section: devel
    dependencies: [bash]
    recommends: [bubblewrap, ca-certificates]
    contents:
      - { src: LICENSE, dst: /usr/share/doc/stet/copyright }
      - { src: tui/syntax/lexers/LICENSE, dst: /usr/share/doc/stet/LICENSE.chroma }
      - { src: internal/config/models.LICENSE, dst: /usr/share/doc/stet/LICENSE.models }
      - { src: .ci/out/stet.1.gz, dst: /usr/share/man/man1/stet.1.gz }
      - { src: .ci/out/stet.bash, dst: /usr/share/bash-completion/completions/stet }
      - { src: .ci/out/stet.fish, dst: /usr/share/fish/vendor_completions.d/stet.fish }
      - { src: .ci/out/stet.zsh, dst: /usr/share/zsh/vendor-completions/_stet, packager: deb }
      - { src: .ci/out/stet.zsh, dst: /usr/share/zsh/site-functions/_stet, packager: rpm }

checksum:
  name_template: checksums.txt

# The files are left in dist/. Publishing them needs a remote, which a plain clone may lack.
release:
  disable: true
