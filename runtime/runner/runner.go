// Package runner puts a runner together: the store, the engine's loop, the bus,
// the steps, the socket and the listener.
package runner

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"sync"
	"time"

	"ravi/runtime/action"
	"ravi/runtime/api"
	"ravi/runtime/bus"
	"ravi/runtime/engine"
	"ravi/runtime/metrics"
	"ravi/runtime/store"
	"ravi/runtime/web"
	"ravi/schema"
	"ravi/schema/flow"
)

// The defaults of a Config.
const (
	DefaultWorkers = 64
	DefaultGrace   = 30 * time.Second
	DefaultRetain  = 30 * 24 * time.Hour
)

// Config is how a runner is set up.
type Config struct {
	// State is a directory or a PostgreSQL URL.
	State string
	// LocalDir is the runner's own directory where State is a URL: by default, the store's id in LocalHome.
	LocalDir, LocalHome string
	// Lease is how long such a runner may be silent before others take over.
	Lease time.Duration
	// NATS is an outside server's URL. Without one the runner has its own.
	NATS, NATSCreds string
	SecretsDir      string
	PassEnv         []string
	Workers         int
	Grace, Retain   time.Duration
	// Heartbeat is a URL to ping each minute while all is well.
	Heartbeat string
	// Listen is an address, ListenOff, or empty for the default.
	Listen string
	// TLSCert and TLSKey are PEM files. Without them the listener speaks plain HTTP.
	TLSCert, TLSKey string

	// Executable is this program, and Environ its environment.
	Executable string
	Environ    []string
	Now        func() time.Time
	Logger     *slog.Logger
	// Flow works out the pictures of the web page.
	Flow func(*schema.Manifest) flow.Graph
	// Prepare, where set, may apply a project before any work starts.
	Prepare func(context.Context, *api.Service) error
}

// Runner is a running runner.
type Runner struct {
	config  Config
	upSince time.Time
	// dir holds the socket, the steps' files and a built-in NATS server's.
	dir, storeID string
	// url is where the listener is, if there is one.
	url     string
	service *api.Service
	bus     *bus.Bus
	intake  *bus.Intake
	steps   *action.Runner
	loop    *engine.Loop
	site    *web.Site
	metrics *metrics.Metrics

	// following makes one Follow wait for another. followed is the store's
	// generation whose topics intake listens on, or nil before the first.
	following sync.Mutex
	followed  *string
	// stops undoes each thing that Start did, and runs last first.
	stops []func() error
}

// Start returns once events are being taken.
func Start(ctx context.Context, config Config) (*Runner, error) {
	r := &Runner{config: config, upSince: config.Now(), metrics: metrics.New()}
	if err := r.start(ctx); err != nil {
		return nil, errors.Join(err, r.Stop())
	}
	return r, nil
}

func (r *Runner) start(ctx context.Context) error {
	if err := checkHeartbeat(r.config.Heartbeat); err != nil {
		return err
	}
	if err := r.openStore(ctx); err != nil {
		return err
	}
	listener, err := r.listen()
	if err != nil {
		return err
	}
	if r.config.Prepare != nil {
		if err := r.config.Prepare(ctx, r.service); err != nil {
			return err
		}
	}
	if err := r.openOutside(ctx); err != nil {
		return err
	}
	if err := r.startLoop(ctx); err != nil {
		return err
	}
	r.startIntake(ctx)
	r.background(r.watchDaemon)
	if r.config.Heartbeat != "" {
		r.background(r.beat)
	}
	if listener != nil {
		r.serve(listener, r.routes())
	}
	return nil
}

// startIntake returns once this runner, or the one that leads, is taking events.
func (r *Runner) startIntake(ctx context.Context) {
	if r.service.Store.Shared() {
		r.background(r.takeTurnsLeading)
		// After any turn someone leads. The loop logs one that fails.
		_ = r.Do(ctx, func(*engine.Turn) error { return nil })
	} else {
		r.intake = r.bus.Intake(sink{r})
		r.background(r.sendOutbox)
		r.onStop(func() error {
			r.intake.Stop()
			return nil
		})
		r.background(r.followApplies)
	}
	r.service.AwaitIntake(ctx)
	r.checkDaemon(ctx)
}

func (r *Runner) openStore(ctx context.Context) error {
	open := r.openOwn
	if store.IsPostgres(r.config.State) {
		open = r.openShared
	}
	s, err := open(ctx)
	if err != nil {
		return err
	}
	r.service = &api.Service{Store: s, Worlds: &engine.Worlds{}, Now: r.config.Now}
	return nil
}

func (r *Runner) openOwn(ctx context.Context) (*store.Store, error) {
	r.dir = r.config.State
	if err := r.lockDir("Stop it first, or use another --state."); err != nil {
		return nil, err
	}
	s, err := store.Create(ctx, r.dir)
	if err != nil {
		return nil, err
	}
	r.onStop(s.Close)
	return s, r.readStoreID(ctx, s)
}

func (r *Runner) lockDir(advice string) error {
	lock, err := lockState(r.dir, advice)
	if err == nil {
		r.onStop(lock.Close)
	}
	return err
}

func (r *Runner) readStoreID(ctx context.Context, s *store.Store) error {
	return s.Read(ctx, func(tx *store.Tx) error {
		r.storeID = tx.Control.StoreID
		return nil
	})
}

// openOutside opens the bus, and the runner of steps, which waits until the
// processes of an earlier runner have ended.
func (r *Runner) openOutside(ctx context.Context) (err error) {
	c := r.config
	if r.bus, err = bus.Open(ctx, bus.Config{Dir: r.dir, URL: c.NATS, CredsFile: c.NATSCreds, StoreID: r.storeID, Logger: c.Logger}); err != nil {
		return err
	}
	r.onStop(r.bus.Close)
	if r.steps, err = action.Open(ctx, action.Config{
		Dir: r.dir, Executable: c.Executable, Environ: c.Environ, PassEnv: c.PassEnv, SecretsDir: c.SecretsDir,
		Blob: r.blob, Daemon: r.bus, Logger: c.Logger,
	}); err != nil {
		return err
	}
	r.onStop(r.steps.Close)
	return nil
}

func (r *Runner) blob(ctx context.Context, hash string) (content []byte, err error) {
	err = r.service.Store.Read(ctx, func(tx *store.Tx) error {
		var found bool
		if content, found = tx.Blob(hash); !found {
			return fmt.Errorf("the store has no file %s", hash)
		}
		return nil
	})
	return content, err
}

// startLoop starts the socket before the loop, and so stops it after: steps call
// it to their end.
func (r *Runner) startLoop(ctx context.Context) error {
	socket, err := api.Listen(r.dir)
	if err != nil {
		return err
	}
	c, credentials := r.config, api.NewCredentials()
	r.loop = engine.NewLoop(engine.LoopConfig{
		Store: r.service.Store, Worlds: r.service.Worlds, Now: c.Now, Logger: c.Logger,
		Runner: rand.Text(), Workers: c.Workers, Retain: c.Retain, Grace: c.Grace, TimeTurn: r.metrics.TimeTurn,
		RunStep: func(ctx context.Context, try engine.Try, request action.Request) action.Result {
			request.Env = []string{"RAVI_SERVER=" + api.SocketScheme + socket.Path, "RAVI_TOKEN=" + credentials.For(try)}
			return r.steps.Run(ctx, request)
		},
	})
	r.service.Runner, r.site = r, web.New(r.service, c.Flow)
	if r.service.Store.Shared() {
		if err := r.takeLease(ctx); err != nil {
			return errors.Join(err, socket.Close())
		}
	}
	r.serve(socket, r.service.Handler(api.OnSocket(credentials)))
	r.background(r.loop.Run)
	return nil
}

func (r *Runner) onStop(stop func() error) { r.stops = append(r.stops, stop) }

// background runs work until its turn to stop comes.
func (r *Runner) background(work func(context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	var group sync.WaitGroup
	group.Go(func() { work(ctx) })
	r.onStop(func() error {
		cancel()
		group.Wait()
		return nil
	})
}

// Stop stops intake, lets steps end within the grace, and closes everything.
func (r *Runner) Stop() (err error) {
	for _, stop := range slices.Backward(r.stops) {
		err = errors.Join(err, stop())
	}
	return err
}

// Service returns the runner's operations.
func (r *Runner) Service() *api.Service { return r.service }

// Do runs a command in the next turn.
func (r *Runner) Do(ctx context.Context, do func(*engine.Turn) error) error {
	return r.loop.Do(ctx, do)
}

// IntakeKind says how a topic would be heard.
func (r *Runner) IntakeKind(ctx context.Context, pattern string) (schema.IntakeKind, error) {
	return r.bus.KindOf(ctx, pattern)
}

// Info describes the runner.
func (r *Runner) Info() api.RunnerInfo {
	info := api.RunnerInfo{PID: os.Getpid(), UpSince: r.upSince.UTC(), NATS: r.bus.URL(), URL: r.url}
	if err := r.loop.Failure(); err != nil {
		info.StoreError = err.Error()
	}
	return info
}
