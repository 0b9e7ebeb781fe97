package runner

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"ravi/internal/wait"
	"ravi/runtime/api"
	"ravi/runtime/engine"
	"ravi/schema/fault"
)

const (
	beatInterval = time.Minute
	beatTimeout  = 10 * time.Second
	// longestUndelivered is how long an alert may be stuck before the monitor is left to raise it.
	longestUndelivered = 15 * time.Minute
)

// A monitor's URL is its secret, so no message here repeats it.
func checkHeartbeat(address string) error {
	if u, err := url.Parse(address); address != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		return fault.New(fault.Usage, "--heartbeat must be an http or https URL")
	}
	return nil
}

// beat pings an outside monitor while the runner can work and can raise alerts.
func (r *Runner) beat(ctx context.Context) {
	for {
		err := r.checkWell(ctx)
		if err == nil {
			err = ping(ctx, r.config.Heartbeat)
		}
		if err != nil && ctx.Err() == nil {
			r.config.Logger.Warn("no heartbeat was sent", "error", err)
		}
		if !wait.For(ctx, beatInterval) {
			return
		}
	}
}

func (r *Runner) checkWell(ctx context.Context) error {
	// A loop that hangs takes no turn, and so stops the heartbeat.
	if err := r.Do(ctx, func(*engine.Turn) error { return nil }); err != nil {
		return err
	}
	report, err := api.Status.Call(ctx, api.Within(r.service, api.Owner("")), api.None{})
	if err != nil {
		return err
	}
	for _, p := range report.Problems {
		if p.Kind == api.StoreFailing || p.Kind == api.IntakeDown || p.Kind == api.AlertStuck && r.config.Now().Sub(p.Since) > longestUndelivered {
			return errors.New(p.Message)
		}
	}
	return nil
}

func ping(ctx context.Context, address string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	response, err := (&http.Client{Timeout: beatTimeout}).Do(request)
	if err != nil {
		return errors.Unwrap(err)
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusBadRequest {
		return fmt.Errorf("the monitor answered %s", response.Status)
	}
	return nil
}
