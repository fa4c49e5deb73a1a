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
    - exhaustive
    - forbidigo
    - misspell
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - usestdlibvars
  settings:
    exhaustive:
      default-signifies-exhaustive: true
      # The shell's operators are many, and most need no case.
      ignore-enum-types: ^mvdan\.cc/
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
        - pattern: ^git\.Repo\.(Git|Line|Output|Run|Stream)$
          msg: raw git runs only under forge/local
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
        entries:
          list-mode: lax
          files: ["**/projections/*.go", "!$test"]
          deny:
            - { pkg: docket/projections/, desc: the root of projections imports none of its layers }
        tables:
          list-mode: lax
          files: ["**/projections/table/**", "!$test"]
          deny:
            - { pkg: docket/projections/, desc: tables know no queries or answers }
        queries:
          list-mode: lax
          files: ["**/projections/query/**", "!$test"]
          allow: [docket/projections/table]
          deny:
            - { pkg: docket/projections/, desc: queries know only tables }
        answers:
          list-mode: lax
          files: ["**/projections/answer/**", "**/projections/verify/**", "!$test"]
          allow: [docket/projections/table, docket/projections/query]
          deny:
            - { pkg: docket/projections/, desc: answers know only queries and tables }
        views:
          list-mode: lax
          files: ["**/projections/view/**", "!$test"]
          allow: [docket/projections/answer]
          deny:
            - { pkg: docket/projections/, desc: views only draw answers }
        forge:
          list-mode: lax
          files: ["**/forge/**", "!$test"]
          allow: [docket/domain, docket/forge, docket/eventstore/lock]
          deny:
            - { pkg: docket, desc: forge imports only domain and the lock }
        settings:
          list-mode: lax
          files: ["**/cmd/internal/settings/**", "!$test"]
          deny:
            - { pkg: docket/cmd, desc: settings import nothing else under cmd }
        shim:
          list-mode: lax
          files: ["**/cmd/internal/shim/**", "**/cmd/internal/inspect/**", "!$test"]
          allow: [docket/cmd/internal/shim, docket/cmd/internal/inspect]
          deny:
            - { pkg: docket/cmd, desc: shims start before the engine and the features }
        engine:
          list-mode: lax
          files: ["**/cmd/internal/engine/**", "!$test"]
          allow: [docket/cmd/internal/engine, docket/cmd/internal/settings]
          deny:
            - { pkg: docket/cmd, desc: the engine knows no agent or feature }
        agent:
          list-mode: lax
          files: ["**/cmd/internal/agent/*.go", "!$test"]
          deny:
            - { pkg: docket/cmd, desc: what features ask of an agent depends on nothing under cmd }
        adapters:
          list-mode: lax
          files: ["**/cmd/internal/agent/*/**", "!$test"]
          allow: [docket/cmd/internal/agent, docket/cmd/internal/engine, docket/cmd/internal/inspect, docket/cmd/internal/settings, docket/cmd/internal/shim]
          deny:
            - { pkg: docket/cmd, desc: an adapter is handed its features }
        features:
          list-mode: lax
          files: ["**/cmd/internal/feature/**", "!$test"]
          allow: [docket/cmd/internal/agent$, docket/cmd/internal/engine, docket/cmd/internal/feature, docket/cmd/internal/inspect, docket/cmd/internal/running, docket/cmd/internal/settings, docket/cmd/internal/shim]
          deny:
            - { pkg: docket/cmd, desc: a feature knows no adapter or front end }
        web:
          list-mode: lax
          files: ["**/cmd/internal/web/**", "!$test"]
          allow: [docket/cmd/internal/engine, docket/cmd/internal/feature/audit]
          deny:
            - { pkg: docket/cmd, desc: the page only reads the log }
        demo:
          list-mode: lax
          files: ["**/cmd/internal/demo/**", "!$test"]
          allow: [docket/cmd/internal/agent, docket/cmd/internal/engine, docket/cmd/internal/settings]
          deny:
            - { pkg: docket/cmd, desc: the demo drives Docket as an agent does }
        processes:
          list-mode: lax
          files: ["**/cmd/internal/engine/**", "**/cmd/internal/feature/**", "**/cmd/internal/inspect/**", "**/cmd/internal/cli/**", "**/cmd/internal/web/**", "**/projections/**", "!$test"]
          deny:
            - { pkg: os/exec, desc: "git runs only under forge/local; give it a named method there" }
        testkit:
          list-mode: lax
          files: ["!**/cmd/internal/testkit/**", "!$test"]
          deny:
            - { pkg: docket/cmd/internal/testkit, desc: only tests use the test kit }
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
        text: the domain takes the time
        path-except: ^domain/
      - linters: [forbidigo]
        text: raw git runs only
        path: ^forge/local/
      - linters: [forbidigo]
        path: _test\.go$

formatters:
  enable: [gofmt]
