package demo

import (
	"cmp"
	"path"
	"strconv"
	"strings"
)

const (
	v2CatalogPath = v2Root + "IWFND/CATALOGSERVICE;v=2"
	v4CatalogPath = v4Root + "iwfnd/config/default/iwfnd/catalog/0002"
)

// buildCatalogs returns the two services that list the others.
func buildCatalogs(sources []source) []source {
	var v2Services, groups, systems, v4Services []Row
	listed := map[string]bool{}
	for _, s := range sources {
		name := parseServiceName(s.path)
		if !strings.HasPrefix(s.path, v4Root) {
			v2Services = append(v2Services, buildV2CatalogEntry(name, s))
			continue
		}
		if !listed[name] {
			listed[name] = true
			groups = append(groups, Row{"GroupId": name, "Description": s.title})
			systems = append(systems, Row{"GroupId": name, "SystemAlias": "LOCAL", "Description": "This system"})
		}
		id := strings.ToUpper(path.Base(path.Dir(s.path)))
		v4Services = append(v4Services, Row{
			"GroupId": name, "SystemAlias": "LOCAL", "RepositoryId": "SRVD_A2X", "ServiceId": id,
			"ServiceVersion": path.Base(s.path), "Description": s.title, "ServiceUrl": s.path + "/?sap-client=100",
		})
	}
	fixed := func(rows []Row) func() []Row { return func() []Row { return rows } }
	return []source{
		declared(v2CatalogPath, "Service catalog", "catalog_v2",
			map[string]func() []Row{"ServiceCollection": fixed(v2Services)}),
		declared(v4CatalogPath, "Service catalog", "catalog_v4", map[string]func() []Row{
			"ServiceGroups":                        fixed(groups),
			"ServiceGroups/DefaultSystem":          fixed(systems),
			"ServiceGroups/DefaultSystem/Services": fixed(v4Services),
		}),
	}
}

func buildV2CatalogEntry(name string, s source) Row {
	_, version, _ := strings.Cut(s.path, ";v=")
	version = cmp.Or(strings.TrimLeft(version, "0"), "1")
	// Catalogs name the host as the system knows itself, not as its users reach it.
	address := "https://demo.internal.invalid:44300" + s.path
	return Row{
		"ID": name + "_" + padDigits(version, 4), "Title": name, "Description": s.title, "Author": "DEMO",
		"TechnicalServiceName": name, "TechnicalServiceVersion": version,
		"ServiceUrl": address, "MetadataUrl": address + "/$metadata", "UpdatedDate": "2024-01-01T08:00:00Z",
		"IsSapService": strconv.FormatBool(!strings.HasPrefix(name, "Z")),
	}
}
