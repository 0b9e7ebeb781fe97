package compiler

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"

	"ravi/compiler/lower"
	"ravi/schema"
	"ravi/schema/schedule"
	"ravi/schema/subject"
)

// inherited is what a job takes from its routine and its project.
type inherited struct {
	owner, timezone  string
	zone             *time.Location
	onError          []schema.AlertTarget
	disabled, shadow bool
	files            []schema.File
	// broken says that some of it had an error.
	broken bool
}

func (r *reader) inheritZone(into *inherited) {
	if name := r.filled("timezone"); name != "" {
		zone, err := schedule.Zone(name)
		if err != nil {
			r.refuse("timezone", err.Error(), "")
			return
		}
		into.timezone, into.zone = name, zone
	}
	r.zone = into.zone
}

func (r *reader) inheritOwner(into *inherited) { into.owner = cmp.Or(r.text("owner"), into.owner) }

func (r *reader) inheritEnabled(into *inherited) {
	into.disabled = !r.flag("enabled", true) || into.disabled
}

func (r *reader) inheritOnError(into *inherited) {
	if !r.isSet("on_error") {
		return
	}
	var targets []schema.AlertTarget
	for i, item := range r.items("on_error") {
		target, refusal := alertTarget(item)
		if refusal != nil {
			r.Report(r.itemAt("on_error", i), *refusal)
		}
		targets = append(targets, target)
	}
	slices.SortFunc(targets, func(a, b schema.AlertTarget) int { return cmp.Compare(a.String(), b.String()) })
	into.onError = slices.Compact(targets)
}

func alertTarget(value cty.Value) (schema.AlertTarget, *lower.Problem) {
	if reference, ok := lower.AsReference(value); ok && reference.Kind == "notifier" {
		return schema.AlertTarget{Notifier: reference.Name}, nil
	}
	text, _ := lower.AsText(value)
	session, found := strings.CutPrefix(text, schema.SessionTargetPrefix)
	switch {
	case !found:
		return schema.AlertTarget{}, problem("this is not a target for alerts", `Write "notify-session:NAME" in quotes, or notifier.NAME without.`)
	case subject.CheckToken(session) != nil:
		return schema.AlertTarget{}, badSession(session)
	}
	return schema.AlertTarget{Session: session}, nil
}

func badSession(name string) *lower.Problem {
	return problem(fmt.Sprintf("%q cannot be the name of a session", name), "Use one word, with no space, dot, * or >.")
}
