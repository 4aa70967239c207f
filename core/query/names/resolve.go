// Package names translates between the IDs of partners, products and accounts and their names.
// Names are retained in memory only.
package names

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"syrup/core/query/catalog"
	"syrup/core/query/executor"
	"syrup/core/query/lookup"
	"syrup/core/query/plan"
	"syrup/core/query/queryerr"
	"syrup/core/query/syntax"
	"syrup/core/textmatch"
	"syrup/core/value"
)

const (
	// maxMatchCount bounds the entries that one search can read.
	maxMatchCount = 200_000
	// maxSmallDirectorySize is the size up to which a whole directory is read to find a name in another spelling.
	maxSmallDirectorySize = 20_000
)

// Resolver looks up names for one call. It is not safe for concurrent use.
type Resolver struct {
	reader lookup.Reader
	// language is the system's logon language. A name in it is preferred, and then one in English.
	language     string
	keyedReaders map[string]*executor.KeyedReader
}

// NewResolver performs no I/O.
func NewResolver(reader lookup.Reader, language string) *Resolver {
	return &Resolver{reader: reader, language: strings.ToUpper(language), keyedReaders: map[string]*executor.KeyedReader{}}
}

type entry struct{ id, name, language string }

// newQuery returns the query for the ID, name and language of a directory's entries.
func (r *Resolver) newQuery(directoryName string) (plan.Query, error) {
	directory := r.reader.Schema.Glossary.Directories[directoryName]
	query, _, err := r.reader.NewQuery(directory.Entity, "", directory.ID, directory.Name, directory.Language)
	if queryerr.HasCode(err, queryerr.UnknownField) {
		return query, queryerr.New(queryerr.ServiceUnavailable, "%v", err)
	}
	return query, err
}

func (r *Resolver) rankLanguage(language string) int {
	return slices.Index([]string{"EN", r.language}, language)
}

// search returns the entries whose name or ID satisfies a text search, in the order of their IDs.
// An empty text matches all.
func (r *Resolver) search(
	ctx context.Context, directoryName string, operator syntax.Operator, text string, limit int,
) ([]entry, error) {
	query, err := r.newQuery(directoryName)
	if err != nil {
		return nil, err
	}
	id, _ := query.Projection.Exprs[0].(plan.Field)
	name, _ := query.Projection.Exprs[1].(plan.Field)
	if !slices.Contains(query.Entity.Type.Keys, id.Column.Name) {
		query.Where = plan.And(query.Where, plan.NewIsEmpty(id).Negate())
	}
	if text != "" {
		byName, byID := plan.False, plan.False
		if !name.Column.IsTooLong(text) {
			byName = plan.Comparison{Left: name, Operator: operator, Values: []string{text}, IgnoresCase: true}
		}
		if !id.Column.IsTooLong(text) {
			byID = plan.NewComparison(id, operator, strings.ToUpper(text))
		}
		query.Where = plan.And(query.Where, plan.Or(byName, byID))
	}
	rows, err := r.reader.CollectCached(ctx, query, limit)
	entries := make([]entry, len(rows))
	for i, row := range rows {
		entries[i] = entry{row.Values[0], row.Values[1], row.Values[2]}
	}
	slices.SortFunc(entries, func(a, b entry) int {
		return cmp.Or(value.String.Compare(a.id, b.id), r.rankLanguage(b.language)-r.rankLanguage(a.language),
			strings.Compare(a.language, b.language))
	})
	return entries, err
}

// listCandidates returns entries among which another spelling of text can be: all of a small directory, and those of a
// large one that contain a respelled word of text.
func (r *Resolver) listCandidates(ctx context.Context, directoryName, text string) ([]entry, error) {
	entries, err := r.search(ctx, directoryName, syntax.Contains, "", maxSmallDirectorySize)
	if !queryerr.HasCode(err, queryerr.RowLimit) {
		return entries, err
	}
	entries = nil
	for _, fragment := range textmatch.ListSearchFragments(text) {
		found, err := r.search(ctx, directoryName, syntax.Contains, fragment, maxSmallDirectorySize)
		if err != nil && !queryerr.HasCode(err, queryerr.RowLimit) {
			return nil, err
		}
		entries = append(entries, found...)
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return value.String.Compare(a.id, b.id) })
	return entries, nil
}

func selectEntries(entries []entry, matches func(entry) bool) []entry {
	return slices.DeleteFunc(slices.Clone(entries), func(candidate entry) bool { return !matches(candidate) })
}

func listIDs(entries []entry) (ids []string) {
	for _, current := range entries {
		ids = append(ids, current.id)
	}
	return slices.Compact(ids)
}

// Resolve returns the predicate that a deferred name or code stands for, before its negation.
func (r *Resolver) Resolve(
	ctx context.Context, deferred plan.Deferred, notes *plan.Notes,
) (predicate plan.Predicate, err error) {
	switch deferred.Lookup {
	case plan.NameEquals:
		predicate, err = r.resolveName(ctx, deferred, notes)
	case plan.NameSearch:
		predicate, err = r.resolveSearch(ctx, deferred, notes)
	default:
		predicate, err = r.resolveStoredForm(ctx, deferred)
	}
	return predicate, queryerr.AddPrefix(deferred.Column.Title, err)
}

// resolveName finds the one ID that a name means. It lists several candidates, and never chooses among them.
func (r *Resolver) resolveName(ctx context.Context, deferred plan.Deferred, notes *plan.Notes) (plan.Predicate, error) {
	given, directoryName := deferred.Text, deferred.Column.GetDirectory()
	couldBeID, asID := deferred.Column.CouldBeID(given), plan.NewIn(deferred.Left, strings.ToUpper(given))
	entries, err := r.search(ctx, directoryName, syntax.Contains, given, maxMatchCount)
	switch {
	case catalog.IsUnavailable(err) && deferred.Alternatives != nil:
		return asID, nil
	case catalog.IsUnavailable(err) && couldBeID:
		notes.AddNotice(fmt.Sprintf("Names could not be read, so %.40q was taken as a number.", given))
		return asID, nil
	case catalog.IsUnavailable(err):
		return nil, queryerr.New(queryerr.ServiceUnavailable, "Give its number, since names cannot be read. %v", err)
	case err != nil:
		return nil, err
	}
	if byID := selectEntries(
		entries,
		func(found entry) bool { return strings.EqualFold(found.id, given) },
	); len(
		byID,
	) > 0 {
		return plan.NewIn(deferred.Left, byID[0].id), nil
	}
	// Part of a number is no match, and a whole name takes priority over part of one.
	entries = selectEntries(entries, func(found entry) bool {
		return strings.Contains(strings.ToLower(found.name), strings.ToLower(given))
	})
	var candidates []entry
	if len(entries) == 0 && !couldBeID {
		if candidates, err = r.listCandidates(ctx, directoryName, given); err != nil {
			return nil, err
		}
		entries = selectEntries(candidates, func(found entry) bool { return textmatch.Resembles(found.name, given) })
	}
	whole := selectEntries(entries, func(found entry) bool { return strings.EqualFold(found.name, given) })
	if len(whole) > 0 {
		entries = whole
	}
	switch ids := listIDs(entries); {
	case len(ids) == 1:
		notes.AddReading(given, describeEntries(entries, 1))
		return plan.NewIn(deferred.Left, ids[0]), nil
	case len(ids) > 1:
		const maxListed = 4
		return nil, queryerr.New(queryerr.AmbiguousName, "%d %ss match %.30q.", len(ids), directoryName, given).
			WithFix("Give one number, or use contains in filter for all: %s", describeEntries(entries, maxListed))
	case couldBeID:
		return asID, nil
	}
	notFound := queryerr.New(queryerr.InvalidValue, "No %s is named like %.40q.", directoryName, given)
	if nearest := describeNearest(given, candidates); nearest != "" {
		return nil, notFound.WithFix("Nearest: %s.", nearest)
	}
	return nil, notFound.WithFix("Try a shorter part of the name, or the number.")
}

func (r *Resolver) resolveSearch(
	ctx context.Context,
	deferred plan.Deferred,
	notes *plan.Notes,
) (plan.Predicate, error) {
	given, directoryName := deferred.Text, deferred.Column.GetDirectory()
	entries, err := r.search(ctx, directoryName, deferred.Operator, given, maxMatchCount)
	if catalog.IsUnavailable(err) {
		notes.AddNotice("Names could not be read, so only numbers were searched.")
		if deferred.Column.IsTooLong(given) {
			return plan.False, nil
		}
		return plan.NewComparison(deferred.Left, deferred.Operator, strings.ToUpper(given)), nil
	}
	if err == nil && len(entries) == 0 && deferred.Operator == syntax.Contains && !deferred.IsNegated {
		var candidates []entry
		candidates, err = r.listCandidates(ctx, directoryName, given)
		entries = selectEntries(candidates, func(found entry) bool { return textmatch.Resembles(found.name, given) })
		if nearest := describeNearest(given, candidates); len(entries) == 0 && nearest != "" {
			notes.AddNotice(fmt.Sprintf("No %s's name contains %.40q. Nearest: %s.", directoryName, given, nearest))
		}
	}
	const maxListed = 2
	switch ids := listIDs(entries); {
	case len(ids) > maxListed:
		notes.AddReading(given, fmt.Sprint(len(ids), " matches by name"))
	case len(ids) > 0:
		notes.AddReading(given, describeEntries(entries, maxListed))
	}
	return plan.NewKeySet([]plan.Expr{deferred.Left}, listIDs(entries)), err
}

// resolveStoredForm uses a code as it is written if a row has it, and otherwise all its padded and unpadded forms.
func (r *Resolver) resolveStoredForm(ctx context.Context, deferred plan.Deferred) (plan.Predicate, error) {
	owner, field := deferred.Column.Owner, plan.Field{Column: deferred.Column.TrimSteps(len(deferred.Column.Steps))}
	allForms := plan.NewIn(deferred.Left, deferred.Alternatives...)
	if !field.Column.IsFilterable() || owner.Set.NoTop || owner.Set.NotAddressable || len(owner.Set.Required) > 0 ||
		owner.View != nil {
		return allForms, nil
	}
	probe := plan.Query{Entity: owner, Where: plan.NewIn(field, deferred.Text), Page: plan.Page{Top: 1}, SkipsCount: true}
	probe.Projection.Exprs = []plan.Expr{field}
	rows, err := r.reader.Collect(ctx, probe, 0)
	if err != nil || len(rows) == 0 {
		return allForms, err
	}
	return plan.NewIn(deferred.Left, rows[0].Values[0]), nil
}

func describeEntries(entries []entry, limit int) string {
	entries = slices.CompactFunc(slices.Clone(entries), func(a, b entry) bool { return a.id == b.id })
	var parts []string
	for _, current := range entries[:min(limit, len(entries))] {
		parts = append(parts, fmt.Sprintf("%s %.40q", current.id, current.name))
	}
	if len(entries) > limit {
		parts = append(parts, "…")
	}
	return strings.Join(parts, ", ")
}

func describeNearest(given string, candidates []entry) string {
	const maxListed = 3
	texts := make([]string, len(candidates))
	for i, candidate := range candidates {
		texts[i] = candidate.name
	}
	var nearest []entry
	for _, name := range textmatch.FindSimilar(given, texts, maxListed) {
		nearest = append(nearest, candidates[slices.Index(texts, name)])
	}
	return describeEntries(nearest, maxListed)
}
