// Package odatasource is the executor's Source for SAP's OData services. It writes the requests, pages through the
// responses, and verifies that the service did what was asked.
package odatasource

import (
	"context"
	"maps"
	"sync"
	"time"

	"syrup/core/gateway"
	"syrup/core/query/executor"
	"syrup/core/query/schema"
)

// capabilityDuration is how long a finding about a service is trusted. An upgrade or a corrected service then counts.
const capabilityDuration = time.Hour

// Source reads from one system. It is safe for concurrent use.
type Source struct {
	services *gateway.Services
	// longReads is the semaphore of the requests that belong to reads of several pages.
	longReads chan struct{}

	mutex        sync.Mutex
	restrictions map[restriction]time.Time
	// verified holds the expiry of each check that a set passed, by set and feature.
	verified     map[string]time.Time
	sparedTokens map[string]int
}

type restriction struct {
	entityID   string
	capability schema.Capabilities
}

// New performs no I/O.
func New(services *gateway.Services) *Source {
	return &Source{
		services: services, longReads: make(chan struct{}, executor.MaxParallelReads),
		restrictions: map[restriction]time.Time{}, verified: map[string]time.Time{}, sparedTokens: map[string]int{},
	}
}

// GetRestrictions returns a copy of what the entity sets are currently known to lack.
func (s *Source) GetRestrictions() schema.Restrictions {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	maps.DeleteFunc(s.restrictions, func(_ restriction, expiry time.Time) bool { return time.Now().After(expiry) })
	restrictions := schema.Restrictions{}
	for known := range s.restrictions {
		restrictions[known.entityID] |= known.capability
	}
	return restrictions
}

// Restrict records that an entity set lacks capability.
func (s *Source) Restrict(entityID string, capability schema.Capabilities) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.restrictions[restriction{entityID, capability}] = time.Now().Add(capabilityDuration)
}

func (s *Source) isVerified(entity *schema.Entity, feature string) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return time.Now().Before(s.verified[entity.GetID()+" "+feature])
}

func (s *Source) setVerified(entity *schema.Entity, feature string) {
	const maxEntries = 2000
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(s.verified) > maxEntries {
		clear(s.verified)
	}
	s.verified[entity.GetID()+" "+feature] = time.Now().Add(capabilityDuration)
}

// acquireLongRead waits for one of the connections that long reads can use.
func (s *Source) acquireLongRead(ctx context.Context) (release func(), err error) {
	select {
	case s.longReads <- struct{}{}:
		return func() { <-s.longReads }, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// tryAcquireLongRead is acquireLongRead without waiting.
func (s *Source) tryAcquireLongRead() (release func(), isAcquired bool) {
	select {
	case s.longReads <- struct{}{}:
		return func() { <-s.longReads }, true
	default:
		return nil, false
	}
}
