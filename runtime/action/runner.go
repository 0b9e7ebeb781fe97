package action

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"ravi/runtime/action/internal/process"
)

// Config is what a Runner needs.
type Config struct {
	// Dir is the state directory. One Runner at a time can use it.
	Dir string
	// Executable is this ravi.
	Executable string
	// Environ is the runner's environment, of which steps get only a part.
	Environ []string
	// PassEnv names more variables for steps to get; a name may end in *.
	PassEnv    []string
	SecretsDir string
	// Blob returns the content of a shipped file.
	Blob func(ctx context.Context, hash string) ([]byte, error)
	// Daemon is nil where prompts have nowhere to go.
	Daemon Daemon
	Logger *slog.Logger
}

// Runner tries external steps, any number at once.
type Runner struct {
	home      home
	inherited []string
	upstream  string
	secrets   *secrets
	shipments *shipments
	processes *process.Pool
	clients   clients
	daemon    Daemon
	logger    *slog.Logger
}

// Open returns once the processes that an earlier runner in c.Dir left are known
// to have ended.
func Open(ctx context.Context, c Config) (*Runner, error) {
	home, err := makeHome(c.Dir)
	if err != nil {
		return nil, err
	}
	executable, err := filepath.Abs(c.Executable)
	if err != nil {
		return nil, err
	}
	r := &Runner{
		home:      home,
		inherited: inherit(c.Environ, c.PassEnv),
		clients:   newClients(),
		daemon:    c.Daemon,
		logger:    cmp.Or(c.Logger, slog.New(slog.DiscardHandler)),
	}
	if r.upstream = findUpstream(c.Environ); r.upstream != "" {
		r.inherited = append(r.inherited, UpstreamVariable+"="+r.upstream)
	}
	r.secrets = newSecrets(c.Environ, c.SecretsDir)
	r.shipments = &shipments{dir: home.shipped, blob: c.Blob, logger: r.logger, layouts: map[string]*layout{}}
	r.processes, err = process.Open(ctx, process.Config{
		Record: home.record, Supervisor: []string{executable, SupervisorCommand}, Env: r.inherited, Mark: home.bin, Logger: r.logger,
	})
	if err != nil {
		return nil, err
	}
	if err := home.reset(executable); err != nil {
		return nil, errors.Join(err, r.processes.Close())
	}
	return r, nil
}

// Run tries a step once. Cancelling ctx cuts it short: the outcome is then
// Unknown, unless the step had not begun.
func (r *Runner) Run(ctx context.Context, req Request) Result {
	used := map[string]string{}
	req.Scope.Secret = func(name string) (value string, err error) {
		if value = used[name]; value == "" {
			value, err = r.secrets.read(name)
			used[name] = value
		}
		return value, err
	}
	args, err := resolve(&req)
	t := &try{Runner: r, Request: &req, args: args, masker: r.secrets.masker(used)}
	var result Result
	if err != nil {
		result = refused(err)
		result.Unresolved = errors.Is(err, ErrUnresolved)
	} else {
		result = t.runGivenRoom(ctx)
	}
	result.Error = strings.ReplaceAll(strings.ToValidUTF8(t.masker.String(result.Error), "\uFFFD"), "\x00", "\uFFFD")
	return result
}

// KillGrace is how long a step's processes have between TERM and KILL.
const KillGrace = process.Grace

// Renew tells the supervisor to end every step at a time, unless Renew is called
// again. Before the first call there is no such limit.
func (r *Runner) Renew(until time.Time) { r.processes.Renew(until) }

// Close ends the processes of every step, and the supervisor.
func (r *Runner) Close() error {
	r.clients.pooled.CloseIdleConnections()
	return r.processes.Close()
}

// SupervisorCommand is the first argument with which a Runner starts ravi as
// the supervisor of its steps.
const SupervisorCommand = "__supervise"

// Supervise is the supervisor's main function. It reads no argument.
func Supervise([]string) error { return process.Supervise() }

// RunAsInit is main for a ravi that finds itself PID 1, and so inherits every
// orphan. It runs this program again as its child, passes signals on, reaps, and
// returns the child's exit code.
func RunAsInit() (int, error) {
	executable, err := os.Executable()
	if err != nil {
		return 0, err
	}
	return process.Init(executable, os.Args, os.Environ())
}
