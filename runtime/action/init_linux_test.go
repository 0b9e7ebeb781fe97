package action

import (
	"encoding/json"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// serveUnderInit inherits orphans as PID 1 does, which takes no privilege.
func serveUnderInit() error {
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return err
	}
	os.Args[1] = "serve"
	code, err := RunAsInit()
	if err == nil {
		os.Exit(code)
	}
	return err
}

func TestInitReapsOrphansAndKeepsExitCodes(t *testing.T) {
	t.Parallel()
	// A zombie stays in /proc until it is reaped.
	step := `orphan=$(sleep 0.05 >/dev/null & echo $!); while [ -e /proc/$orphan ]; do sleep 0.01; done; exit 7`
	out, err := exec.CommandContext(t.Context(), os.Args[0], "init", t.TempDir(), step).Output()
	must(t, err)
	var result Result
	must(t, json.Unmarshal(out, &result))
	equal(t, result.Output.Code, 7)
}

func TestInitPassesSignalsOn(t *testing.T) {
	t.Parallel()
	file := newPidFile(t)
	init := exec.Command(os.Args[0], "init", t.TempDir(), "echo $$ >"+string(file)+"; exec sleep 600")
	must(t, init.Start())
	step := file.await(t)[0]
	must(t, init.Process.Signal(syscall.SIGTERM))
	_ = init.Wait()
	equal(t, init.ProcessState.ExitCode(), 128+int(syscall.SIGTERM))
	eventually(t, "the step has ended", func() bool { return !alive(step) })
}
