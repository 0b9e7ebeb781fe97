package cli

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"ravi/compiler/daemonjob"
	"ravi/compiler/edit"
	"ravi/compiler/report"
	"ravi/runtime/api"
	"ravi/runtime/engine"
	"ravi/schema"
	"ravi/schema/fault"
)

// jobWrite is what the daemon prints for a command that writes.
type jobWrite struct {
	Status       string    `json:"status"`
	Target       jobTarget `json:"target"`
	ChangedCount int       `json:"changedCount"`
	keyedJob
	Property        string           `json:"property,omitempty"`
	Value           *string          `json:"value,omitempty"`
	MessageTemplate *messageTemplate `json:"messageTemplate,omitempty"`
	Warnings        []string         `json:"warnings,omitempty"`
}

type jobTarget struct {
	Type string `json:"type"`
	ID   string `json:"id"`
}

// report prints a write to a job.
func (g jobGroup) report(v jobView, changed bool, result jobWrite) error {
	result.Target, result.keyedJob = jobTarget{g.noun, v.ID}, keyJob(v)
	if changed {
		result.ChangedCount = 1
	}
	g.warn(result.Warnings)
	return g.print(result, func(w io.Writer) {
		fmt.Fprintf(w, "%s %s (%s): %s\n", g.noun, v.ID, printableLine(v.Name), strings.ReplaceAll(result.Status, "_", " "))
	})
}

func (a *app) warn(warnings []string) {
	for _, warning := range warnings {
		if !a.json {
			fmt.Fprintln(a.Stderr, "warning: "+report.PrintableLines(warning))
		}
	}
}

// reportNow is report for a job as it is after the write.
func (g jobGroup) reportNow(name string, changed bool, result jobWrite) error {
	v, err := g.find(name)
	if err != nil {
		return err
	}
	return g.report(v, changed, result)
}

// editProject applies a change to what a project runs, and returns the result, or
// nil where change gave nil. It starts over when another apply came between; each
// round has a winner, so all get their turn.
func (a *app) editProject(project, summary string, change func(*schema.Manifest) (*schema.Manifest, error)) (*schema.Manifest, error) {
	for {
		current, err := call(a, api.Current, api.ProjectName{Project: project})
		if err != nil {
			return nil, err
		}
		next, err := change(current.Manifest)
		if err != nil || next == nil {
			return nil, err
		}
		_, err = call(a, api.Apply, engine.Application{Bundle: schema.Bundle{Manifest: next}, Revision: current.Revision, Summary: summary})
		if err == nil || fault.Of(err).Code != fault.PlanStale {
			return next, err
		}
	}
}

func (a *app) handEdit(v jobView) schema.HandEdit {
	return schema.HandEdit{Address: v.Address, By: a.person(), At: api.WallClock().UTC()}
}

// changeJob edits a job's definition, and says whether that changed it.
func (a *app) changeJob(v jobView, summary string, change func(*schema.Job) error) (changed bool, warnings []string, err error) {
	next, err := a.editProject(v.Project, summary, func(m *schema.Manifest) (*schema.Manifest, error) {
		return edit.Change(m, a.handEdit(v), change)
	})
	if err != nil || next == nil {
		return false, nil, err
	}
	return true, edit.Warnings(next, v.Address), nil
}

const jobHelp = "\n\nJOB is an address (routine.job), an id or a name."

// onJob returns a command whose first argument names a job.
func (g jobGroup) onJob(use, short, exampleTail string, run func(v jobView, rest []string) error) *cobra.Command {
	words := strings.Fields(use)
	return &cobra.Command{
		Use: use, Short: short, Long: short + "." + jobHelp, Args: takes(len(words)-1, len(words)-1),
		Example: fmt.Sprintf("  ravi %s %s 'My %s'%s", g.name, words[0], g.noun, exampleTail),
		RunE: func(_ *cobra.Command, args []string) error {
			v, err := g.find(args[0])
			if err != nil {
				return err
			}
			return run(v, args[1:])
		},
	}
}

func (g jobGroup) setCommand() *cobra.Command {
	command := g.onJob("set JOB KEY VALUE", "Change one key of a "+g.noun, " on-error notify-session:ops", g.set)
	command.Long = command.Short + ". On a job from a file this is drift, which the next apply undoes.\n\nKeys: " +
		strings.Join(daemonjob.Keys(g.kinds[0]), ", ") + ".\nThe value - clears a key." + jobHelp
	return command
}

func (g jobGroup) set(v jobView, args []string) (err error) {
	key, value := args[0], args[1]
	result := jobWrite{Status: "updated", Property: key, Value: &args[1]}
	switch isCleared := daemonjob.Clears(value); {
	case isCleared && (key == "tz" || key == "timezone"):
		value, err = g.machineZone()
	case isCleared:
		result.Value = nil
	case key == "env-file":
		value, err = filepath.Abs(value)
	}
	if err != nil {
		return err
	}
	changed, warnings, err := g.changeJob(v, "set "+key+" of "+v.Address, func(job *schema.Job) error { return daemonjob.Set(job, key, value) })
	if err != nil {
		return err
	}
	result.Warnings = warnings
	return g.reportNow(v.ID, changed, result)
}

func (g jobGroup) disableCommand() *cobra.Command {
	return g.onJob("disable JOB", "Pause a "+g.noun+"; the pause outlasts an apply", "", func(v jobView, _ []string) error {
		outcome, err := call(g.app, api.Pause, api.PauseRequest{JobName: g.jobName(v.ID), Paused: true})
		if err != nil {
			return err
		}
		return g.reportNow(v.ID, outcome.Changed, jobWrite{Status: "disabled"})
	})
}

func (g jobGroup) enableCommand() *cobra.Command {
	return g.onJob("enable JOB", "Resume a paused or disabled "+g.noun, "", func(v jobView, _ []string) (err error) {
		result, edited := jobWrite{Status: "enabled"}, false
		if v.Spec.Disabled {
			edited, result.Warnings, err = g.changeJob(v, "enable "+v.Address, func(job *schema.Job) error {
				job.Disabled = false
				return nil
			})
			if err != nil {
				return err
			}
		}
		outcome, err := call(g.app, api.Pause, api.PauseRequest{JobName: g.jobName(v.ID)})
		if err != nil {
			return err
		}
		return g.reportNow(v.ID, edited || outcome.Changed, result)
	})
}

// jobPlan is what a braked command would do.
type jobPlan struct {
	Action string    `json:"action"`
	Target jobTarget `json:"target"`
	keyedJob
}

// braked is onJob for a command that does nothing without --execute.
func (g jobGroup) braked(verb, short, effect string, run func(jobView) error) *cobra.Command {
	var execute bool
	command := g.onJob(verb+" JOB", short, " --execute", func(v jobView, _ []string) error {
		if !execute {
			return brake(effect, jobPlan{verb, jobTarget{g.noun, v.ID}, keyJob(v)}, v.write)
		}
		return run(v)
	})
	command.Flags().BoolVar(&execute, "execute", false, "do it; without this, only show the job and exit 3")
	return command
}

func (g jobGroup) removeCommand() *cobra.Command {
	command := g.braked("rm", "Remove a "+g.noun, "this would remove the job and cancel its queued runs", func(v jobView) error {
		next, err := g.editProject(v.Project, "remove "+v.Address, func(m *schema.Manifest) (*schema.Manifest, error) {
			return edit.Remove(m, g.handEdit(v))
		})
		if err != nil {
			return err
		}
		return g.report(v, true, jobWrite{Status: "deleted", Warnings: edit.Warnings(next, v.Address)})
	})
	command.Aliases = []string{"delete", "remove"}
	return command
}
