package process

import (
	"os"
	"os/signal"
	"syscall"
)

// Init runs a command as a child, passes signals on to it and reaps orphans
// until it ends. It returns the child's exit code as a shell would.
func Init(path string, args, env []string) (int, error) {
	const signalled = 128
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2)
	defer close(signals)
	defer signal.Stop(signals)
	// In a session of its own, the child does not get a terminal's Ctrl-C twice.
	child, err := os.StartProcess(path, args, &os.ProcAttr{
		Env: env, Files: []*os.File{os.Stdin, os.Stdout, os.Stderr}, Sys: &syscall.SysProcAttr{Setsid: true},
	})
	if err != nil {
		return 0, err
	}
	go func() {
		for s := range signals {
			_ = child.Signal(s) // fails only once the child has ended
		}
	}()
	for {
		pid, status, err := reap(-1)
		switch {
		case err != nil:
			return 0, err
		case pid == child.Pid && status.Signaled():
			return signalled + int(status.Signal()), nil
		case pid == child.Pid:
			return status.ExitStatus(), nil
		}
	}
}
