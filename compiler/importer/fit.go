package importer

import (
	"bytes"
	"cmp"
	"slices"
	"testing/fstest"
	"time"

	"golang.org/x/text/unicode/norm"

	"ravi/compiler"
	"ravi/compiler/daemonjob"
	"ravi/schema"
)

// fit takes out of a job what a file cannot say, and notes what that changes.
func (e *Entry) fit(now time.Time) {
	job := &e.job
	if !job.At.IsZero() && !job.At.After(now) {
		e.skip("it was to run once, at %s, which is past", daemonjob.LocalAt(job))
		return
	}
	if job.DeleteAfterRun && job.At.IsZero() {
		e.holdBack("it was to be removed after its next run, and a file would repeat it. Give it an at.")
	}
	e.Notes = append(e.Notes, daemonjob.Caveats(job)...)
	job.DeleteAfterRun = false
	if job.Every != 0 {
		job.Timezone = ""
	}
	step := &job.Steps[0]
	if chat := step.ReplyTo(); chat.Channel == "" || chat.AccountID == "" || chat.ChatID == "" {
		*chat = schema.Chat{}
	}
	if step.Timeout == schema.DefaultTimeout {
		step.Timeout = 0
	}
}

// verify compiles the job's file, and compares what comes out with what went in.
func (e *Entry) verify() {
	want := e.job
	files := fstest.MapFS{"project.hcl": {Data: projectFile("check", nil, agentsOf([]*Entry{e}), false)}, "job.hcl": {Data: routineFile(e, "", nil)}}
	project, findings := compiler.Compile(files, compiler.Options{})
	if len(findings) > 0 {
		e.skip("a routine file cannot say it: %s", findings[0].Message)
		return
	}
	got := project.Manifest.Jobs[0]
	if want.Name == want.Address {
		want.Name = ""
	}
	switch {
	case got.Equal(&want):
	case !bytes.Equal(composed(&got), composed(&want)):
		e.skip("a routine file would change its text")
	case withoutProse(got).Equal(withoutProse(want)):
		e.note("HCL stores its accents composed (Unicode NFC); the text reads the same.")
	default:
		e.holdBack("HCL stores accents composed (Unicode NFC), and its command, filter or session had them apart. Check that it still matches what it should.")
	}
}

func composed(job *schema.Job) []byte {
	encoded, _ := schema.Marshal(job) // plain data always encodes
	return norm.NFC.Bytes(encoded)
}

// withoutProse returns a job without the texts that only people and agents read.
func withoutProse(job schema.Job) *schema.Job {
	job.Name, job.Description, job.Steps = "", "", slices.Clone(job.Steps)
	if step := &job.Steps[0]; step.Prompt != nil {
		prompt := *step.Prompt
		prompt.Message, step.Prompt = nil, &prompt
	}
	return &job
}

// pairSweeps makes a sweep of each cron that gives an agent the very prompt of
// some triggers, which is how the daemon's users recover lost events.
func pairSweeps(entries []*Entry) {
	type task struct{ agent, message string }
	triggers := map[task][]string{}
	taskOf := func(e *Entry) task {
		if prompt := e.job.Steps[0].Prompt; prompt != nil {
			return task{cmp.Or(prompt.Agent, daemonjob.DefaultAgent), templateText(prompt.Message)}
		}
		return task{}
	}
	for _, e := range entries {
		if t := taskOf(e); e.job.Kind == schema.Trigger && t.message != "" {
			triggers[t] = append(triggers[t], e.job.Address)
		}
	}
	for _, e := range entries {
		if covered := triggers[taskOf(e)]; e.job.Kind == schema.Cron && e.job.At.IsZero() && covered != nil {
			e.job.Kind, e.job.Covers = schema.Sweep, slices.Sorted(slices.Values(covered))
		}
	}
}

func agentsOf(entries []*Entry) (agents []string) {
	for _, e := range entries {
		if prompt := e.job.Steps[0].Prompt; prompt != nil && prompt.Agent != "" {
			agents = append(agents, prompt.Agent)
		}
	}
	slices.Sort(agents)
	return slices.Compact(agents)
}
