package web

import (
	"strconv"
	"strings"

	"ravi/runtime/api"
	"ravi/runtime/store"
	"ravi/schema/expr"
	"ravi/schema/fault"
)

const (
	ticksShown = 3
	runsShown  = 15
)

type jobContent struct {
	api.Job
	Line jobLine
	Runs api.List[api.Run]
	// About and Question are what why was asked, and Refusal why it has no answer.
	About, Question string
	Why             api.Explanation
	Refusal         error
}

func jobPage(v *visit) (err error) {
	c := jobContent{About: v.r.FormValue("about"), Question: strings.TrimSpace(v.r.FormValue("why"))}
	if c.Job, err = call(v, api.ShowJob, api.ShowJobRequest{JobName: api.JobName{Job: v.r.PathValue("job")}, Next: ticksShown}); err != nil {
		return err
	}
	lines, err := v.jobLines([]api.JobSummary{c.JobSummary})
	if err != nil {
		return err
	}
	c.Line = lines[0]
	if c.Runs, err = call(v, api.Runs, api.RunsRequest{Job: c.ID, Page: api.Page{Limit: runsShown}}); err != nil {
		return err
	}
	var request api.WhyRequest
	if request, c.Refusal = whyRequest(c.ID, c.About, c.Question); c.Refusal == nil {
		c.Why, c.Refusal = call(v, api.Why, request)
	}
	return v.show("job", c.Name, c)
}

func whyRequest(job, about, question string) (api.WhyRequest, error) {
	request, isRead := api.WhyRequest{Job: job}, true
	switch {
	case question == "":
	case about == "row":
		request.Row = question
	case about == "data":
		request.Data = []byte(question)
	case about == "time":
		request.At, isRead = expr.ParseTime(question)
	default:
		number, err := strconv.ParseInt(question, 10, 64)
		request.Event, isRead = store.EventID(number), err == nil
	}
	if !isRead {
		return request, fault.New(fault.InvalidInput, "%q is neither an event's number nor a time such as 2027-03-01T09:00:00-03:00", question)
	}
	return request, nil
}

func actOnJob(v *visit) error {
	name := api.JobName{Job: v.r.PathValue("job")}
	job, err := call(v, api.ShowJob, api.ShowJobRequest{JobName: name})
	if err != nil {
		return err
	}
	ask, act := confirmation{Back: path("jobs", job.ID)}, v.r.PathValue("act")
	switch act {
	case "pause":
		ask.Button, ask.Explanation = "Pause", "It starts nothing until it is resumed. Its queued runs are kept; events and ticks in the pause are counted, and never run."
	case "resume":
		ask.Button, ask.Explanation = "Resume", "Its queued runs start, and it takes events and ticks from now on."
	case "run":
		ask.Button, ask.Explanation = "Run now", "Its steps run for real, outside its schedule."
	default:
		return notFound(v)
	}
	switch {
	case !v.isPost():
		return v.show("confirm", ask.Button+": "+job.Name, ask)
	case act == "run":
		_, err = call(v, api.RunNow, name)
	default:
		_, err = call(v, api.Pause, api.PauseRequest{JobName: name, Paused: act == "pause"})
	}
	if err != nil {
		return err
	}
	return v.goTo(ask.Back)
}
