package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/pprof"
)

// executeProfiled is execute, and leaves a CPU and a heap profile in the
// directory that RAVI_PROFILE names, if it names one.
func (a *app) executeProfiled(ctx context.Context) error {
	dir := a.env("RAVI_PROFILE")
	if dir == "" {
		return a.execute(ctx)
	}
	var cpu, heap bytes.Buffer
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return fmt.Errorf("RAVI_PROFILE: %w", err)
	}
	if err := pprof.StartCPUProfile(&cpu); err != nil {
		return fmt.Errorf("RAVI_PROFILE: %w", err)
	}
	err := a.execute(ctx)
	pprof.StopCPUProfile()
	stem := filepath.Join(dir, fmt.Sprintf("%s-%d", a.command.Name(), os.Getpid()))
	return errors.Join(err, pprof.WriteHeapProfile(&heap),
		os.WriteFile(stem+".cpu.prof", cpu.Bytes(), 0o600), os.WriteFile(stem+".heap.prof", heap.Bytes(), 0o600))
}
