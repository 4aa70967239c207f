package tools

import (
	"sync"
	"sync/atomic"

	"syrup/core/connect"
	"syrup/core/query"
	"syrup/core/settings"
)

// dataBackend keeps an engine for each system, with its session and caches, until that system's settings change.
type dataBackend struct {
	mutex   sync.Mutex
	systems map[string]openedSystem
	// lastQuery is what export-sap-result saves.
	lastQuery atomic.Pointer[completedQuery]
}

type openedSystem struct {
	*query.Engine
	config settings.System
	// origin holds the notice that says where an answer is from, if one is needed.
	origin []string
}

type completedQuery struct {
	system  openedSystem
	request query.Request
}

func dataTools() []Tool {
	return []Tool{
		businessPartnersTool(), salesOrdersTool(), purchaseOrdersTool(), queryTool(), findEntitiesTool(), listFieldsTool(),
		getDataTool(), exportResultTool(),
	}
}

var dataSource = []settings.Source{settings.SourceData}

// openSystem returns the engine of the call's system.
func (c Call) openSystem() (openedSystem, error) {
	config, err := c.Settings.Resolve(c.Backends.System, c.Backends.Environment)
	if err != nil {
		return openedSystem{}, err
	}
	backend := &c.Backends.data
	backend.mutex.Lock()
	defer backend.mutex.Unlock()
	system, isOpen := backend.systems[config.Name]
	if !isOpen || !system.config.Equal(config) {
		if backend.systems == nil {
			backend.systems = map[string]openedSystem{}
		}
		system = openedSystem{
			Engine: query.New(connect.Open(c.Backends.Home, config, c.Backends.Environment)),
			config: config,
		}
		backend.systems[config.Name] = system
	}
	if config.IsDemo() {
		system.origin = []string{"Demo data."}
	} else if len(c.Settings.Systems) > 1 {
		system.origin = []string{"System: " + config.Name}
	}
	return system, nil
}
