package lsp

import (
	"errors"
	"strings"

	"ravi/schema"
	"ravi/schema/schedule"
)

// view is a project as it is written now, whether or not it compiles.
type view struct {
	files []*file
	// compiled answers for the values that are not written out, such as a topic from a local.
	compiled map[jobName][]*schema.Job
}

func (v *view) declared(kind string) []*block {
	var blocks []*block
	for _, f := range v.files {
		blocks = append(blocks, f.declared(kind)...)
	}
	return blocks
}

func (v *view) project() *block {
	if projects := v.declared("project"); len(projects) > 0 {
		return projects[0]
	}
	return nil
}

// job returns the job that a block is or lies in, or nil.
func (b *block) job() *block {
	return b.within(string(schema.Trigger), string(schema.Cron), string(schema.Sweep))
}

func (v *view) instances(job *block) []*schema.Job {
	if job == nil || job.parent == nil {
		return nil
	}
	return v.compiled[jobName{job.parent.label, job.label}]
}

// lastCompiled returns the first instance of a job, or an empty job.
func (v *view) lastCompiled(job *block) *schema.Job {
	if instances := v.instances(job); len(instances) > 0 {
		return instances[0]
	}
	return &schema.Job{}
}

// setting returns a text attribute: as written where that is plain, else as last compiled.
func setting(b *block, name, compiled string) string {
	if text, plain := b.literal(name); plain || b.attribute(name) == nil {
		return text
	}
	return compiled
}

// topicOf returns the subject that a trigger hears, or "".
func (v *view) topicOf(job *block) string {
	if job.attribute("topic") == nil && job.attribute("base") != nil {
		return schema.BasesTopic
	}
	return setting(job, "topic", v.lastCompiled(job).Topic)
}

// baseOf returns the base that a block names, or that the nearest one around it does.
func (v *view) baseOf(b *block) *block {
	for ; b != nil; b = b.parent {
		if b.kind == "base" {
			return b
		}
		if name, plain := strings.CutPrefix(b.written("base"), "base."); plain {
			return labelled(v.declared("base"), name)
		}
		if b.attribute("base") != nil {
			return labelled(v.declared("base"), v.lastCompiled(b).Base)
		}
		if b.kind == "row" {
			if first := labelled(testRows(b), b.label); first != b {
				return v.baseOf(first)
			}
		}
	}
	return nil
}

// testRows returns the row blocks of the test that a block lies in.
func testRows(b *block) []*block {
	var rows []*block
	for _, action := range orZero(b.within("test")).blocks {
		if rows = append(rows, action.children("row")...); action.kind == "row" {
			rows = append(rows, action)
		}
	}
	return rows
}

// timing returns an instance of a job with the schedule and the zone that are written now.
func (v *view) timing(job *block, compiled *schema.Job) (*schema.Job, error) {
	timed := &schema.Job{Schedule: setting(job, "schedule", compiled.Schedule)}
	zoneFrom := job
	if job.attribute("timezone") == nil {
		zoneFrom = v.project()
	}
	if timed.Timezone = setting(zoneFrom, "timezone", compiled.Timezone); timed.Timezone == "" && zoneFrom.attribute("timezone") != nil {
		return nil, errors.New("the zone is not known until the job compiles")
	}
	zone, err := schedule.Zone(timed.Timezone)
	if err != nil {
		return nil, err
	}
	if job.attribute("every") != nil {
		timed.Every, err = schema.ParseDuration(setting(job, "every", compiled.Every.String()))
	} else if at, plain := job.literal("at"); plain {
		timed.At, err = schedule.ParseAt(at, zone)
	} else if job.attribute("at") != nil {
		timed.At = compiled.At
	}
	return timed, err
}
