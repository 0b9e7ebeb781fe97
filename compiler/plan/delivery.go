package plan

import (
	"slices"

	"ravi/schema"
)

const liveOnly = "what is sent while no runner is up is lost"

// noteDelivery warns of events that may not arrive, and of prompts that cannot leave.
func (d *differ) noteDelivery(c *Change, job *schema.Job) {
	if d.Impact.Intake[job.Topic] == schema.IntakeLive {
		c.note(NoteIntake, Caution, "Hears `%s` live only: %s.", job.Topic, liveOnly)
	}
	if stranded := d.strandedPrompts(job.Steps); stranded != nil {
		c.note(NoteNoDaemon, Caution, "The last runner found no Ravi daemon, so %s has nowhere to go.", "the prompt of "+names(stranded))
	}
}

// strandedPrompts returns the labels of the prompts for a daemon that is not there.
func (d *differ) strandedPrompts(steps []schema.Step) []string {
	var labels []string
	for i := range steps {
		if prompt := steps[i].Prompt; prompt != nil && d.Impact.NoDaemon {
			if !d.current.Agent(prompt.Agent).IsLocal() {
				labels = append(labels, steps[i].Label)
			}
		}
	}
	return labels
}

// projectNotes says once what would be tedious on every job, and what holds for
// the jobs that do not change.
func (d *differ) projectNotes() []Note {
	if !d.Impact.NoDaemon && len(d.Impact.Intake) == 0 {
		return nil
	}
	noted := map[string]bool{}
	for i := range d.changes {
		noted[d.changes[i].Address] = d.changes[i].Action != Move
	}
	var live, unprompted, unheard []string
	for i := range d.current.Jobs {
		job := &d.current.Jobs[i]
		if job.Disabled {
			continue
		}
		if !noted[job.Address] && d.Impact.Intake[job.Topic] == schema.IntakeLive {
			live = append(live, job.Address)
		}
		if !noted[job.Address] && d.strandedPrompts(job.Steps) != nil {
			unprompted = append(unprompted, job.Address)
		}
		if d.Impact.NoDaemon && slices.ContainsFunc(job.OnError, func(t schema.AlertTarget) bool { return t.Session != "" }) {
			unheard = append(unheard, job.Address)
		}
	}
	var project Change
	if live != nil {
		project.note(NoteIntake, Caution, "Intake is live only for %s: %s.", someNames(live), liveOnly)
	}
	if unprompted != nil {
		project.note(NoteNoDaemon, Caution, "The last runner found no Ravi daemon, so the prompts of %s have nowhere to go.", someNames(unprompted))
	}
	if unheard != nil {
		project.note(NoteNoDaemon, Caution, "The last runner found no Ravi daemon, so the `notify-session` alerts of %s have nowhere to go.", someNames(unheard))
	}
	return project.Notes
}
