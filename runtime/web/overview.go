package web

import (
	"slices"
	"strings"

	"ravi/runtime/api"
	"ravi/runtime/store"
)

// jobLine is a job in a table, with its recent runs, oldest first.
type jobLine struct {
	api.JobSummary
	Timeline []api.Run
}

func (v *visit) jobLines(jobs []api.JobSummary) ([]jobLine, error) {
	lines, ids := make([]jobLine, len(jobs)), make([]string, len(jobs))
	for i, job := range jobs {
		lines[i].JobSummary, ids[i] = job, job.ID
	}
	timelines, err := call(v, api.Timelines, api.TimelinesRequest{Jobs: ids})
	for i, runs := range timelines.Runs {
		lines[i].Timeline = runs
	}
	return lines, err
}

type overviewContent struct {
	api.Report
	// MoreProblems counts those that are left out.
	MoreProblems int
	Search       string
	Lines        []jobLine
	Pager        pager
}

func overview(v *visit) (err error) {
	c := overviewContent{Search: v.r.FormValue("q")}
	if c.Report, err = call(v, api.Status, api.None{}); err != nil {
		return err
	}
	c.Problems, c.MoreProblems = c.Problems[:min(len(c.Problems), pageSize)], max(len(c.Problems)-pageSize, 0)
	search := strings.ToLower(c.Search)
	jobs := slices.DeleteFunc(c.Jobs, func(job api.JobSummary) bool {
		return search != "" && !strings.Contains(strings.ToLower(job.Project+"/"+job.Address+" "+job.Name+" "+job.Owner), search)
	})
	c.Pager = v.pager(len(jobs))
	if c.Lines, err = v.jobLines(jobs[min(v.page().Offset, len(jobs)):c.Pager.To]); err != nil {
		return err
	}
	return v.show("overview", "Overview", c)
}

type routineContent struct {
	api.Routine
	Picture picture
	Lines   []jobLine
}

func routinePage(v *visit) (err error) {
	var c routineContent
	if c.Routine, err = call(v, api.ShowRoutine, api.RoutineName{Project: v.r.PathValue("project"), Routine: v.r.PathValue("routine")}); err != nil {
		return err
	}
	if c.Lines, err = v.jobLines(c.Jobs); err != nil {
		return err
	}
	c.Picture = draw(c.Routine, v.site.flowOf(c.Manifest))
	return v.show("routine", c.Address, c)
}

type listContent[T any] struct {
	Items []T
	Pager pager
}

func revisionsPage(v *visit) error {
	list, err := call(v, api.Revisions, api.RevisionsRequest{Page: v.page()})
	if err != nil {
		return err
	}
	return v.show("revisions", "Revisions", listContent[*store.Revision]{list.Items, v.pager(list.Total)})
}
