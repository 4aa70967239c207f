#!/usr/bin/env bash
# Prints the licences of all that is linked into Syrup's programs, on any of the three systems.
set -euo pipefail
cd "$(dirname "$0")/.."

show() {
	printf '\n%s\n%s\n\n' '================================================================================' "$1"
	cat "$2"
}

modules() {
	for system in linux windows darwin; do
		GOOS=$system CGO_ENABLED=1 go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}} {{.Dir}}{{end}}{{end}}' ./cmd/...
	done | LC_ALL=C sort -u
}

echo 'Syrup contains the following software, under these terms.'
# Some distributions move Go's licence out of GOROOT; golang.org/x/sys has the same one.
show "Go $(go env GOVERSION)" "$(go list -m -f '{{.Dir}}' golang.org/x/sys)/LICENSE"
modules | while read -r module directory; do
	# Fonts and C libraries inside a module have licence files of their own.
	files=$(cd "$directory" && find . -name testdata -prune -o -type f ! -name '*.go' \
		\( -iname '*licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) -print | LC_ALL=C sort)
	[ -n "$files" ] || { echo "$module has no licence file." >&2; exit 1; }
	echo "$files" | while read -r file; do
		show "$module: ${file#./}" "$directory/$file"
	done
done
