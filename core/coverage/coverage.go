// Package coverage finds out which of the glossary's entities a system answers for.
package coverage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"syrup/core/gateway"
	"syrup/core/glossary"
	"syrup/core/meter"
	"syrup/core/odata"
	"syrup/core/problem"
	"syrup/core/report"
	"syrup/core/settings"
)

const (
	// parallelProbes leaves one of the system's connections free for other calls.
	parallelProbes = 3
	// maxProbeBytes bounds what is read of a service that ignores $top.
	maxProbeBytes = 1 << 20
	// serviceNotFoundCode comes with status 403, although it means that the service is not activated.
	serviceNotFoundCode = "/IWFND/MED/170"
	// customArea holds the entities of the user's own glossary.
	customArea = "custom"
)

// areaOrder lists the areas that most users ask about first. Others follow in the glossary's order.
var areaOrder = []string{"sales", "purchasing", "finance", "partners", "products"}

// preference orders the outcomes of an entity's alternative paths, the most useful to report first.
var preference = []report.Availability{
	report.Available, report.Forbidden, report.CheckFailed, report.Missing, report.NotAllowed,
}

// Check reads one row of each entity. It fails only if the system itself cannot be reached or refuses the logon.
func Check(ctx context.Context, services *gateway.Services, entities []*glossary.Entity) (report.Coverage, error) {
	results := make([]report.EntityCoverage, len(entities))
	var checkedCount atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelProbes)
	for index, entity := range entities {
		group.Go(func() (err error) {
			// A meter of its own keeps the steps of one probe from interrupting the count.
			probeCtx, _ := meter.Start(ctx, nil)
			results[index], err = checkEntity(probeCtx, services, entity)
			meter.From(ctx).Progress("Checking the services", checkedCount.Add(1), int64(len(entities)))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return report.Coverage{}, err
	}
	result := report.Coverage{System: services.Config().Name, Areas: groupByArea(entities, results)}
	if !services.Config().IsDemo() { // The demo has no administrator.
		result.AdministratorRequest = writeRequest(services.Config(), result.Areas)
	}
	return result, nil
}

func checkEntity(
	ctx context.Context, services *gateway.Services, entity *glossary.Entity,
) (report.EntityCoverage, error) {
	best := report.EntityCoverage{Name: entity.Name, Title: report.FormatEntityName(entity.Name), About: entity.About}
	for _, path := range entity.Paths {
		root, err := probePath(ctx, services, path)
		availability, isFatal := classifyError(err)
		if isFatal || ctx.Err() != nil {
			return best, cmp.Or(err, ctx.Err())
		}
		if best.Availability == "" ||
			slices.Index(preference, availability) < slices.Index(preference, best.Availability) {
			best.Availability, best.Service, best.Detail = availability, gateway.ShortPath(root), describeError(err)
		}
		if availability == report.Available {
			best.Detail = ""
			break
		}
	}
	return best, nil
}

// probePath requests one row, since a user may be allowed to read $metadata and nothing else.
func probePath(ctx context.Context, services *gateway.Services, path string) (root string, err error) {
	endpoint, err := gateway.ParseEndpoint(path, services.ExtraRoots())
	if err != nil {
		return path, &odata.Failure{Status: http.StatusNotFound, Message: err.Error()}
	}
	service, err := services.Open(ctx, endpoint.Root)
	if err != nil {
		return endpoint.Root, err
	}
	response, err := service.Get(ctx, endpoint.Path(), "$top=1", service.Model.Version.Accept())
	if err != nil {
		return endpoint.Root, ignoreRejectedQuery(err)
	}
	defer response.Body.Close()
	_, _ = io.Copy(io.Discard, io.LimitReader(response.Body, maxProbeBytes)) // Draining keeps the connection reusable.
	return endpoint.Root, nil
}

// ignoreRejectedQuery accepts a set that passed the authorization check but needs a filter, a key or parameters.
func ignoreRejectedQuery(err error) error {
	failure, fromSAP := errors.AsType[*odata.Failure](err)
	if fromSAP && (failure.Status == http.StatusBadRequest || failure.Status == http.StatusNotImplemented) {
		return nil
	}
	return err
}

func classifyError(err error) (availability report.Availability, isFatal bool) {
	failure, fromSAP := errors.AsType[*odata.Failure](err)
	switch {
	case err == nil:
		return report.Available, false
	case errors.As(err, new(gateway.NotAllowedError)):
		return report.NotAllowed, false
	case gateway.Classify(err) == problem.ServiceRefused:
		return report.Forbidden, false
	case !fromSAP || failure.Status == http.StatusUnauthorized:
		return report.CheckFailed, true
	case failure.Status == http.StatusNotFound || failure.Code == serviceNotFoundCode:
		return report.Missing, false
	case failure.Status == http.StatusForbidden:
		return report.Forbidden, false
	}
	return report.CheckFailed, false
}

func describeError(err error) string {
	if failure, fromSAP := errors.AsType[*odata.Failure](err); fromSAP {
		return failure.Cause()
	}
	return fmt.Sprint(err)
}

func groupByArea(entities []*glossary.Entity, results []report.EntityCoverage) []report.Area {
	var areas []report.Area
	for _, name := range areaOrder {
		areas = append(areas, report.Area{Name: name})
	}
	for i, entity := range entities {
		name := cmp.Or(entity.Area, customArea)
		index := slices.IndexFunc(areas, func(area report.Area) bool { return area.Name == name })
		if index < 0 {
			index = len(areas)
			areas = append(areas, report.Area{Name: name})
		}
		areas[index].Entities = append(areas[index].Entities, results[i])
	}
	return slices.DeleteFunc(areas, func(area report.Area) bool { return len(area.Entities) == 0 })
}

// ListStages returns a stage of the connection test for each area. An area with an unavailable entity is a warning,
// except on the demo, where nobody could activate it.
func ListStages(result report.Coverage) (stages []report.Stage) {
	for _, area := range result.Areas {
		titles := map[report.Availability][]string{}
		for _, entity := range area.Entities {
			titles[entity.Availability] = append(titles[entity.Availability], lowerFirstWord(entity.Title))
		}
		var sentences []string
		for _, availability := range preference {
			if len(titles[availability]) > 0 {
				sentences = append(sentences,
					availabilityLabels[availability]+": "+strings.Join(titles[availability], ", ")+".")
			}
		}
		stage := report.Stage{
			Name: report.FormatEntityName(area.Name), Outcome: report.Passed, Detail: strings.Join(sentences, " "),
		}
		isIncomplete := area.AvailableCount()+len(titles[report.NotAllowed]) < len(area.Entities)
		if isIncomplete && result.System != settings.DemoName {
			stage.Outcome = report.Warning
		}
		stages = append(stages, stage)
	}
	return stages
}

// lowerFirstWord fits a title into a sentence, and leaves an abbreviation such as G/L as it is.
func lowerFirstWord(title string) string {
	if strings.HasPrefix(title, "G/L") {
		return title
	}
	return strings.ToLower(title)
}

var availabilityLabels = map[report.Availability]string{
	report.Available: "Can be asked", report.Forbidden: "Not authorized", report.Missing: "Not activated",
	report.NotAllowed: "Not among the allowed services", report.CheckFailed: "Failed",
}
