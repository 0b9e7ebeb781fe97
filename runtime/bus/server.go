package bus

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

const (
	loopback   = "127.0.0.1"
	maxPayload = 1 << 20
)

func serverOptions(storeDir, token string, port int) *server.Options {
	return &server.Options{
		ServerName:    "ravi",
		Host:          loopback,
		Port:          port,
		Authorization: token,
		MaxPayload:    maxPayload,
		NoSigs:        true,
		JetStream:     true,
		StoreDir:      storeDir,
		SyncAlways:    true,
		// Streams bound themselves. By default the limit follows the free
		// space, and a stream that no longer fits it is not loaded.
		JetStreamMaxStore:  1 << 50,
		JetStreamMaxMemory: 1 << 30,
		JetStreamLimits:    server.JSLimitOpts{DefaultMaxConsumers: -1},
	}
}

// runServer returns a server that is ready for connections.
func runServer(ctx context.Context, options *server.Options, failures failureLog) (*server.Server, error) {
	s, err := server.NewServer(options)
	if err != nil {
		return nil, err
	}
	s.SetLogger(failures, false, false)
	s.Start()
	for err == nil {
		ready := s.ReadyForConnections(time.Millisecond)
		select {
		case err = <-failures:
		default:
			if ready {
				return s, nil
			}
			err = ctx.Err()
		}
	}
	shutDown(s)
	return nil, err
}

// failureLog gets the first reason why a server cannot start or go on, which
// the server tells only to its logger. All else is dropped.
type failureLog chan error

func (l failureLog) Fatalf(format string, v ...any) {
	select {
	case l <- fmt.Errorf(format, v...):
	default:
	}
}

func (l failureLog) Errorf(format string, v ...any) {
	if strings.Contains(strings.ToLower(format), "critical write error") {
		l.Fatalf(format, v...)
	}
}

func (failureLog) Noticef(string, ...any) {}
func (failureLog) Warnf(string, ...any)   {}
func (failureLog) Debugf(string, ...any)  {}
func (failureLog) Tracef(string, ...any)  {}
