package web

import (
	"strings"

	"ravi/runtime/api"
	"ravi/runtime/store"
	"ravi/schema/fault"
)

type runsContent struct {
	listContent[api.Run]
	Filter api.RunsRequest
	States []store.RunState
}

func runsPage(v *visit) error {
	filter := api.RunsRequest{Job: strings.TrimSpace(v.r.FormValue("job")), State: store.RunState(v.r.FormValue("state")), Page: v.page()}
	list, err := call(v, api.Runs, filter)
	if err != nil {
		return err
	}
	return v.show("runs", "Runs", runsContent{listContent[api.Run]{list.Items, v.pager(list.Total)}, filter, store.RunStates})
}

type runContent struct {
	api.RunDetail
	Logs                            []api.Log
	MayRetry, MayResolve, MayCancel bool
}

func runPage(v *visit) (err error) {
	var c runContent
	if c.RunDetail, err = call(v, api.ShowRun, api.RunName{ID: v.r.PathValue("run")}); err != nil {
		return err
	}
	logs, err := call(v, api.Logs, api.LogsRequest{ID: c.ID})
	if err != nil {
		return err
	}
	// An act is offered only where the runner would take it.
	allows := func(_ api.RunDetail, refusal error) bool { return refusal == nil }
	check := api.RunChange{ID: c.ID, DryRun: true}
	c.Logs, c.MayResolve = logs.Logs, allows(call(v, api.Resolve, api.Resolution{RunChange: check}))
	c.MayRetry, c.MayCancel = allows(call(v, api.Retry, check)), allows(call(v, api.Cancel, check))
	return v.show("run", c.ID, c)
}

func actOnRun(v *visit) (err error) {
	change := api.RunChange{ID: v.r.PathValue("run"), DryRun: !v.isPost()}
	var ask confirmation
	var run api.RunDetail
	switch v.r.PathValue("act") {
	case "retry":
		ask.Button, ask.Explanation = "Retry", "It goes on from the step that did not finish. Steps that were done are not repeated."
		run, err = call(v, api.Retry, change)
	case "cancel":
		ask.Button, ask.Explanation = "Give up", "Its remaining steps are not run, and its row is freed. A step that is going is cut short, and may have had its effect."
		run, err = call(v, api.Cancel, change)
	case "resolve":
		ask = confirmation{Button: "Resolve", AsksOutcome: true, Explanation: "Look at where the step has its effect before you answer: a wrong answer repeats the effect, or loses it."}
		outcome := v.r.PostFormValue("outcome")
		if v.isPost() && outcome != "done" && outcome != "absent" {
			return fault.New(fault.InvalidInput, "say whether the step was done")
		}
		run, err = call(v, api.Resolve, api.Resolution{RunChange: change, Done: outcome == "done", Output: typed(v.r.PostFormValue("output"))})
	default:
		return notFound(v)
	}
	switch ask.Back = path("runs", run.ID); {
	case err != nil:
		return err
	case v.isPost():
		return v.goTo(ask.Back)
	}
	return v.show("confirm", ask.Button+": "+run.ID+" of "+run.Job, ask)
}

// typed undoes what a browser does to the line ends of a form.
func typed(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }
