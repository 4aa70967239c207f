version: "2"
run:
  build-tags: [ci]
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, intrange, misspell, modernize, nilerr, revive, unconvert, unparam, usestdlibvars, usetesting]
  settings:
    depguard:
      rules:
        core:
          files: ["**/core/**", "**/cmd/syrup-mcp/**"]
          deny:
            - {pkg: fyne.io, desc: the core runs without a display}
            - {pkg: syrup/app, desc: the app depends on the core and never the reverse}
        engine-pure-stages:
          files: ["**/core/query/syntax/**", "**/core/query/schema/**", "**/core/query/plan/**", "**/core/query/binder/**",
            "**/core/query/planner/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: syrup/, desc: these stages are pure functions of the call and the model}
            - {pkg: net/, desc: these stages do no I/O}
            - {pkg: os, desc: these stages do no I/O}
          allow: [syrup/core/value, syrup/core/textmatch, syrup/core/odata, syrup/core/glossary, syrup/core/query/queryerr,
            syrup/core/query/syntax, syrup/core/query/schema, syrup/core/query/plan$]
        engine-executor:
          files: ["**/core/query/executor/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: syrup/, desc: the executor reads through its Source interface and gets its plans from the caller}
          allow: [syrup/core/value, syrup/core/meter, syrup/core/query/queryerr, syrup/core/query/syntax,
            syrup/core/query/schema, syrup/core/query/plan$]
        engine-source:
          files: ["**/core/query/odatasource/**", "!$test"]
          deny:
            - {pkg: syrup/core/query/binder, desc: the source only runs plans}
            - {pkg: syrup/core/query/planner, desc: the source only runs plans}
        engine:
          files: ["**/core/query/**", "!$test"]
          deny:
            - {pkg: syrup/core/render, desc: the engine returns plain data}
            - {pkg: syrup/core/answer, desc: the engine returns plain data}
            - {pkg: syrup/core/export, desc: the engine returns plain data}
        render:
          files: ["**/core/render/**", "**/core/result/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: syrup/core/query, desc: a result is rendered without the engine}
            - {pkg: syrup/core/gateway, desc: a result is rendered without the engine}
          allow: [syrup/core/query/queryerr]
        protocol:
          files: ["**/core/odata/**", "**/core/value/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: syrup/, desc: the protocol and the values depend on nothing of Syrup}
          allow: [syrup/core/value]
        gateway:
          files: ["**/core/gateway/**", "!$test"]
          deny:
            - {pkg: syrup/core/demo, desc: the gateway is handed its transport}
            - {pkg: syrup/core/query, desc: the engine depends on the gateway and never the reverse}
        app:
          files: ["**/app/**", "**/cmd/syrup/**", "!**/core/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: syrup/core, desc: the app reaches SAP through a spawned core}
          allow: [syrup/core/settings, syrup/core/secrets, syrup/core/clients, syrup/core/activity, syrup/core/report, syrup/core/version,
            syrup/core/health, syrup/core/problem, syrup/core/files]
        app-logic:
          files: ["**/app/state/**", "**/app/controller/**", "**/app/coreclient/**", "**/app/platform/**", "**/app/questions/**"]
          deny:
            - {pkg: fyne.io, desc: the app's logic is tested without a toolkit}
            - {pkg: syrup/app/ui, desc: the UI observes the state and calls the controllers}
            - {pkg: syrup/app/i18n, desc: only the UI translates}
        app-below-controller:
          files: ["**/app/state/**", "**/app/coreclient/**", "**/app/platform/**", "**/app/questions/**"]
          deny:
            - {pkg: syrup/app/controller, desc: the controllers depend on these packages and never the reverse}
        app-state:
          files: ["**/app/state/**"]
          deny:
            - {pkg: syrup/app/coreclient, desc: the state does no I/O}
            - {pkg: syrup/app/platform, desc: the state does no I/O}
        app-screens:
          files: ["**/app/ui/screens/**", "**/app/ui/views/**", "**/app/ui/interaction/**"]
          deny:
            - {pkg: syrup/app/ui/screens, desc: a screen imports no other screen; shared parts go in views}
        app-widgets:
          files: ["**/app/ui/widgets/**", "!$test"]
          deny:
            - {pkg: syrup/, desc: widgets know nothing of Syrup's data}
        demo:
          files: ["**/core/demo/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: syrup/core, desc: the demo checks the client and so shares no code with it}
          allow: [syrup/core/demo]
    misspell:
      ignore-rules: [adresse, produkt, produkte, positionen]
    staticcheck:
      # Errors are sentences that a model or a user reads whole.
      checks: [all, -ST1005, -QF1008]
    revive:
      enable-default-rules: true
      rules:
        - {name: error-strings, disabled: true}
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
