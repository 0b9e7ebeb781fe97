version: 2
project_name: ravi

env:
  - CGO_ENABLED=0

before:
  hooks:
    # Git ignores bin/. Anywhere else, the files would make the version +dirty.
    - make build
    - sh -ec 'for shell in bash zsh fish; do bin/ravi completion $shell >bin/ravi.$shell; done'

builds:
  - main: ./cmd/ravi
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"
    hooks:
      post:
        - '{{ if .IsSnapshot }}true{{ else }}packaging/check-version.sh "{{ .Path }}" {{ .Tag }}{{ end }}'

archives:
  - files:
      - README.md
      - docs/*
      - { src: bin/ravi.*, dst: completions, strip_parent: true }

nfpms:
  - formats: [deb, rpm]
    file_name_template: "{{ .ConventionalFileName }}"
    maintainer: The ravi project
    section: admin
    description: |-
      Routines as code
      Plans, applies and durably runs triggers, crons and sweeps that are written in HCL.
    mtime: "{{ .CommitDate }}"
    recommends: [ca-certificates]
    overrides:
      deb: { dependencies: [passwd] }
      rpm: { dependencies: [shadow-utils] }
    scripts:
      preinstall: packaging/preinstall.sh
      postinstall: packaging/postinstall.sh
      preremove: packaging/preremove.sh
    contents:
      - { src: packaging/ravi.service, dst: /usr/lib/systemd/system/ravi.service }
      - { src: packaging/ravi.env, dst: /etc/ravi/ravi.env, type: config|noreplace, file_info: { mode: 0600 } }
      - { dst: /etc/ravi/secrets, type: dir, file_info: { mode: 0750, group: ravi } }
      - { src: bin/ravi.bash, dst: /usr/share/bash-completion/completions/ravi }
      - { src: bin/ravi.fish, dst: /usr/share/fish/vendor_completions.d/ravi.fish }
      - { src: bin/ravi.zsh, dst: /usr/share/zsh/vendor-completions/_ravi, packager: deb }
      - { src: bin/ravi.zsh, dst: /usr/share/zsh/site-functions/_ravi, packager: rpm }
      - { src: docs, dst: /usr/share/doc/ravi, type: tree }

checksum:
  name_template: checksums.txt

# A release is the files in dist/. Nothing is uploaded.
release:
  disable: true
changelog:
  disable: true
