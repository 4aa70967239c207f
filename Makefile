PREFIX ?= /usr/local
# Not every shell expands the ~ of PREFIX=~/.local.
override PREFIX := $(patsubst ~/%,$(HOME)/%,$(PREFIX))

EXE := $(if $(filter Windows_NT,$(OS)),.exe)
SYSTEM := $(shell uname -s)
HAS_DISPLAY := $(DISPLAY)$(EXE)$(filter Darwin,$(SYSTEM))
# Folders are listed too, so that a deleted file causes a build.
SOURCES := go.mod go.sum $(shell find cmd core app assets ! -name '*_test.go' ! -name '* *')
PURE_GO := CGO_ENABLED=0 go
# The seed of the property tests.
export RAPID_SEED ?= 1

.PHONY: build run tour test live bench eval screenshot install uninstall dist clean

build: bin/syrup-mcp$(EXE) bin/syrup$(EXE)

bin/syrup-mcp$(EXE): $(SOURCES)
	$(PURE_GO) build -ldflags '-s -w' -o $@ ./cmd/syrup-mcp

bin/syrup$(EXE): $(SOURCES)
	@packaging/prepare.sh app
	@echo 'Building the app. The first build takes a few minutes.'
	CGO_ENABLED=1 go build -ldflags '-s -w $(if $(EXE),-H=windowsgui)' -o $@ ./cmd/syrup

run: bin/syrup-mcp$(EXE)
ifeq ($(HAS_DISPLAY),)
	@$(MAKE) --no-print-directory -s bin/syrup || echo 'The app was not built. The core works without it.'
	@echo 'There is no display, so the demo questions are asked here.'
	@$(MAKE) --no-print-directory -s tour
else
	@$(MAKE) --no-print-directory -s build
	bin/syrup$(EXE) --demo-if-empty
endif

tour: bin/syrup-mcp$(EXE)
	$(PURE_GO) run ./test/tour $<

# From a cold cache, the test of the real window spends minutes compiling the app.
test:
	$(PURE_GO) test -tags ci -timeout 30m $(ARGS) ./...

live:
	$(PURE_GO) test -tags live -count=1 -v $(ARGS) ./test/live

bench:
	$(PURE_GO) run ./test/bench $(ARGS)

eval: bin/syrup-mcp$(EXE)
	$(PURE_GO) run ./test/eval -syrup $< $(ARGS)

screenshot:
	$(PURE_GO) test -tags ci ./test/app -run '^TestScreenshot$$' -count=1 -args -screenshots='$(CURDIR)/docs'

install: build
	install -d '$(DESTDIR)$(PREFIX)/bin'
	install -m 755 bin/syrup$(EXE) bin/syrup-mcp$(EXE) '$(DESTDIR)$(PREFIX)/bin'
ifeq ($(SYSTEM),Linux)
	install -D -m 644 assets/icon.png '$(DESTDIR)$(PREFIX)/share/icons/hicolor/512x512/apps/syrup.png'
	install -D -m 644 packaging/linux/syrup.desktop '$(DESTDIR)$(PREFIX)/share/applications/syrup.desktop'
	sed -i 's|^Exec=.*|Exec="$(PREFIX)/bin/syrup"|' '$(DESTDIR)$(PREFIX)/share/applications/syrup.desktop'
endif

uninstall:
	cd '$(DESTDIR)$(PREFIX)' && rm -f bin/syrup$(EXE) bin/syrup-mcp$(EXE) share/applications/syrup.desktop share/icons/hicolor/512x512/apps/syrup.png

# PACKAGES picks some of: linux windows macos core mcpb.
dist:
	packaging/dist.sh $(PACKAGES)

clean:
	rm -rf bin dist
