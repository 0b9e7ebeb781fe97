package api

import (
	"context"
	"slices"
	"time"

	"ravi/internal/wait"
	"ravi/runtime/store"
)

// runners returns those that are up: in a shared store by their leases, and
// else the one that is answering.
func (s *Service) runners(tx *store.Tx) []RunnerInfo {
	if s.Store.Shared() {
		return each(tx.LiveRunners(), func(r store.Runner) RunnerInfo {
			return RunnerInfo{Name: r.Name, Host: r.Host, PID: r.PID, UpSince: r.UpSince, NATS: r.NATS, Leads: r.Name == tx.Control.Leader}
		})
	}
	if s.Runner == nil {
		return []RunnerInfo{}
	}
	return []RunnerInfo{s.Runner.Info()}
}

func (s *Service) isRunnerUp(tx *store.Tx) bool { return len(s.runners(tx)) > 0 }

// AwaitIntake returns once the current triggers are listening, or no runner is
// there to make them. It does not wait long for another process, which may be frozen.
func (s *Service) AwaitIntake(ctx context.Context) {
	const patience, pause = 5 * time.Second, 20 * time.Millisecond
	if !s.Store.Shared() {
		if s.Runner != nil {
			s.Runner.Follow(ctx)
		}
		return
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		var isBehind bool
		err := s.Store.Read(ctx, func(tx *store.Tx) error {
			isBehind = tx.Control.Followed != tx.Control.Generation && slices.ContainsFunc(s.runners(tx), func(r RunnerInfo) bool { return r.Leads })
			return nil
		})
		if err != nil || !isBehind || !wait.For(ctx, pause) {
			return
		}
	}
}
