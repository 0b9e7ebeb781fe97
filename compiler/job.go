package compiler

import (
	"errors"
	"fmt"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"ravi/compiler/language"
	"ravi/compiler/lower"
	"ravi/internal/phrase"
	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/schedule"
)

// everywhere is the run-time names that do not depend on what starts the steps.
const everywhere = language.Clock | language.Step | language.Run | language.Secret | language.Result

func (r *reader) compileJob(from inherited) schema.Job {
	r.inheritZone(&from)
	r.inheritOnError(&from)
	r.inheritEnabled(&from)
	job := schema.Job{
		Address: r.address, Routine: r.routineAddress, Kind: schema.JobKind(r.spec.Type),
		Name: unless(r.filled("name"), r.address), Description: r.text("description"),
		Owner: from.owner, Disabled: from.disabled, Shadow: from.shadow, Timezone: from.timezone, OnError: from.onError,
		Deadline: r.duration("deadline"), Expect: r.duration("expect"), Waive: r.waivers(),
	}
	for _, target := range job.OnError {
		r.use(lower.Reference{Kind: "notifier", Name: target.Notifier})
	}
	r.has = everywhere
	if job.Kind == schema.Trigger {
		r.has |= language.Event
		r.wakeOnEvents(&job)
	} else {
		r.wakeOnTicks(&job)
	}
	r.selectRows(&job)
	job.IdempotencyKey, job.Group = r.expr("idempotency_key"), r.expr("group")
	concurrency, _ := r.count("concurrency", 1)
	if job.Kind == schema.Sweep {
		job.Covers = r.covers()
	}
	if len(r.block.Body.Blocks) == 0 {
		r.checkStepless(&job)
	}
	var scripts []schema.File
	job.Steps, scripts = r.compileSteps(&job)
	job.Shipped = shipment(r.block.TypeRange.Filename, scripts, from.files)
	job.Concurrency = unless(concurrency, job.Limit())
	return job
}

func (r *reader) wakeOnEvents(job *schema.Job) {
	if !r.isSet("topic") && !r.isSet("base") {
		r.fail(r.place.Header, "this trigger has nothing to wake it", "Add a topic or, to wake when a row changes, a base.")
	}
	job.Topic, job.Filter = r.heardTopic(), r.filter()
	job.Cooldown, job.Debounce = r.pause("cooldown"), r.pause("debounce")
	job.OnCooldown = schema.CooldownMode(r.choice("on_cooldown"))
	r.needs("cooldown", "on_cooldown")
}

func (r *reader) filter() *expr.Expr {
	value, known := r.value("filter")
	if !known || value.Type() != cty.String {
		return r.condition("filter", true)
	}
	filter, err := expr.ParseFilter(value.AsString())
	if err == nil {
		return filter
	}
	at := r.at("filter")
	// Where the string is written with no escape, the error has a place within it.
	if syntaxErr, ok := errors.AsType[*expr.SyntaxError](err); ok && r.sources.Text(at) == `"`+value.AsString()+`"` {
		before := value.AsString()[:min(syntaxErr.Offset, len(value.AsString()))]
		at.Start.Byte += 1 + len(before)
		at.Start.Column += 1 + len([]rune(before))
	}
	r.fail(at, err.Error(), `A filter in quotes is in the daemon's syntax: "data.a == 'b'". Without the quotes it is an expression.`)
	return nil
}

func (r *reader) wakeOnTicks(job *schema.Job) {
	r.exactlyOne("schedule", "every", "at")
	job.Every, job.CatchUp = r.duration("every"), schema.CatchUp(r.choice("catch_up"))
	if job.Schedule = strings.Join(strings.Fields(r.filled("schedule")), " "); job.Schedule != "" {
		if _, err := schedule.Cron(job.Schedule, r.zone); err != nil {
			r.refuse("schedule", err.Error(), "")
		}
	}
	if text := r.filled("at"); text != "" {
		at, err := schedule.ParseAt(text, r.zone)
		if err != nil {
			r.refuse("at", err.Error(), "")
		}
		job.At = at.UTC()
	}
}

func (r *reader) selectRows(job *schema.Job) {
	job.Base, job.Batch = r.reference("base", "base"), r.flag("batch", false)
	r.base = r.bases[job.Base]
	switch _, batchIsGood := r.value("batch"); {
	case r.isSet("batch") && !batchIsGood:
		r.has |= language.Row | language.Rows
	case job.Batch:
		r.has |= language.Rows
	case r.isSet("base") || r.isSet("where") || r.isSet("view"):
		r.has |= language.Row
	}
	r.needs("base", "where", "view")
	if job.Batch {
		r.needs("base", "batch")
	}
	r.atMostOne("where", "view")
	job.Where, job.View = r.condition("where", true), r.filled("view")
	if job.View == "" || r.base == nil {
		return
	}
	if view := r.base.View(job.View); view != nil {
		job.Where, job.OrderBy = view.Where, view.OrderBy
		return
	}
	r.refuse("view", fmt.Sprintf("base %q has no view %q", job.Base, job.View), oneOf(job.View, r.base.ViewNames()))
}

func (r *reader) checkStepless(job *schema.Job) {
	switch {
	case job.Kind != schema.Sweep:
		r.fail(r.place.Header, fmt.Sprintf("this %s has no steps", job.Kind), "Add one: "+phrase.Or(r.spec.BlockTypes())+".")
	case !r.isSet("covers"):
		r.fail(r.place.Header, "this sweep has nothing to do", "Add covers, to repeat those triggers, or steps of its own.")
	default:
		for _, name := range []string{"base", "where", "view", "batch", "idempotency_key", "group", "concurrency"} {
			if r.isSet(name) {
				r.refuse(name, fmt.Sprintf("a sweep with no steps repeats its triggers, so their %s counts and its own cannot", name),
					"Remove it, or give the sweep steps.")
				return
			}
		}
	}
}
