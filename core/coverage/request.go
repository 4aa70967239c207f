package coverage

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"syrup/core/report"
	"syrup/core/settings"
)

// writeRequest returns a message to an SAP administrator, or "" if no service is missing or forbidden.
func writeRequest(system settings.System, areas []report.Area) string {
	forbidden, missing := listServices(areas, report.Forbidden), listServices(areas, report.Missing)
	if forbidden+missing == "" {
		return ""
	}
	var text strings.Builder
	text.WriteString("Please give me read access to these OData services.\n\nSystem: " + system.URL)
	if system.Client != "" {
		text.WriteString(", client " + system.Client)
	}
	if system.User != "" {
		text.WriteString("\nUser: " + system.User)
	}
	if forbidden != "" {
		text.WriteString(
			"\n\nThese refuse my user (S_SERVICE or S_START, or the application's display authorization; " +
				"/IWFND/ERROR_LOG has the details):" + forbidden)
	}
	if missing != "" {
		text.WriteString(
			"\n\nThese are not activated (/IWFND/MAINT_SERVICE for OData V2, /IWFND/V4_ADMIN for V4):" + missing)
	}
	text.WriteString("\n\nOn S/4HANA Cloud, each service needs its communication arrangement instead. " +
		"Syrup only reads; it never changes data.")
	return text.String()
}

// listServices returns a line for each service that has entities of the given availability.
func listServices(areas []report.Area, availability report.Availability) string {
	titlesByService := map[string][]string{}
	for _, area := range areas {
		for _, entity := range area.Entities {
			if entity.Availability == availability {
				titlesByService[entity.Service] = append(titlesByService[entity.Service], lowerFirstWord(entity.Title))
			}
		}
	}
	var lines strings.Builder
	for _, service := range slices.Sorted(maps.Keys(titlesByService)) {
		fmt.Fprintf(&lines, "\n- %s (%s)", service, strings.Join(titlesByService[service], ", "))
	}
	return lines.String()
}
