package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
)

// toolsDir keeps the peers that had to be installed, from one run to the next.
const toolsDir = ".tools"

// program returns the path of a program that build made.
func (b *bench) program(name string) string { return filepath.Join(b.dir, "bin", name) }

func (b *bench) build(ctx context.Context) error {
	for module, packages := range map[string]string{"..": "./cmd/ravi", ".": "./cmd/..."} {
		build := command(ctx, module, "go", "build", "-o", b.program("")+"/", packages)
		build.Env = append(build.Env, "CGO_ENABLED=0")
		if _, err := output(build); err != nil {
			return err
		}
	}
	b.versions = []string{runtime.Version()}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range info.Deps {
			if slices.Contains([]string{"github.com/riverqueue/river", "go.temporal.io/sdk"}, module.Path) {
				b.versions = append(b.versions, module.Path+" "+module.Version)
			}
		}
	}
	return b.noteVersion(ctx, b.program("ravi"), "version")
}

func (b *bench) noteVersion(ctx context.Context, program, arg string) error {
	text, err := output(command(ctx, b.dir, program, arg))
	if version, _, _ := strings.Cut(string(text), "\n"); err == nil {
		b.addVersion(version)
	}
	return err
}

func (b *bench) addVersion(version string) {
	if !slices.Contains(b.versions, version) {
		b.versions = append(b.versions, version)
	}
}

// peer returns a program from the PATH, or else from its conda-forge package.
func (b *bench) peer(ctx context.Context, name, condaPackage string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		if path, err = install(ctx, name, condaPackage); err != nil {
			return "", fmt.Errorf("%s is not on the PATH, and could not be installed: %w", name, err)
		}
	}
	return path, b.noteVersion(ctx, path, "--version")
}

func install(ctx context.Context, name, condaPackage string) (string, error) {
	prefix, err := filepath.Abs(filepath.Join(toolsDir, name))
	if err != nil {
		return "", err
	}
	path := filepath.Join(prefix, "bin", name)
	if _, err = os.Stat(path); err != nil {
		_, err = output(command(ctx, "", "micromamba", "create", "-q", "-y", "-p", prefix, "-c", "conda-forge", condaPackage))
	}
	return path, err
}

// command keeps the user's own ravi settings out, and the peers' update checks off.
func command(ctx context.Context, dir, program string, args ...string) *exec.Cmd {
	c := exec.CommandContext(ctx, program, args...)
	c.Dir = dir
	c.Env = slices.DeleteFunc(c.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "RAVI_") && !strings.HasPrefix(entry, "RAVI_PROFILE=")
	})
	c.Env = append(c.Env, "RAVI_STATE="+filepath.Join(dir, stateDir), "CHECKPOINT_DISABLE=1", "TEMPORAL_VERSION_CHECK_DISABLED=1")
	// The whole group ends, or a metered program would outlive its meter.
	c.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	c.Cancel = func() error { return syscall.Kill(-c.Process.Pid, syscall.SIGKILL) }
	return c
}

func output(c *exec.Cmd) ([]byte, error) {
	var stderr bytes.Buffer
	c.Stderr = &stderr
	stdout, err := c.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w: %.600s %.600s", strings.Join(c.Args, " "), err, stderr.Bytes(), stdout)
	}
	return stdout, nil
}

// timed measures a whole process, which must succeed and print want.
func (b *bench) timed(ctx context.Context, dir, want string, argv ...string) (s sample, err error) {
	report, writer, err := os.Pipe()
	if err != nil {
		return s, err
	}
	defer report.Close()
	c := command(ctx, dir, b.program("meter"), argv...)
	c.ExtraFiles = []*os.File{writer}
	stdout, err := output(c)
	if err := errors.Join(err, writer.Close()); err != nil {
		return s, err
	}
	if !bytes.Contains(stdout, []byte(want)) {
		return s, fmt.Errorf("%v did not print %q, but: %.600s", argv, want, stdout)
	}
	_, err = fmt.Fscan(report, &s.took, &s.peak)
	return s, err
}

// server is a program that runs until it is stopped.
type server struct {
	*exec.Cmd
	log string
	// alive ends when the process does.
	alive context.Context
}

func startServer(dir, program string, args ...string) (*server, error) {
	log, err := os.Create(filepath.Join(dir, "server.log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	c := command(context.Background(), dir, program, args...)
	c.Stdout, c.Stderr = log, log
	if err := c.Start(); err != nil {
		return nil, err
	}
	alive, ended := context.WithCancelCause(context.Background())
	go func() { ended(c.Wait()) }()
	return &server{c, log.Name(), alive}, nil
}

// awaitReady asks until the answer is yes, or the server is gone.
func (s *server) awaitReady(ctx context.Context, isReady func() bool) error {
	for !isReady() {
		if s.alive.Err() != nil {
			return fmt.Errorf("%s ended: %.600s", s.Path, s.logged())
		}
		if err := pause(ctx, shortestPoll); err != nil {
			return err
		}
	}
	return nil
}

func (s *server) logged() string {
	text, err := os.ReadFile(s.log)
	if err != nil {
		return err.Error()
	}
	return string(text)
}

func (s *server) stop() error {
	err := s.Process.Signal(syscall.SIGTERM)
	<-s.alive.Done()
	return err
}
