package sim

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"ravi/runtime/action"
	"ravi/schema"
)

// realSteps answers the steps whose mock says real = true.
type realSteps interface {
	run(ctx context.Context, request action.Request, c *call) action.Result
}

// sandbox runs steps in a throw-away directory, which it makes for the first of them.
type sandbox struct {
	options Options
	bundle  schema.Bundle
	dir     string
	runner  *action.Runner
	results recording
}

func (s *sandbox) run(ctx context.Context, request action.Request, c *call) action.Result {
	if err := s.open(ctx); err != nil {
		return action.Result{Outcome: action.Failed, Error: err.Error()}
	}
	// A script that calls ravi must not reach the user's own state.
	request.Env = []string{"RAVI_STATE=" + filepath.Join(s.dir, "state")}
	result := s.runner.Run(ctx, request)
	s.results[c.address] = append(s.results[c.address], result)
	return result
}

func (s *sandbox) open(ctx context.Context) (err error) {
	if s.dir == "" {
		if s.dir, err = os.MkdirTemp("", "ravi-test-"); err != nil {
			return err
		}
	}
	if s.runner == nil {
		s.runner, err = action.Open(ctx, action.Config{
			Dir: s.dir, Executable: s.options.Executable, Environ: s.options.Environ,
			Blob: func(_ context.Context, hash string) ([]byte, error) { return s.bundle.Blobs[hash], nil },
		})
	}
	return err
}

func (s *sandbox) close() (err error) {
	if s.runner != nil {
		err = s.runner.Close()
	}
	if s.dir == "" {
		return err
	}
	// Shipped files lie in folders that are read-only.
	_ = filepath.WalkDir(s.dir, func(path string, entry os.DirEntry, err error) error { // RemoveAll reports what matters
		if err == nil && entry.IsDir() {
			err = os.Chmod(path, 0o700)
		}
		return err
	})
	return errors.Join(err, os.RemoveAll(s.dir))
}

// recording has what real steps gave, by address. Chaos plays it back, so that
// nothing is really done more often than the test asks for.
type recording map[string][]action.Result

func (r recording) run(_ context.Context, _ action.Request, c *call) action.Result {
	results := r[c.address]
	if len(results) == 0 {
		return action.Result{Outcome: action.Succeeded}
	}
	return results[min(c.number, len(results))-1]
}
