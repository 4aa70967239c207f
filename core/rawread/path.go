package rawread

import (
	"slices"
	"strconv"
	"strings"

	"syrup/core/gateway"
	"syrup/core/odata"
	"syrup/core/query/queryerr"
)

const (
	// defaultTop is requested where a path gives no $top, since few answers have room for more.
	defaultTop = 50
	maxTop     = 1000
)

// target is what a path leads to.
type target struct {
	set          *odata.Set
	rowType      *odata.EntityType
	isCollection bool
	// property is set for a path to one field.
	property string
	// isPlainText is true for $count and $value.
	isPlainText bool
}

// resolvePath checks each segment against the model. It corrects the set's letter case, and rewrites each key in the
// service's dialect.
func resolvePath(model *odata.Model, set *odata.Set, segments []gateway.Segment) (target, error) {
	segments[0].Name = set.Name
	current := target{set: set, rowType: model.Types[set.Type], isCollection: segments[0].Key == "" && !set.Singleton}
	segments[0].Key = rewriteKey(model.Version, current.rowType, segments[0].Key)
	for i := 1; i < len(segments); i++ {
		name, hasKey := segments[i].Name, segments[i].Key != ""
		member := strings.TrimPrefix(current.property+"/"+name, "/")
		navigation, isNavigation := current.rowType.Navigation(name)
		isProperty := slices.ContainsFunc(current.rowType.Properties, func(property odata.Property) bool {
			return property.Name == member || strings.HasPrefix(property.Name, member+"/")
		})
		switch {
		case current.isPlainText:
			return current, queryerr.New(queryerr.Syntax, "Nothing can follow $count or $value.")
		case !hasKey && (name == "$count" && current.isCollection || name == "$value" && !current.isCollection):
			current.isPlainText, current.isCollection = true, false
		case current.isCollection:
			return current, queryerr.New(queryerr.Syntax, "The key of %s is missing before %.40q.", segments[i-1].Name, name).
				WithFix("Write it like %s('1').", segments[i-1].Name)
		case isNavigation && current.property == "":
			current = target{
				set:          model.Target(current.set, navigation),
				rowType:      model.Types[navigation.Type],
				isCollection: navigation.Many && !hasKey,
			}
			segments[i].Key = rewriteKey(model.Version, current.rowType, segments[i].Key)
		case isProperty && !hasKey:
			current.property = member
		default:
			return current, queryerr.New(queryerr.UnknownField, "%s has no field or navigation %.40q, and functions are never called.", current.set.Name, name).
				WithFix("list-entity-fields shows its names.")
		}
	}
	return current, nil
}

// completeOptions adds a limit to the options of a collection and, for cleaned rows, a count and a fixed order.
func (t target) completeOptions(endpoint *gateway.Endpoint, version odata.Version, isRaw bool) error {
	for _, name := range []string{"$top", "$skip"} {
		number, err := strconv.Atoi(endpoint.Option(name))
		if endpoint.Option(name) != "" && (err != nil || number < 0 || name == "$top" && number > maxTop) {
			return queryerr.New(queryerr.InvalidValue, "$top takes a whole number up to %d, and $skip one from 0.", maxTop)
		}
	}
	includesCount := !isRaw && !t.set.NoCount || endpoint.Option("$count") == "true" ||
		endpoint.Option("$inlinecount") == "allpages"
	endpoint.Options = slices.DeleteFunc(endpoint.Options, func(option gateway.Option) bool {
		return option.Name == "$count" || option.Name == "$inlinecount"
	})
	searchName := "$search"
	if version == odata.V2 {
		searchName = "search"
	}
	for i, option := range endpoint.Options {
		if strings.TrimPrefix(option.Name, "$") == "search" {
			endpoint.Options[i].Name = searchName
		}
	}
	addIf := func(isPossible bool, name, text string) {
		if isPossible && text != "" && endpoint.Option(name) == "" {
			endpoint.Options = append(endpoint.Options, gateway.Option{Name: name, Value: text})
		}
	}
	keys := slices.DeleteFunc(
		slices.Clone(t.rowType.Keys),
		func(key string) bool { return slices.Contains(t.set.NoSort, key) },
	)
	addIf(!t.set.NoTop, "$top", strconv.Itoa(defaultTop))
	addIf(!isRaw && !t.rowType.Analytical && endpoint.Option("$apply") == "", "$orderby", strings.Join(keys, ","))
	addIf(includesCount && version == odata.V2, "$inlinecount", "allpages")
	addIf(includesCount && version == odata.V4, "$count", "true")
	return nil
}
