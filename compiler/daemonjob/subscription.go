package daemonjob

import (
	"fmt"
	"slices"
	"strings"

	"ravi/schema"
	"ravi/schema/fault"
	"ravi/schema/suggest"
)

// Subscription is the changes of a base that someone wants to hear. An empty part sets no limit.
type Subscription struct {
	Events, Fields []string
	View           string
}

// Filter returns the filter, in the daemon's syntax, for those items of a base.
func (s Subscription) Filter(project string, base *schema.Base) (string, error) {
	events, err := anyOf("event", s.eventNames(), []string{
		"row.created", "row.updated", "row.archived", "row.restored", "approval.requested", "approval.decided",
	}, `data.eventType == "bases.%s"`)
	if err != nil {
		return "", err
	}
	fields, err := anyOf("field", s.Fields, base.FieldNames(), `data.payload.changed.%s == "true"`)
	if err != nil {
		return "", err
	}
	view, err := anyOf("view", strings.Fields(s.View), base.ViewNames(), `data.payload.views.%s == "true"`)
	ofBase := fmt.Sprintf(`data.category == "bases" && data.payload.baseSlug == %q && data.payload.projectId == %q`, base.Name, project)
	return ofBase + events + fields + view, err
}

// eventNames takes created, row.created and bases.row.created alike.
func (s Subscription) eventNames() []string {
	names := make([]string, len(s.Events))
	for i, event := range s.Events {
		if names[i] = strings.TrimPrefix(event, "bases."); !strings.Contains(names[i], ".") {
			names[i] = "row." + names[i]
		}
	}
	return names
}

// anyOf returns one more clause, which holds where the test does for one of some names.
func anyOf(what string, names, known []string, test string) (string, error) {
	if len(names) == 0 {
		return "", nil
	}
	tests := make([]string, len(names))
	for i, name := range names {
		if !slices.Contains(known, name) {
			return "", fault.New(fault.Usage, "there is no %s %q; the base has: %s", what, name, strings.Join(known, ", ")).Suggest(suggest.Nearest(name, known))
		}
		tests[i] = fmt.Sprintf(test, name)
	}
	return " && (" + strings.Join(tests, " || ") + ")", nil
}
