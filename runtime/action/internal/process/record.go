package process

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"
	"time"

	"ravi/internal/wait"
)

// record is the file that tells the next runner which session held this one's
// steps. Its lock keeps a second runner out. It is never synced, as no process
// outlives the page cache.
type record struct {
	file  *os.File
	epoch string
}

// recordFormat has a fixed width, so that a write needs no room on the disk.
const recordFormat = "%10d %20d %s\n"

func openRecord(ctx context.Context, path string) (*record, error) {
	epoch, err := epoch()
	if err != nil {
		return nil, fmt.Errorf("identifying this boot: %w", err)
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := lock(ctx, file); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &record{file: file, epoch: epoch}, nil
}

// lock waits a moment, since a runner that was just killed may still be exiting.
func lock(ctx context.Context, file *os.File) error {
	ctx, cancel := context.WithTimeoutCause(ctx, 2*time.Second, fmt.Errorf("another runner holds %s", file.Name()))
	defer cancel()
	for {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return err
		}
		if !wait.For(ctx, 10*time.Millisecond) {
			return context.Cause(ctx)
		}
	}
}

// vouch notes that the session's id is ours at this moment; 0 is no session.
func (r *record) vouch(session int) error {
	at, err := now()
	if err == nil {
		_, err = r.file.WriteAt(fmt.Appendf(nil, recordFormat, session, at, r.epoch), 0)
	}
	return err
}

// leftover returns the recorded session if processes of ours remain in it. Its
// id may have gone to a stranger since, so it takes proof: a process in it that
// started while the id was ours, or that has mark in its environment.
func (r *record) leftover(ctx context.Context, mark string) (session int, err error) {
	content, err := os.ReadFile(r.file.Name())
	if err != nil || len(bytes.Trim(content, "\x00")) == 0 {
		return 0, err
	}
	var vouched int64
	var epoch string
	if _, err := fmt.Sscan(string(content), &session, &vouched, &epoch); err != nil {
		return 0, fmt.Errorf("%s is damaged; remove it once no step of an earlier runner is left: %w", r.file.Name(), err)
	}
	if session == 0 || epoch != r.epoch {
		return 0, nil
	}
	// A process shows no environment in the middle of an exec, so no proof takes several looks.
	const looks, interval = 10, 30 * time.Millisecond
	ours := func(m member) bool { return m.started <= vouched || bytes.Contains(environmentOf(m.pid), []byte(mark)) }
	for range looks {
		members, err := membersOf(session)
		if err != nil || len(members) == 0 {
			return 0, err
		}
		if slices.ContainsFunc(members, ours) {
			return session, nil
		}
		if !wait.For(ctx, interval) {
			return 0, context.Cause(ctx)
		}
	}
	return 0, nil
}
