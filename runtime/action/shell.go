package action

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"ravi/runtime/action/internal/process"
)

const shellPath = "/bin/sh"

// runProcess runs a shell step, a local agent or a verify command.
func (t *try) runProcess(ctx context.Context) Result {
	dir, err := t.home.workDir(t.Job)
	if err != nil {
		return unprepared(err)
	}
	files, err := t.shipments.acquire(ctx, t.Shipped.Files)
	if err != nil {
		return unprepared(err)
	}
	defer t.shipments.release(files)
	if t.Step.Shell != nil {
		dir = within(dir, t.Step.Shell.Dir)
	}
	env, err := t.environment(dir, filepath.Join(files.dir, t.Shipped.Dir))
	if err != nil {
		return refused(err)
	}
	inputs, err := t.writeInputs(env)
	defer t.removeInputs(inputs)
	if err != nil {
		return unprepared(err)
	}
	command, err := t.command(dir, env, files)
	if err != nil {
		return refused(err)
	}
	return t.execute(ctx, command)
}

// unprepared is a failure to write what a process needs, before it started.
func unprepared(err error) Result {
	result := hindered(err)
	result.needsRoom = errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
	return result
}

func (t *try) command(dir string, env environment, files *layout) (*process.Command, error) {
	c := &process.Command{Program: process.Program{Dir: dir}}
	var err error
	switch shell := t.Step.Shell; {
	case t.Verify:
		c.Args = []string{shellPath, "-c", t.Step.Verify}
	case shell == nil:
		c.Args, c.Stdin = t.Agent.Argv, t.message()
	case shell.Script != "":
		if c.Args, err = files.command(shell.Script); err != nil {
			return nil, err
		}
		c.Args, c.Stdin = append(c.Args, t.args.args...), t.args.stdin.String()
	case len(shell.Argv) > 0:
		c.Args, c.Stdin = t.args.argv, t.args.stdin.String()
	default:
		c.Args, c.Stdin = []string{shellPath, "-c", shell.Command}, t.args.stdin.String()
	}
	if i := slices.IndexFunc(c.Args, func(arg string) bool { return strings.ContainsRune(arg, 0) }); i >= 0 {
		return nil, fmt.Errorf("argument %d holds a NUL, which no argument can; pass it on stdin", i)
	}
	if c.Env, err = env.list(); err != nil {
		return nil, err
	}
	c.Path, err = lookPath(c.Args[0], env["PATH"], dir)
	return c, err
}

// lookPath finds a program in the step's PATH, which is not the runner's.
func lookPath(program, path, dir string) (string, error) {
	if strings.Contains(program, "/") {
		return within(dir, program), nil
	}
	for _, folder := range filepath.SplitList(path) {
		if found, err := exec.LookPath(filepath.Join(within(dir, folder), program)); err == nil {
			return found, nil
		}
	}
	return "", fmt.Errorf("cannot start %s: no such program in PATH (%s)", program, path)
}

func (t *try) execute(ctx context.Context, c *process.Command) Result {
	stdout := &capture{masker: t.masker, keep: !t.Unread || t.Verify || t.Step.Prompt != nil}
	stderr := &capture{masker: t.masker}
	c.Stdout, c.Stderr = stdout, stderr
	if t.Progress != nil {
		var reported Logs
		c.Tick = func() {
			logs := Logs{Stdout: stdout.log(true), Stderr: stderr.log(true)}
			if !bytes.Equal(logs.Stdout, reported.Stdout) || !bytes.Equal(logs.Stderr, reported.Stderr) {
				reported = logs
				t.Progress(Progress{Logs: logs})
			}
		}
	}
	exit, err := t.processes.Run(ctx, c)
	if err != nil {
		return notStarted(&c.Program, interruption(ctx, err))
	}
	logs := Logs{Stdout: stdout.log(false), Stderr: stderr.log(false)}
	result := judgeExit(ctx, exit, logs.Stderr)
	result.Logs, result.Output = logs, stdout.output(max(0, exit.Status.ExitStatus()))
	if exit.Status.Signaled() {
		result.Signal = signalName(exit.Status.Signal())
	}
	return result
}

func judgeExit(ctx context.Context, exit process.Exit, stderr []byte) Result {
	switch status := exit.Status; {
	case exit.Cut == process.Stopped:
		return inDoubt(interruption(ctx, errors.New("stopped, since the runner is stopping")))
	case exit.Cut == process.Lapsed:
		return inDoubt(errors.New("stopped, since the runner did not renew its lease"))
	case exit.Cut == process.Lost:
		return inDoubt(errors.New("stopped, since the process that supervised it died"))
	case status.Signaled():
		return inDoubt(fmt.Errorf("ended by %s", signalName(status.Signal())))
	case status.ExitStatus() != 0:
		trimmed := bytes.TrimSpace(stderr)
		lastLine := trimmed[bytes.LastIndexByte(trimmed, '\n')+1:]
		return hindered(fmt.Errorf("exit code %d%s", status.ExitStatus(), excerpt(lastLine)))
	}
	return Result{Outcome: Succeeded}
}

// excerpt returns the start of masked text, to follow an error on its line.
func excerpt(text []byte) string {
	const most = 200
	line := strings.Join(strings.Fields(strings.ToValidUTF8(string(text[:min(len(text), most)]), "")), " ")
	switch {
	case line == "":
		return ""
	case len(text) > most:
		line += "..."
	}
	return ": " + line
}

func signalName(signal syscall.Signal) string {
	return cmp.Or(unix.SignalName(signal), signal.String())
}

// notStarted names the cause, which the system's own error often hides.
func notStarted(p *process.Program, err error) Result {
	fault := fmt.Errorf("cannot start %s: %w", p.Args[0], err)
	if info, err := os.Stat(p.Dir); err != nil || !info.IsDir() {
		return refused(fmt.Errorf("dir: %s is not a directory", p.Dir))
	}
	switch errno, _ := errors.AsType[syscall.Errno](err); errno {
	case syscall.E2BIG:
		return refused(fmt.Errorf("%w: %s; pass it on stdin", fault, longestPart(p)))
	case syscall.ENOENT:
		if _, err := os.Stat(p.Path); err == nil {
			return refused(fmt.Errorf("cannot start %s: the interpreter that it names is not installed", p.Args[0]))
		}
		return refused(fault)
	case syscall.EACCES, syscall.EPERM, syscall.ENOEXEC, syscall.ENOTDIR, syscall.ELOOP, syscall.ENAMETOOLONG:
		return refused(fault)
	}
	return hindered(fault)
}

func longestPart(p *process.Program) string {
	byLength := func(a, b string) int { return cmp.Compare(len(a), len(b)) }
	arg := slices.MaxFunc(p.Args, byLength)
	name, value, _ := strings.Cut(slices.MaxFunc(p.Env, byLength), "=")
	if len(arg) > len(value) {
		return fmt.Sprintf("argument %d has %d bytes", slices.Index(p.Args, arg), len(arg))
	}
	return fmt.Sprintf("the variable %s has %d bytes", name, len(value))
}
