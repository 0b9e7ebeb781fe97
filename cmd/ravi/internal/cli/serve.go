package cli

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/lmittmann/tint"
	"github.com/spf13/cobra"

	"ravi/compiler/graph"
	"ravi/runtime/api"
	"ravi/runtime/runner"
	"ravi/runtime/store"
	"ravi/schema"
)

type serveOptions struct {
	runner.Config
	grace, retain, lease schema.Duration
	project              servedProject
	logFormat            string
}

func (a *app) serveCommand() *cobra.Command {
	o := serveOptions{grace: schema.Duration(runner.DefaultGrace), retain: schema.Duration(runner.DefaultRetain), lease: schema.Duration(runner.DefaultLease)}
	command := &cobra.Command{
		Use:   "serve",
		Short: "Start the runner, which runs what was applied",
		Long: `Start the runner. It runs what was applied, and serves the web page, the API and webhooks.
It logs "ready" once it takes events. Ctrl-C or SIGTERM stops it, and gives steps --grace to end.`,
		Example: `  ravi serve
  ravi serve --apply routines --watch`,
		Args: takes(0, 0),
		RunE: func(command *cobra.Command, _ []string) error { return a.serve(command.Context(), o) },
	}
	flags := command.Flags()
	flags.StringVar(&o.Listen, "listen", "", "serve HTTP at this `address`, or off (default "+runner.DefaultListen+", or a free port)")
	flags.StringVar(&o.TLSCert, "tls-cert", "", "serve HTTPS with the certificate chain in this PEM `file`")
	flags.StringVar(&o.TLSKey, "tls-key", "", "the PEM `file` with that certificate's key")
	flags.StringVar(&o.logFormat, "log-format", "text", "the `format` of the log: text or json")
	flags.StringVar(&o.NATS, "nats", "", "take events from the NATS server at this `URL`, not from a built-in one")
	flags.StringVar(&o.NATSCreds, "nats-creds", "", "the credentials `file` for that server")
	flags.StringVar(&o.SecretsDir, "secrets-dir", "", "a `directory` with one file for each secret")
	flags.StringSliceVar(&o.PassEnv, "pass-env", nil, "pass these environment `variables` on to steps")
	flags.IntVar(&o.Workers, "workers", runner.DefaultWorkers, "how many external steps may go at once")
	flags.Var(durationFlag{&o.grace}, "grace", "how long steps may go on once the runner is told to stop")
	flags.Var(durationFlag{&o.retain}, "retain", "how long ended runs and their logs are kept")
	flags.StringVar(&o.Heartbeat, "heartbeat", "", "ping this `URL` each minute while all is well")
	flags.Var(durationFlag{&o.lease}, "lease", "on PostgreSQL, how long a runner may be silent before its steps are ended and others take over")
	flags.StringVar(&o.LocalDir, "local-dir", "", "on PostgreSQL, this runner's own `directory`, for the routines' working directories")
	o.project.add(command)
	return command
}

func (a *app) serve(ctx context.Context, o serveOptions) error {
	config, err := a.runnerConfig(o)
	if err != nil {
		return err
	}
	if err := o.project.check(a.command); err != nil {
		return err
	}
	o.project.app, o.project.log, config.Prepare = a, config.Logger, o.project.prepare
	ctx, stopListening := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stopListening()
	r, err := runner.Start(ctx, config)
	if err != nil {
		return err
	}
	// A link lets its reader operate, so it stays out of logs that are collected for others.
	if o.logFormat == "text" && a.env("JOURNAL_STREAM") == "" {
		if link := r.SignInLink(api.Owner(a.person()).Actor.ID); link != "" {
			config.Logger.Info("open the web page", "link", link)
		}
	}
	config.Logger.Info("ready", "state", store.Describe(config.State), "nats", r.Info().NATS, "url", cmp.Or(r.Info().URL, runner.ListenOff))
	o.project.follow(ctx, r.Service())
	<-ctx.Done()
	// A second signal now ends the process at once; the supervisor ends its steps.
	stopListening()
	config.Logger.Info("stopping")
	return r.Stop()
}

func (a *app) runnerConfig(o serveOptions) (config runner.Config, err error) {
	switch {
	case o.Workers < 1:
		return config, usage("--workers must be at least 1")
	case (o.TLSCert == "") != (o.TLSKey == ""):
		return config, usage("--tls-cert and --tls-key go together")
	case o.TLSCert != "" && o.Listen == runner.ListenOff:
		return config, usage("--tls-cert is for the listener, which is off")
	case o.logFormat != "text" && o.logFormat != "json":
		return config, usage("--log-format is text or json, not %q", o.logFormat)
	case o.retain == 0:
		return config, usage("--retain must be longer than nothing")
	case o.NATSCreds != "" && o.NATS == "":
		return config, usage("--nats-creds is for the server that --nats names")
	}
	if o.SecretsDir != "" {
		if _, err := os.Stat(o.SecretsDir + "/."); err != nil {
			return config, usage("--secrets-dir: %v", err)
		}
	}
	config = o.Config
	config.Flow = graph.Of
	config.Grace, config.Retain, config.Environ = o.grace.Std(), o.retain.Std(), a.Environ
	config.Now, config.Logger = api.WallClock, slog.New(a.logHandler(o.logFormat))
	if config.State, err = a.stateLocation(); err != nil {
		return config, err
	}
	if err := a.placeRunner(&config, o.lease); err != nil {
		return config, err
	}
	config.Executable, err = os.Executable()
	return config, err
}

func (a *app) logHandler(format string) slog.Handler {
	switch {
	case format == "json":
		return slog.NewJSONHandler(a.Stderr, nil)
	case a.isFancy(a.Stderr):
		return tint.NewTextHandler(a.Stderr, &tint.Options{TimeFormat: time.TimeOnly})
	}
	return slog.NewTextHandler(a.Stderr, nil)
}

// placeRunner fills in what only a runner on PostgreSQL has.
func (a *app) placeRunner(config *runner.Config, lease schema.Duration) error {
	if !store.IsPostgres(config.State) {
		if config.LocalDir != "" || a.command.Flags().Changed("lease") {
			return usage("--lease and --local-dir are for a --state that is a postgres:// URL")
		}
		return nil
	}
	if config.Lease = lease.Std(); config.LocalDir != "" {
		return nil
	}
	home, err := a.defaultState()
	if err != nil {
		return usage("there is no home directory for this runner's own files: give --local-dir")
	}
	config.LocalHome = filepath.Join(home, "runners")
	return nil
}
