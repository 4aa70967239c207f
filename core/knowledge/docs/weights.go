package docs

import (
	"database/sql"
	"math"
	"slices"
	"strings"

	"syrup/core/sqlitefile"
)

// A page's weight is a factor on its scores that does not depend on the query.
const (
	// Pages that consist of links, and change logs, mention much and explain little.
	linkListWeight, minLinkListShare = 0.75, 0.6
	changeLogWeight                  = 0.7
	// The page that others link to is usually the one that defines a subject. backlinkGain applies to the logarithm of
	// their number, relative to the library's mean.
	backlinkGain     = 0.07
	maxBacklinkCount = 20
)

// pageProfile is what a page's weight depends on.
type pageProfile struct {
	id                        int64
	path, title               string
	visibleBytes, linkedBytes int
}

// updateWeights recomputes the weight of each page of a library from the stored text.
func updateWeights(tx *sql.Tx, libraryName string) error {
	var profiles []pageProfile
	err := sqlitefile.ScanRows(tx, func(row *sql.Rows) error {
		var p pageProfile
		err := row.Scan(&p.id, &p.path, &p.title)
		profiles = append(profiles, p)
		return err
	}, "SELECT id, path, title FROM pages WHERE library = ?", libraryName)
	if err != nil {
		return err
	}
	backlinkCounts := map[string]int{}
	for i := range profiles {
		targets, err := profiles[i].readLinks(tx, libraryName)
		if err != nil {
			return err
		}
		for target := range targets {
			backlinkCounts[target]++
		}
	}
	getPopularity := func(p pageProfile) float64 { return math.Log1p(float64(min(backlinkCounts[p.path], maxBacklinkCount))) }
	meanPopularity := 0.0
	for _, p := range profiles {
		meanPopularity += getPopularity(p) / float64(len(profiles))
	}
	for _, p := range profiles {
		weight := 1 + backlinkGain*(getPopularity(p)-meanPopularity)
		if float64(p.linkedBytes) > minLinkListShare*float64(p.visibleBytes) {
			weight *= linkListWeight
		}
		if isChangeLog(p.title, p.path) {
			weight *= changeLogWeight
		}
		if _, err := tx.Exec("UPDATE pages SET weight = ?1 WHERE id = ?2 AND weight != ?1", weight, p.id); err != nil {
			return err
		}
	}
	return nil
}

// readLinks counts the page's bytes, and returns the paths of the other pages of the library that it links to.
func (p *pageProfile) readLinks(tx *sql.Tx, libraryName string) (map[string]bool, error) {
	passages, err := readPassages(tx, p.id)
	targets := map[string]bool{}
	for _, passage := range passages {
		visible, linkedBytes := extractPlainText(passage.text)
		p.visibleBytes += len(visible)
		p.linkedBytes += linkedBytes
		for _, link := range strings.Split(passage.text, "](/"+libraryName+"/")[1:] {
			if target, _, _ := strings.Cut(link, ")"); target != p.path {
				targets[target] = true
			}
		}
	}
	return targets, err
}

func isChangeLog(title, path string) bool {
	name := slugify(title + " " + path)
	markers := []string{"what-s-new", "whats-new", "release-news", "release-notes", "changelog"}
	return slices.ContainsFunc(markers, func(marker string) bool { return strings.Contains(name, marker) })
}
