package api

import (
	"ravi/runtime/engine"
	"ravi/runtime/store"
	"ravi/schema"
)

// Apply makes a new revision, recorded under the caller's name. It returns once
// a running runner follows it.
var Apply = Op[engine.Application, store.Revision]{name: "apply", role: RoleApply, creates: true, hasOwnRecord: true, do: apply}

func apply(c *call, in engine.Application) (store.Revision, error) {
	in.Author = c.by.Actor.ID
	revision, err := write(c, func(t *engine.Turn) (store.Revision, error) { return t.Apply(in) })
	if err == nil {
		c.AwaitIntake(c.ctx)
	}
	return revision, err
}

// ProjectName names a project.
type ProjectName struct {
	Project string `json:"project"`
}

// Applied is the manifest that a project runs. One that was never applied has
// an empty manifest, at revision zero.
type Applied struct {
	Revision int              `json:"revision"`
	Manifest *schema.Manifest `json:"manifest"`
}

// Current returns what a project runs, for a command that edits it.
var Current = Op[ProjectName, Applied]{name: "project", role: RoleRead, do: func(c *call, in ProjectName) (Applied, error) {
	return read(c, func(_ *store.Tx, w *engine.World) (Applied, error) {
		if project := w.Project(in.Project); project != nil {
			return Applied{Revision: project.Revision.Number, Manifest: project.Manifest}, nil
		}
		return Applied{Manifest: &schema.Manifest{Format: schema.Format, Project: in.Project}}, nil
	})
}}
