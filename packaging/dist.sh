#!/usr/bin/env bash
# Builds packages into $DIST (default: dist): dist.sh [linux] [windows] [macos] [core] [mcpb]
# With no argument it builds all that this system can.
set -euo pipefail
cd "$(dirname "$0")/.."
umask 022

version=$(sed -n 's/^const Number = "\(.*\)".*/\1/p' core/version/version.go)
mkdir -p "${DIST:=dist}"
dist=$(cd "$DIST" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
notices=$work/THIRD-PARTY-NOTICES.txt

# fill copies a template, putting the version in. More sed options may follow.
fill() { sed -e "s/@VERSION@/$version/g" "${@:3}" "$1" >"$2"; }

# core copies syrup-mcp for a target such as linux-amd64 to a path, building it once.
core() {
	local built=$work/core-$1
	[ -f "$built" ] || GOOS=${1%-*} GOARCH=${1#*-} CGO_ENABLED=0 go build -ldflags '-s -w' -o "$built" ./cmd/syrup-mcp
	mkdir -p "$(dirname "$2")"
	cp "$built" "$2"
}

# archive packs all that a directory holds into a file of dist. A zip gets no entries for directories, on which mcpb fails.
archive() {
	rm -f "$dist/$2"
	case $2 in
	*.tar.gz) (cd "$1" && COPYFILE_DISABLE=1 tar --owner=0 --group=0 -czf "$dist/$2" -- *) ;;
	*) packaging/prepare.sh zip && (cd "$1" && zip -qrXD "$dist/$2" -- *) ;;
	esac
}

# Directories inside archives carry no version, so that an upgrade keeps the path that clients start.
package_linux() {
	local arch root=$work/deb tree=$work/linux/syrup
	arch=$(go env GOARCH)
	make -s install DESTDIR="$root" PREFIX=/usr
	install -D -m 644 "$notices" "$root/usr/share/doc/syrup/THIRD-PARTY-NOTICES.txt"
	mkdir -p "$work/linux" "$root/DEBIAN"
	cp -R "$root/usr" "$tree"
	cp packaging/linux/syrup.desktop "$tree/share/applications"
	archive "$work/linux" "syrup-$version-linux-$arch.tar.gz"

	if ! command -v dpkg-deb >/dev/null; then
		echo 'No .deb is built, since this system has no dpkg-deb.' >&2
		return
	fi
	fill packaging/linux/control "$root/DEBIAN/control" \
		-e "s/@ARCH@/$(dpkg --print-architecture)/" \
		-e "s/@SIZE@/$(du -sk "$root/usr" | cut -f1)/" \
		-e "s/@GLIBC@/$(objdump -T bin/syrup | sed -n 's/.*GLIBC_\([0-9.]*\).*/\1/p' | sort -V | tail -n 1)/"
	dpkg-deb --root-owner-group --build "$root" "$dist/syrup_${version}_$arch.deb" >/dev/null
}

package_windows() {
	local stage=$work/windows tree=$work/windows/Syrup
	packaging/prepare.sh windows
	core windows-amd64 "$tree/syrup-mcp.exe"
	cp "$notices" "$tree"

	CGO_ENABLED=0 go run ./packaging/icons assets/icon.png "$work/syrup.ico"
	cp packaging/windows/syrup.{manifest,nsi} "$work"
	fill packaging/windows/syrup.rc "$work/syrup.rc" -e "s/@NUMBERS@/$(echo "${version%%-*}" | tr . ,),0/"
	(cd "$work" && "$(command -v x86_64-w64-mingw32-windres || echo windres)" syrup.rc syrup.o)
	GOOS=windows GOARCH=amd64 CGO_ENABLED=1 CC=x86_64-w64-mingw32-gcc \
		go build -ldflags "-s -w -H=windowsgui -extldflags '$(cd "$work" && { pwd -W 2>/dev/null || pwd; })/syrup.o'" -o "$tree/syrup.exe" ./cmd/syrup

	archive "$stage" "syrup-$version-windows-amd64.zip"
	makensis -V2 -WX "-DVERSION=$version" "-DNUMBERS=${version%%-*}.0" "$work/syrup.nsi"
	mv "$work/installer.exe" "$dist/syrup-$version-windows-amd64-setup.exe"
}

package_macos() {
	local arch program app=$dist/Syrup.app
	packaging/prepare.sh app
	rm -rf "$app"
	mkdir -p "$app/Contents/MacOS" "$app/Contents/Resources"
	for arch in amd64 arm64; do
		core "darwin-$arch" "$work/$arch/syrup-mcp"
		MACOSX_DEPLOYMENT_TARGET=13.0 GOARCH=$arch CGO_ENABLED=1 go build -ldflags '-s -w' -o "$work/$arch/syrup" ./cmd/syrup
	done
	for program in syrup syrup-mcp; do
		lipo -create -output "$app/Contents/MacOS/$program" "$work"/{amd64,arm64}/"$program"
	done
	fill packaging/macos/Info.plist "$app/Contents/Info.plist"
	CGO_ENABLED=0 go run ./packaging/icons assets/icon.png "$app/Contents/Resources/syrup.icns"
	cp "$notices" "$app/Contents/Resources"
	# The signature is ad hoc unless SIGNING_IDENTITY names a certificate.
	codesign --force --options runtime --sign "${SIGNING_IDENTITY:--}" "$app/Contents/MacOS/syrup-mcp" "$app"
	ditto -c -k --keepParent "$app" "$dist/syrup-$version-macos.zip"
}

package_core() {
	local target
	for target in {linux,darwin,windows}-{amd64,arm64}; do
		local program=syrup-mcp format=tar.gz
		[ "${target%-*}" != windows ] || program=syrup-mcp.exe format=zip
		core "$target" "$work/$target/$program"
		cp "$notices" "$work/$target"
		archive "$work/$target" "syrup-mcp-$version-$target.$format"
	done
}

package_mcpb() {
	local target tree=$work/mcpb
	for target in ${MCPB_TARGETS:-windows-amd64 darwin-amd64 darwin-arm64 linux-amd64}; do
		case $target in
		windows-*) core "$target" "$tree/server/syrup-mcp.exe" ;;
		*) core "$target" "$tree/server/syrup-mcp-$target" ;;
		esac
	done
	fill packaging/mcpb/manifest.json "$tree/manifest.json"
	cp packaging/mcpb/syrup-mcp "$tree/server"
	cp assets/icon.png "$notices" "$tree"
	archive "$tree" "syrup-$version.mcpb"
}

if [ $# = 0 ]; then
	case $(uname -s) in
	Linux) set -- linux windows core mcpb ;;
	Darwin) set -- macos core mcpb ;;
	*) set -- windows core mcpb ;;
	esac
fi
for package; do
	declare -F "package_$package" >/dev/null || { echo "No package is named $package. Packages: linux windows macos core mcpb." >&2; exit 1; }
	case $package/$(uname -s) in
	linux/Linux | macos/Darwin) ;;
	linux/* | macos/*) echo "The package $package is built only on that system." >&2; exit 1 ;;
	esac
done

packaging/notices.sh >"$notices"
cp "$notices" "$dist"
for package; do
	echo "Packaging $package"
	"package_$package"
done
cd "$dist"
if command -v sha256sum >/dev/null; then sha256sum syrup[-_]*; else shasum -a 256 syrup[-_]*; fi | tee SHA256SUMS
