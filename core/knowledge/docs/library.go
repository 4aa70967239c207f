package docs

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"path"
	"slices"
	"strings"
)

// library says where a body of documentation comes from and where it is published.
type library struct {
	name, title string
	// repository is "owner/name" on GitHub. branch, which may be a commit, defaults to main.
	repository, branch string
	// directory holds the pages; it is empty for the whole repository.
	directory string
	// only names the one file to download, from a repository too large to take whole.
	only string
	// topLevel leaves out subdirectories.
	topLevel bool
	// excluded has path.Match patterns for the names of files and directories that are not published, or are
	// translations.
	excluded []string
	// code lists the endings of source files that are indexed beside the Markdown.
	code    []string
	content content
	licence string
	// site is the public URL of a page, as buildPublicURL fills it in. Without it, the link leads to the file on GitHub.
	site     string
	fragment fragmentStyle
	// products are the words by which a query names this library's subject.
	products    string
	recommended bool
}

// content is what a library's pages are made from.
type content int

const (
	markdownFiles content = iota
	ui5Comments
	ui5Samples
)

// getLibrary returns the known library of that name, or else one that stands for a user's own directory.
func getLibrary(name string) library {
	if at := slices.IndexFunc(catalog(), func(l library) bool { return l.name == name }); at >= 0 {
		return catalog()[at]
	}
	return library{name: name, title: "📁 " + name, products: name}
}

func (l library) getRef() string { return cmp.Or(l.branch, "main") }

// includesFile reports whether the library is made from this file.
func (l library) includesFile(file string) bool {
	if l.topLevel && strings.Contains(file, "/") || l.repository != "" && l.directory == "" && isRepositoryFile(file) {
		return false
	}
	for name := range strings.SplitSeq(file, "/") {
		if isIgnoredName(name) || l.excludesName(name) {
			return false
		}
	}
	switch l.content {
	case ui5Comments:
		return isUI5Module(file)
	case ui5Samples:
		return isUI5Sample(file) || path.Base(file) == sampleIndexFile
	}
	return isMarkdown(file) ||
		slices.ContainsFunc(l.code, func(ending string) bool { return strings.HasSuffix(file, ending) })
}

func (l library) excludesName(name string) bool {
	return slices.ContainsFunc(l.excluded, func(pattern string) bool {
		matches, _ := path.Match(pattern, name) // The catalog's patterns are tested.
		return matches
	})
}

// isRepositoryFile reports the files at the top of a repository that are about the repository itself.
func isRepositoryFile(file string) bool {
	switch file {
	case "LICENSE.md", "CONTRIBUTING.md", "CODE_OF_CONDUCT.md", "GOVERNANCE.md", "SECURITY.md", "AGENTS.md", "CLAUDE.md":
		return true
	}
	return false
}

// hashRules identifies the fields that determine which pages the library has, and their links.
func (l library) hashRules() string {
	rules := fmt.Sprint(l.repository, l.branch, l.directory, l.only, l.topLevel, l.excluded, l.code, l.site)
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(rules)))
}

// isIgnoredName reports the files and directories that tools leave among documents.
func isIgnoredName(name string) bool {
	return strings.HasPrefix(name, ".") || name == "node_modules" || name == "__MACOSX"
}

// Recommended names the libraries that suit most users.
func Recommended() []string {
	var names []string
	for _, l := range catalog() {
		if l.recommended {
			names = append(names, l.name)
		}
	}
	return names
}
