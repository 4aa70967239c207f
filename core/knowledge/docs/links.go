package docs

import (
	"cmp"
	"net/url"
	"path"
	"path/filepath"
	"strings"
	"unicode"
)

// fragmentStyle is how a site links to a heading.
type fragmentStyle int

const (
	gitHubFragment fragmentStyle = iota
	vitePressFragment
	docsifyFragment
	noFragment
)

// buildPublicURL returns where a page is published. dir is the user's directory, if the library was added from one.
//
// In a site's rule, {path} is the file without extension or a last index or README; {permalink} is the same unless
// front matter sets it; {route} follows Docusaurus; {loio} is SAP's id of the topic.
func (l library) buildPublicURL(p page, dir string) string {
	if l.repository == "" {
		return (&url.URL{Scheme: "file", Path: path.Join("/", filepath.ToSlash(dir), p.file)}).String()
	}
	// The user may have named a whole checkout.
	file := strings.TrimPrefix(p.file, l.directory+"/")
	if l.site == "" || p.loio == "" && strings.Contains(l.site, "{loio}") {
		return "https://github.com/" + escapePath(path.Join(l.repository, "blob", l.getRef(), l.directory, file))
	}
	directory, name := path.Split(getPagePath(file))
	if strings.EqualFold(name, "index") || strings.EqualFold(name, "readme") {
		name = ""
	}
	address := strings.NewReplacer("{path}", escapePath(directory+name),
		"{permalink}", escapePath(strings.Trim(cmp.Or(p.front.Permalink, directory+name), "/")),
		"{route}", escapePath(buildRoute(directory, name, p.front)), "{loio}", url.PathEscape(p.loio)).Replace(l.site)
	if strings.HasSuffix(address, "//") {
		return strings.TrimSuffix(address, "/")
	}
	return strings.Replace(address, "/.html", "/", 1)
}

// buildRoute drops the numbers that order files and directories, and lets front matter rename the page.
func buildRoute(directory, name string, front frontMatter) string {
	if strings.HasPrefix(front.Slug, "/") {
		return strings.Trim(front.Slug, "/")
	}
	parts := strings.Split(directory+name, "/")
	for i, part := range parts {
		if rest := strings.TrimLeft(part, "0123456789"); rest != part && len(rest) > 1 &&
			strings.ContainsAny(rest[:1], "-_") {
			parts[i] = rest[1:]
		}
	}
	if name != "" || front.Slug != "" {
		parts[len(parts)-1] = cmp.Or(front.Slug, front.ID, parts[len(parts)-1])
	}
	return path.Join(parts...)
}

func escapePath(p string) string { return (&url.URL{Path: p}).EscapedPath() }

// link returns what follows a page's URL to lead to one of its sections.
func (style fragmentStyle) link(s section) string {
	fragment := strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case isAlphanumeric(r) || r == '-' || r == '_':
			return unicode.ToLower(r)
		}
		return -1
	}, s.heading)
	switch style {
	case noFragment:
		return ""
	case docsifyFragment:
		return "?id=" + url.QueryEscape(cmp.Or(s.fragment, fragment))
	case vitePressFragment:
		fragment = s.anchor
	}
	return "#" + url.PathEscape(cmp.Or(s.fragment, fragment))
}

// newLinkResolver returns the rule for links in a file: web addresses stay, links to other pages become ids, and the
// rest go.
func (l library) newLinkResolver(file string) func(target string) string {
	return func(target string) string {
		if strings.HasPrefix(target, "https://") || strings.HasPrefix(target, "http://") {
			return target
		}
		address, err := url.Parse(target)
		if err != nil || address.Scheme != "" || address.Path == "" || strings.HasPrefix(address.Path, "/") {
			return ""
		}
		linked := path.Join(path.Dir(file), address.Path)
		if !filepath.IsLocal(linked) || !isMarkdown(linked) {
			return ""
		}
		return "/" + l.name + "/" + getPagePath(linked)
	}
}
