package api

import (
	"slices"
	"strconv"

	"ravi/runtime/engine"
	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/fault"
)

// RoutineName names a routine by its address.
type RoutineName struct {
	Project string `json:"project"`
	Routine string `json:"routine"`
}

// Routine is a routine with its jobs.
type Routine struct {
	schema.Routine
	Project string       `json:"project"`
	Jobs    []JobSummary `json:"jobs"`
	// Manifest is the project's, with no other routine's jobs.
	Manifest *schema.Manifest `json:"manifest"`
}

// ShowRoutine returns one routine.
var ShowRoutine = Op[RoutineName, Routine]{name: "routine", role: RoleRead, do: func(c *call, in RoutineName) (Routine, error) {
	return read(c, func(tx *store.Tx, w *engine.World) (Routine, error) {
		project := w.Project(in.Project)
		if project == nil || project.Manifest.Routine(in.Routine) == nil {
			return Routine{}, fault.New(fault.JobNotFound, "there is no routine %s/%s", in.Project, in.Routine)
		}
		part := *project.Manifest
		part.Routines, part.Jobs = []schema.Routine{*part.Routine(in.Routine)}, nil
		routine := Routine{Routine: part.Routines[0], Project: in.Project, Manifest: &part}
		for _, job := range w.Jobs {
			if job.Project == project && job.Routine == in.Routine {
				part.Jobs, routine.Jobs = append(part.Jobs, *job.Job), append(routine.Jobs, viewJob(tx, job, tx.Job(job.ID)).JobSummary)
			}
		}
		return routine, nil
	})
}}

// TimelinesRequest names jobs by id.
type TimelinesRequest struct {
	Jobs []string `json:"jobs"`
}

// RecentRuns has the latest runs of each job that was asked for, oldest first.
type RecentRuns struct {
	Runs [][]Run `json:"runs"`
}

// Timelines returns the recent runs of many jobs at once.
var Timelines = Op[TimelinesRequest, RecentRuns]{name: "timelines", role: RoleRead, do: func(c *call, in TimelinesRequest) (RecentRuns, error) {
	const length, mostJobs = 24, 1000
	if len(in.Jobs) > mostJobs {
		return RecentRuns{}, fault.New(fault.LimitExceeded, "the timelines of %d jobs were asked for; the limit is %d", len(in.Jobs), mostJobs)
	}
	return read(c, func(tx *store.Tx, w *engine.World) (RecentRuns, error) {
		return RecentRuns{each(in.Jobs, func(hex string) []Run {
			id, _ := strconv.ParseInt(hex, 16, 64) // no job has the id 0
			runs := tx.Runs(store.RunFilter{Job: new(store.JobID(id))}, length, 0)
			slices.Reverse(runs)
			return each(runs, func(r *store.Run) Run { return ViewRun(w, r) })
		})}, nil
	})
}}
