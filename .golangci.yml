version: "2"

run:
  timeout: 15m
  build-tags: [ship]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - forbidigo
    - misspell
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - usestdlibvars
  settings:
    revive:
      rules:
        - name: context-as-argument
          arguments:
            - allowTypesBefore: "*testing.T,testing.TB,*testing.B"
        - name: error-return
        - name: exported
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: var-naming
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTimer|NewTicker)$
          msg: the domain takes the time as a value
    # The import directions of docs/architecture.md.
    depguard:
      rules:
        domain:
          list-mode: lax
          files: ["**/domain/**", "!$test"]
          allow: [docket/domain, net/url]
          deny:
            - { pkg: docket, desc: the domain imports nothing else of ours }
            - { pkg: os, desc: the domain does no I/O }
            - { pkg: net, desc: the domain does no I/O }
            - { pkg: database, desc: the domain does no I/O }
            - { pkg: math/rand, desc: the domain draws no random numbers }
            - { pkg: crypto/rand, desc: the domain draws no random numbers }
        migrations:
          list-mode: lax
          files: ["**/migrations/**", "!$test"]
          deny:
            - { pkg: docket, desc: migrations import nothing of ours }
        eventstore:
          list-mode: lax
          files: ["**/eventstore/**", "!$test"]
          allow: [docket/domain, docket/migrations, docket/eventstore]
          deny:
            - { pkg: docket, desc: the store imports only domain and migrations }
        projections:
          list-mode: lax
          files: ["**/projections/**", "!$test"]
          allow: [docket/domain, docket/eventstore, docket/projections]
          deny:
            - { pkg: docket, desc: projections import only domain and eventstore }
        forge:
          list-mode: lax
          files: ["**/forge/**", "!$test"]
          allow: [docket/domain, docket/forge]
          deny:
            - { pkg: docket, desc: forge imports only domain }
        vendors:
          list-mode: lax
          files: ["!**/forge/**", "!$test"]
          deny:
            - { pkg: github.com/google/go-github, desc: vendor types stay inside forge }
            - { pkg: gitlab.com/gitlab-org, desc: vendor types stay inside forge }
            - { pkg: code.gitea.io, desc: vendor types stay inside forge }
  exclusions:
    presets: [std-error-handling]
    rules:
      - linters: [forbidigo]
        path-except: ^domain/
      - linters: [forbidigo]
        path: _test\.go$

formatters:
  enable: [gofmt]
