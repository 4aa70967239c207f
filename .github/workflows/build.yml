name: build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-go@v7
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - uses: golangci/golangci-lint-action@v9
        env:
          CGO_ENABLED: "0"
        with:
          version: v2.16.0
      - run: npm ci --prefix test/node
      - name: Install the keychain and the Kerberos server that tests use
        run: |
          sudo apt-get update
          sudo DEBIAN_FRONTEND=noninteractive apt-get install -y gnome-keyring krb5-kdc krb5-admin-server krb5-user
      - run: make test

  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          # An older Ubuntu, so that the app runs with older C libraries too.
          - { os: ubuntu-22.04, shell: bash, packages: linux core mcpb }
          - { os: windows-2022, shell: "msys2 {0}", packages: windows }
          - { os: macos-15, shell: bash, packages: macos }
    runs-on: ${{ matrix.os }}
    env:
      GOFLAGS: -trimpath
    defaults:
      run:
        shell: ${{ matrix.shell }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-go@v7
        with:
          go-version-file: go.mod
      - if: runner.os == 'Windows'
        uses: msys2/setup-msys2@v2
        with:
          msystem: MINGW64
          path-type: inherit
          install: make zip mingw-w64-x86_64-gcc mingw-w64-x86_64-nsis
      - name: Check that the tag names the version
        if: github.ref_type == 'tag'
        run: grep -F "const Number = \"${GITHUB_REF_NAME#v}\"" core/version/version.go
      - run: make dist PACKAGES='${{ matrix.packages }}'
      - name: Install the .deb and run the demo
        if: runner.os == 'Linux'
        run: sudo apt-get install -y ./dist/*.deb && syrup-mcp call --demo get-sales-orders
      - name: Run the installer and the demo
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          Start-Process -Wait (Get-Item dist/*-setup.exe).FullName /S
          & "$env:LOCALAPPDATA/Programs/Syrup/syrup-mcp.exe" call --demo get-sales-orders
      - name: Verify the app's signature and run the demo
        if: runner.os == 'macOS'
        run: codesign --verify --deep dist/Syrup.app && dist/Syrup.app/Contents/MacOS/syrup-mcp call --demo get-sales-orders
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.os }}
          path: |
            dist/syrup-*
            dist/syrup_*

  release:
    if: github.ref_type == 'tag'
    needs: [test, package]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: sha256sum syrup[-_]* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes --repo "$GITHUB_REPOSITORY" ./*
        env:
          GH_TOKEN: ${{ github.token }}
