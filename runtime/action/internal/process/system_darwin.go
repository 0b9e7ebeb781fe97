package process

import (
	"fmt"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// membersOf lists the live processes of a session, other than this one.
func membersOf(session int) ([]member, error) {
	const zombie = 5
	all, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	if err != nil {
		return nil, fmt.Errorf("listing processes: %w", err)
	}
	var members []member
	for i := range all {
		p := &all[i]
		if pid := int(p.Proc.P_pid); pid > 0 && p.Proc.P_stat != zombie && inSession(pid, session) {
			members = append(members, member{pid: pid, parent: int(p.Eproc.Ppid), group: int(p.Eproc.Pgid), started: p.Proc.P_starttime.Nano()})
		}
	}
	return members, nil
}

// environmentOf returns what a process was started with, or nothing.
func environmentOf(pid int) []byte {
	environment, _ := unix.SysctlRaw("kern.procargs2", pid)
	return environment
}

// now reads the clock of start times.
func now() (int64, error) { return time.Now().UnixNano(), nil }

// epoch names the span within which process ids and start times can be compared.
func epoch() (string, error) { return unix.Sysctl("kern.bootsessionuuid") }

func pipe(ends []int) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := syscall.Pipe(ends); err != nil {
		return err
	}
	syscall.CloseOnExec(ends[0])
	syscall.CloseOnExec(ends[1])
	return nil
}
