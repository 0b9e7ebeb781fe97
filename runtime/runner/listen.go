package runner

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"syscall"
	"time"

	"golang.org/x/net/netutil"

	"ravi/runtime/api"
	"ravi/runtime/webhook"
	"ravi/schema/fault"
)

const (
	// DefaultListen is where a runner listens, unless another does already.
	DefaultListen = "127.0.0.1:7284"
	// ListenOff is the address of a runner with no listener.
	ListenOff = "off"

	headerTimeout = 10 * time.Second
	// exchangeTimeout is for a whole request, and for its answer. A handler that
	// knows its caller may allow more, through an http.ResponseController.
	exchangeTimeout = 30 * time.Second
	idleTimeout     = 2 * time.Minute
	stopTimeout     = 5 * time.Second
	mostHeaderBytes = 64 << 10
	// mostConnections keeps strangers from using up the memory and the files that steps need.
	mostConnections = 512
)

// routes is all that the listener serves. Each route but /healthz checks its own caller.
func (r *Runner) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", r.health)
	mux.Handle(api.PathPrefix, r.service.Handler(r.service.ByToken))
	mux.Handle("/", r.site.Handler())
	mux.Handle("GET /metrics", r.service.Guard(r.metrics.Handler(r.service)))
	mux.Handle(webhook.Route, webhook.New(webhook.Config{Service: r.service, Secret: r.steps.Secret, Count: r.metrics.CountWebhook, Logger: r.config.Logger}))
	return mux
}

// health tells anyone whether the runner can write, and nothing else.
func (r *Runner) health(w http.ResponseWriter, _ *http.Request) {
	if r.loop.Failure() != nil {
		http.Error(w, "failing", http.StatusServiceUnavailable)
		return
	}
	_, _ = io.WriteString(w, "ok\n") // the client has gone
}

// listen takes the address before any work starts, so that a mistake in it stops nothing half way.
func (r *Runner) listen() (net.Listener, error) {
	c := r.config
	if c.Listen == ListenOff {
		return nil, nil
	}
	address := cmp.Or(c.Listen, DefaultListen)
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return nil, fault.New(fault.Usage, "--listen takes HOST:PORT, :PORT or off, not %q", address)
	}
	listener, err := net.Listen("tcp", address)
	if c.Listen == "" && errors.Is(err, syscall.EADDRINUSE) {
		c.Logger.Warn("the default address is taken, so a free port is used", "taken", address)
		listener, err = net.Listen("tcp", net.JoinHostPort(host, "0"))
	}
	if err != nil {
		return nil, fault.New(fault.Unavailable, "%v", err).Try("Give --listen another address, or off.")
	}
	r.onStop(func() error {
		_ = listener.Close() // once it is served, the server has closed it
		return nil
	})
	listener = netutil.LimitListener(listener, mostConnections)
	if c.TLSCert == "" {
		if r.url = "http://" + listener.Addr().String(); !api.IsLoopback(host) {
			c.Logger.Warn("tokens reach this address in clear text: give --tls-cert and --tls-key, or put a TLS proxy before it", "url", r.url)
		}
		return listener, nil
	}
	r.url = "https://" + listener.Addr().String()
	pair, err := loadKeyPair(c.TLSCert, c.TLSKey, c.Logger)
	if err != nil {
		return nil, err
	}
	return tls.NewListener(listener, &tls.Config{GetCertificate: pair.current}), nil
}

// serve answers on a listener until its turn to stop comes.
func (r *Runner) serve(listener net.Listener, handler http.Handler) {
	server := &http.Server{
		Handler: handler, MaxHeaderBytes: mostHeaderBytes, DisableGeneralOptionsHandler: true,
		ReadHeaderTimeout: headerTimeout, ReadTimeout: exchangeTimeout, WriteTimeout: exchangeTimeout, IdleTimeout: idleTimeout,
		ErrorLog: slog.NewLogLogger(r.config.Logger.Handler(), slog.LevelWarn),
	}
	served := make(chan error, 1)
	go func() { served <- server.Serve(listener) }()
	r.onStop(func() error {
		ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
		defer cancel()
		if server.Shutdown(ctx) != nil {
			return server.Close()
		}
		if err := <-served; !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
}

// SignInLink returns an address that signs a browser in as a person, or "" with no listener.
func (r *Runner) SignInLink(person string) string {
	if r.url == "" {
		return ""
	}
	// A browser cannot go to the address that stands for all of them.
	return strings.Replace(r.url, "//[::]:", "//localhost:", 1) + r.site.SignInPath(person)
}
