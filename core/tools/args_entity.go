package tools

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// measureEntity is an entity whose name models also use for its amount, as in sum(revenue).
type measureEntity struct {
	name, partner string
	// synonyms are entities that mean this one if its name is given as the measure.
	synonyms []string
}

var measureEntities = []measureEntity{
	{"revenue", "customer", []string{"sales", "invoices"}},
	{"spend", "supplier", []string{"purchases", "purchase orders", "purchase order items"}},
}

// getMeasurePattern matches the name of a measureEntity as the argument of a function, or as the first sort key.
var getMeasurePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^-?|\()(revenue|spend)(\)|$| (?:asc|desc))`)
})

// rewriteEntity removes the comment that release 0.1.0's schema had after one entity's name, and resolves or rejects
// a measure whose meaning depends on the entity.
func (r *argumentReader) rewriteEntity() error {
	if name, _, hasComment := strings.Cut(
		r.args["entity"],
		" (",
	); hasComment &&
		strings.HasSuffix(r.args["entity"], ")") &&
		hasName(name, "purchase order items") {
		r.args["entity"] = name
	}
	if hasName(r.args["entity"], "stock", "inventory") && strings.Contains(foldName(r.args["aggregate"]), "(amount)") {
		return errors.New("aggregate: the amount of stock is ambiguous. Write sum(quantity), or sum(value) for its worth.")
	}
	measure := getMeasurePattern().FindStringSubmatch(r.args["aggregate"])
	isAlias := strings.Contains(strings.ToLower(r.args["aggregate"]), " as ")
	if measure == nil && !isAlias {
		measure = getMeasurePattern().FindStringSubmatch(r.args["sort"])
	}
	for _, entity := range measureEntities {
		_, isPartnerTool := r.tool.findParam("nameContains")
		switch given := r.args["entity"]; {
		case measure == nil || !hasName(measure[2], entity.name):
		case isPartnerTool || hasName(given, "customers", "suppliers", "vendors", "business partners"):
			return fmt.Errorf("Partners have no field %s. Call query-sap with entity=%[1]s groupBy=%s aggregate=sum(amount), "+
				"and a period in filter.", entity.name, entity.partner)
		case hasName(given, entity.name) || hasName(given, entity.synonyms...):
			r.args["entity"] = entity.name
			if !hasName(given, entity.name) {
				r.markRewritten("entity")
			}
			for _, name := range []string{"aggregate", "sort"} {
				if text, isSet := r.args[name]; isSet && (name == "aggregate" || !isAlias) {
					r.args[name] = getMeasurePattern().ReplaceAllString(text, "${1}amount${3}")
				}
			}
		}
	}
	return nil
}
