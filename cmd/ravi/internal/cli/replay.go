package cli

import (
	"cmp"

	"ravi/runtime/api"
	"ravi/schema"
)

// replayPeriod reads --replay, which is zero where it was not given.
func replayPeriod(text string) (schema.Duration, error) {
	if text == "" {
		return 0, nil
	}
	period, err := schema.ParseDuration(text)
	if err != nil || period <= 0 {
		return 0, usage("--replay takes a period such as 7d or 12h, not %q", text)
	}
	return period, nil
}

// replay adds to a plan what it would have done to the stored events.
func (a *app) replay(p *proposal, period schema.Duration) error {
	if period == 0 || p.Plan == nil {
		return nil
	}
	request := api.ReplayRequest{After: p.bundle.Manifest, Period: period}
	if p.Against != "" {
		request.Before = cmp.Or(p.running.Before.Manifest, &schema.Manifest{Format: schema.Format, Project: request.After.Project})
	}
	replayed, err := callShowing(a, "Replaying the stored events", api.Replay, request)
	if err == nil {
		p.Plan.AddReplay(replayed)
	}
	return err
}
