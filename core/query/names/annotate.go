package names

import (
	"context"
	"slices"

	"syrup/core/query/executor"
	"syrup/core/query/plan"
	"syrup/core/value"
)

// maxCachedIDCount is the number of IDs of one look-up up to which their names go into the system's cache.
const maxCachedIDCount = 1000

// GetNames returns the name of each ID that has one in a directory.
func (r *Resolver) GetNames(ctx context.Context, directoryName string, ids []string) (map[string]string, error) {
	names := map[string]string{}
	var missing []string
	isSeen := map[string]bool{"": true}
	for _, id := range ids {
		if isSeen[id] {
			continue
		}
		isSeen[id] = true
		if rows, isCached := r.reader.Cache.Get(getCacheKey(directoryName, id)); !isCached {
			missing = append(missing, id)
		} else if name := rows[0].Values[0]; name != "" {
			names[id] = name
		}
	}
	if missing == nil {
		return names, nil
	}
	reader, err := r.getKeyedReader(directoryName)
	if err == nil {
		err = reader.Load(ctx, missing)
	}
	if err != nil {
		return names, err
	}
	for _, id := range missing {
		name := ""
		if values := reader.Get(id); values != nil && values[0] != "" {
			name = values[0]
			names[id] = name
		}
		if len(missing) <= maxCachedIDCount {
			r.reader.Cache.Put(getCacheKey(directoryName, id), []value.Row{{Values: []string{name}}})
		}
	}
	return names, nil
}

func getCacheKey(directoryName, id string) string { return "name of " + directoryName + " " + id }

func (r *Resolver) getKeyedReader(directoryName string) (*executor.KeyedReader, error) {
	if reader := r.keyedReaders[directoryName]; reader != nil {
		return reader, nil
	}
	query, err := r.newQuery(directoryName)
	if err != nil {
		return nil, err
	}
	reader := executor.NewKeyedReader(r.reader, query, 1)
	reader.IsBetter = func(candidate, current []string) bool {
		order := r.rankLanguage(candidate[1]) - r.rankLanguage(current[1])
		return order > 0 || order == 0 && candidate[1] < current[1]
	}
	r.keyedReaders[directoryName] = reader
	return reader, nil
}

// NeedsName reports whether an output holds IDs that have names, and none of outputs shows those already.
func NeedsName(output plan.Output, outputs []plan.Output) bool {
	column := output.Column
	if column == nil || column.GetDirectory() == "" {
		return false
	}
	directoryName := column.GetDirectory()
	directory := column.Owner.Schema.Glossary.Directories[directoryName]
	return !slices.ContainsFunc(outputs, func(other plan.Output) bool {
		if other.Column == nil {
			return false
		}
		name := other.Column.Name
		return name == directory.Name || name == column.Name+"Name" || name == column.Text ||
			!output.RequestsName && slices.Contains(directory.Substitutes, name)
	})
}
