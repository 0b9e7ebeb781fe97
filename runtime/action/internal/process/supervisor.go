package process

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

// socketDescriptor is where the supervisor finds its line to the runner.
const socketDescriptor = 3

// supervisor is the parent of every step, so it knows of each from the start.
type supervisor struct {
	wire    *wire
	session int
	null    *os.File
	steps   sync.WaitGroup

	mu       sync.Mutex
	stops    map[uint64]context.CancelCauseFunc
	lease    *time.Timer
	leaseEnd time.Time
}

var errLapsed = errors.New("the lease ran out")

// Supervise is the supervisor process. It returns once its runner has gone and
// every step has ended.
func Supervise() error {
	// A signal that is meant for the runner must not leave its steps unwatched.
	// These are caught, since steps would inherit their being ignored.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	line, err := newWire(os.NewFile(socketDescriptor, "runner"))
	if err != nil {
		return fmt.Errorf("the supervisor is started by the runner, not by hand: %w", err)
	}
	null, err := os.Open(os.DevNull)
	if err != nil {
		return err
	}
	defer null.Close()
	s := &supervisor{wire: line, session: os.Getpid(), null: null, stops: map[uint64]context.CancelCauseFunc{}}
	ctx, stopAll := context.WithCancel(context.Background())
	err = s.serve(ctx)
	stopAll()
	s.steps.Wait()
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET) {
		err = nil
	}
	// Some processes may have left their step's group.
	return errors.Join(err, end(context.Background(), s.session, everyGroup))
}

func (s *supervisor) serve(ctx context.Context) error {
	if err := s.wire.send(report{}); err != nil {
		return err
	}
	for {
		var o order
		if err := s.wire.decoder.Decode(&o); err != nil {
			return err
		}
		switch {
		case o.Program != nil:
			streams, err := s.wire.take(o.Streams)
			if err != nil {
				return err
			}
			s.start(ctx, o, streams)
		case o.Lease != nil:
			s.renew(o.Lease.left())
		default:
			s.stop(o.ID)
		}
	}
}

func (s *supervisor) start(ctx context.Context, o order, streams []int) {
	ctx, stop := context.WithCancelCause(ctx)
	s.mu.Lock()
	s.stops[o.ID] = stop
	if s.lapsed() {
		stop(errLapsed)
	}
	s.mu.Unlock()
	s.steps.Go(func() {
		result := s.run(ctx, o.Program, streams)
		result.ID = o.ID
		s.stop(o.ID)
		// This fails only when the runner has gone, which serve finds out too.
		_ = s.wire.send(result)
	})
}

func (s *supervisor) stop(id uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if stop := s.stops[id]; stop != nil {
		stop(nil)
		delete(s.stops, id)
	}
}

func (s *supervisor) renew(d time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.leaseEnd = time.Now().Add(d)
	if s.lease == nil {
		s.lease = time.AfterFunc(d, s.expire)
	} else {
		s.lease.Reset(d)
	}
}

func (s *supervisor) lapsed() bool { return s.lease != nil && !time.Now().Before(s.leaseEnd) }

func (s *supervisor) expire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lapsed() {
		for _, stop := range s.stops {
			stop(errLapsed)
		}
	}
}

// run starts a program and returns once its group is empty.
func (s *supervisor) run(ctx context.Context, program *Program, streams []int) report {
	leader, err := s.spawn(ctx, program, streams)
	if err != nil {
		errno, ok := errors.AsType[syscall.Errno](err)
		if !ok {
			return report{Errno: syscall.ECANCELED, Cut: cutOf(ctx)}
		}
		return report{Errno: errno}
	}
	ended := make(chan struct{})
	endGroup := func() {
		defer close(ended)
		if end(context.Background(), s.session, familyOf(leader)) != nil {
			// Without the list of processes, only the group itself can be reached.
			_ = syscall.Kill(-leader, syscall.SIGKILL)
		}
	}
	spare := context.AfterFunc(ctx, endGroup)
	var result report
	if _, result.Status, err = reap(leader); err != nil {
		result.Cut = Lost
	}
	switch {
	case !spare():
		<-ended
		result.Cut = cutOf(ctx)
	case !errors.Is(syscall.Kill(-leader, 0), syscall.ESRCH):
		endGroup()
	}
	return result
}

func (s *supervisor) spawn(ctx context.Context, program *Program, streams []int) (pid int, err error) {
	defer closeAll(streams...)
	if ctx.Err() != nil {
		return 0, ctx.Err()
	}
	files := []uintptr{s.null.Fd(), uintptr(streams[0]), uintptr(streams[1])}
	if len(streams) == maxStreams {
		files[0] = uintptr(streams[2])
	}
	return syscall.ForkExec(program.Path, program.Args, &syscall.ProcAttr{
		Dir: program.Dir, Env: program.Env, Files: files, Sys: &syscall.SysProcAttr{Setpgid: true},
	})
}

func cutOf(ctx context.Context) Cut {
	if errors.Is(context.Cause(ctx), errLapsed) {
		return Lapsed
	}
	return Stopped
}

// reap waits for a child to end; -1 is any child.
func reap(pid int) (int, syscall.WaitStatus, error) {
	for {
		var status syscall.WaitStatus
		ended, err := syscall.Wait4(pid, &status, 0, nil)
		if !errors.Is(err, syscall.EINTR) {
			return ended, status, err
		}
	}
}

func closeAll(descriptors ...int) {
	for _, fd := range descriptors {
		_ = syscall.Close(fd) // nothing is buffered in a pipe's descriptor
	}
}
