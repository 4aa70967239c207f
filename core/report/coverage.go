package report

// Coverage is the result of `coverage`: which of the glossary's entities a system answers for.
type Coverage struct {
	System string `json:"system"`
	Areas  []Area `json:"areas"`
	// AdministratorRequest is a message that asks for the missing and forbidden services.
	// It is empty if there are none.
	AdministratorRequest string `json:"administratorRequest,omitempty"`
}

// Area is a business area, such as sales.
type Area struct {
	Name     string           `json:"name"`
	Entities []EntityCoverage `json:"entities"`
}

// AvailableCount returns the number of entities that can be read.
func (a Area) AvailableCount() int {
	count := 0
	for _, entity := range a.Entities {
		if entity.Availability == Available {
			count++
		}
	}
	return count
}

// Availability says whether an entity can be read.
type Availability string

// The availabilities. NotAllowed is the user's own restriction; CheckFailed is any other error.
const (
	Available   Availability = "available"
	Forbidden   Availability = "forbidden"
	Missing     Availability = "missing"
	NotAllowed  Availability = "not-allowed"
	CheckFailed Availability = "failed"
)

// EntityCoverage is the availability of one entity.
type EntityCoverage struct {
	// Name is accepted by the entity argument. Title is the name for a person.
	Name         string       `json:"name"`
	Title        string       `json:"title"`
	About        string       `json:"about,omitempty"`
	Availability Availability `json:"availability"`
	// Service is the service that answered, or else the one to ask an administrator for.
	Service string `json:"service"`
	// Detail is the error of an entity that is not available.
	Detail string `json:"detail,omitempty"`
}
