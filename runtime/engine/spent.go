package engine

import "ravi/schema"

// removeSpent removes the jobs that were to go after their first good run. It
// comes last in a turn, when nothing holds a job of the world that it replaces.
func (t *Turn) removeSpent() {
	const author = "ravi"
	for _, id := range t.spent {
		job := t.world.Job(id)
		if job == nil {
			continue
		}
		rest := job.Project.Manifest.Replace(schema.HandEdit{Address: job.Address, By: author, At: t.Now}, nil)
		_, err := t.Apply(Application{
			Bundle: schema.Bundle{Manifest: rest}, Revision: job.Project.Revision.Number,
			Author: author, Summary: "remove " + job.Address + " after its run",
		})
		if err != nil {
			t.warn("could not remove %s after its run: %v", job.Address, err)
		}
		t.settle()
	}
}
