package process

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// link is the runner's side of one supervisor process.
type link struct {
	wire    *wire
	command *exec.Cmd
	record  *record
	// gone is closed once the supervisor and all of its session have ended.
	gone chan struct{}

	mu      sync.Mutex
	broken  bool
	lastID  uint64
	waiting map[uint64]chan<- report
}

// launch starts a supervisor, and records it before it can be given a step.
func launch(c *Config, record *record) (*link, error) {
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	command := exec.Command(c.Supervisor[0], c.Supervisor[1:]...)
	command.Env, command.Stderr = append([]string{}, c.Env...), os.Stderr
	command.ExtraFiles = []*os.File{theirs}
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := errors.Join(command.Start(), theirs.Close()); err != nil {
		return nil, errors.Join(err, ours.Close())
	}
	l := &link{command: command, record: record, gone: make(chan struct{}), waiting: map[uint64]chan<- report{}}
	if err := l.greet(ours); err != nil {
		return nil, errors.Join(err, command.Process.Kill(), command.Wait())
	}
	return l, nil
}

func socketPair() (ours, theirs *os.File, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	syscall.CloseOnExec(ends[0])
	syscall.CloseOnExec(ends[1])
	return os.NewFile(uintptr(ends[0]), "supervisor"), os.NewFile(uintptr(ends[1]), "runner"), nil
}

func (l *link) greet(socket *os.File) (err error) {
	if l.wire, err = newWire(socket); err != nil {
		return err
	}
	giveUp := time.AfterFunc(time.Minute, func() { l.wire.conn.Close() })
	defer giveUp.Stop()
	if err = l.wire.decoder.Decode(&report{}); err != nil {
		err = fmt.Errorf("it did not answer: %w", err)
	} else {
		err = l.vouch()
	}
	if err != nil {
		l.wire.conn.Close()
	}
	return err
}

// listen hands out reports until the supervisor has gone, and then ends what it
// left. The supervisor is reaped last: until then nobody else can get its id.
func (l *link) listen() error {
	for {
		var r report
		if l.wire.decoder.Decode(&r) != nil {
			break
		}
		l.mu.Lock()
		if waiter := l.waiting[r.ID]; waiter != nil {
			waiter <- r
			delete(l.waiting, r.ID)
		}
		l.mu.Unlock()
	}
	l.wire.conn.Close()
	l.mu.Lock()
	l.broken = true
	l.mu.Unlock()
	err := end(context.Background(), l.command.Process.Pid, everyGroup)
	if err == nil {
		err = l.record.vouch(0)
	}
	return errors.Join(err, l.command.Wait())
}

// start returns where the program's report will come. After an error, the
// program has not started.
func (l *link) start(program *Program, streams []int) (uint64, <-chan report, error) {
	reports := make(chan report, 1)
	l.mu.Lock()
	l.lastID++
	id := l.lastID
	l.waiting[id] = reports
	l.mu.Unlock()
	return id, reports, l.wire.send(order{ID: id, Program: program, Streams: len(streams)}, streams...)
}

// tell sends an order that needs no answer. One that cannot be sent is made
// good by hanging up, which ends every step.
func (l *link) tell(o order) {
	if l.wire.send(o) != nil {
		l.hangUp()
	}
}

func (l *link) hangUp() {
	_ = l.wire.conn.CloseWrite() // fails only when the line is down already
}

func (l *link) vouch() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.broken {
		return nil
	}
	return l.record.vouch(l.command.Process.Pid)
}
