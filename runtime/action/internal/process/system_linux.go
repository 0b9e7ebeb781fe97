package process

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// membersOf lists the live processes of a session, other than this one.
func membersOf(session int) ([]member, error) {
	entries, err := os.ReadDir("/proc")
	if err != nil {
		return nil, fmt.Errorf("listing processes: %w", err)
	}
	var members []member
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil && inSession(pid, session) {
			if m, live := inspect(pid); live {
				members = append(members, m)
			}
		}
	}
	return members, nil
}

func inspect(pid int) (m member, live bool) {
	// Places in proc_pid_stat(5), counted from after the command's name.
	const state, parent, group, threads, started = 0, 1, 2, 17, 19
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat") // empty once the process has gone
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= started {
		return m, false
	}
	number := func(place int) int64 {
		n, _ := strconv.ParseInt(fields[place], 10, 64)
		return n
	}
	m = member{pid: pid, parent: int(number(parent)), group: int(number(group)), started: number(started)}
	return m, fields[state] != "Z" || number(threads) > 1
}

// environmentOf returns what a process was started with, or nothing.
func environmentOf(pid int) []byte {
	environment, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ")
	return environment
}

// now reads the clock of start times: hundredths of a second since boot.
func now() (int64, error) {
	var t unix.Timespec
	err := unix.ClockGettime(unix.CLOCK_BOOTTIME, &t)
	return t.Nano() / 1e7, err
}

// epoch names the span within which process ids and start times can be compared.
func epoch() (string, error) {
	boot, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	if err != nil {
		return "", err
	}
	namespace, err := os.Readlink("/proc/self/ns/pid")
	return strings.TrimSpace(string(boot)) + namespace, err
}

func pipe(ends []int) error { return syscall.Pipe2(ends, syscall.O_CLOEXEC) }
