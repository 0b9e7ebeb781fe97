package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
)

const taskQueue = "bench"

type temporalSetting struct {
	inFlight, pollers int
	// eager hands the first task straight to the worker that starts the workflow.
	eager bool
}

func (s temporalSetting) String() string {
	return fmt.Sprintf("%d workflows at once, %d pollers, eager start %t", s.inFlight, s.pollers, s.eager)
}

func echoActivity(_ context.Context, n int) (int, error) { return n, nil }

func echoWorkflow(ctx workflow.Context, n int) (echo int, err error) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{StartToCloseTimeout: time.Minute})
	err = workflow.ExecuteActivity(ctx, echoActivity, n).Get(ctx, &echo)
	return echo, err
}

func (b *bench) temporalThroughput(n int) trial {
	settings := []temporalSetting{{16, 8, true}, {64, 16, true}, {256, 32, true}, {64, 16, false}}
	return tuned(settings, func(ctx context.Context, setting temporalSetting) (s sample, err error) {
		server, address, err := b.startTemporal(ctx)
		if err != nil {
			return s, err
		}
		defer func() { err = errors.Join(err, server.stop(), os.RemoveAll(server.Dir)) }()
		c, err := dialTemporal(ctx, server, address)
		if err != nil {
			return s, err
		}
		defer c.Close()
		if s, err = timeWorkflows(ctx, c, setting, n); err != nil {
			return s, err
		}
		// The log's file shows that the pragmas took.
		_, err = os.Stat(filepath.Join(server.Dir, "temporal.db-wal"))
		return s, err
	})
}

func (b *bench) startTemporal(ctx context.Context) (s *server, address string, err error) {
	program, err := b.peer(ctx, "temporal", "temporalio-cli")
	if err != nil {
		return nil, "", err
	}
	dir, err := b.write(nil)
	if err != nil {
		return nil, "", err
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, "", err
	}
	port := strconv.Itoa(free.Addr().(*net.TCPAddr).Port)
	if err := free.Close(); err != nil {
		return nil, "", err
	}
	args := []string{"server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", port, "--log-level", "error",
		"--db-filename", "temporal.db", "--sqlite-pragma", "journal_mode=WAL", "--sqlite-pragma", "synchronous=FULL"}
	for _, value := range []string{
		"frontend.enableServerVersionCheck=false", "system.enableEagerWorkflowStart=true", "system.enableActivityEagerExecution=true",
		"matching.numTaskqueueReadPartitions=1", "matching.numTaskqueueWritePartitions=1",
	} {
		args = append(args, "--dynamic-config-value", value)
	}
	s, err = startServer(dir, program, args...)
	return s, free.Addr().String(), err
}

func dialTemporal(ctx context.Context, s *server, address string) (c client.Client, err error) {
	options := client.Options{HostPort: address, Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))}
	err = s.awaitReady(ctx, func() bool {
		var refused error
		c, refused = client.DialContext(ctx, options)
		return refused == nil
	})
	return c, err
}

func timeWorkflows(ctx context.Context, c client.Client, setting temporalSetting, n int) (sample, error) {
	w := worker.New(c, taskQueue, worker.Options{MaxConcurrentWorkflowTaskPollers: setting.pollers, MaxConcurrentActivityTaskPollers: setting.pollers})
	w.RegisterWorkflow(echoWorkflow)
	w.RegisterActivity(echoActivity)
	if err := w.Start(); err != nil {
		return sample{}, err
	}
	defer w.Stop()
	one := func(i int) error {
		run, err := c.ExecuteWorkflow(ctx, client.StartWorkflowOptions{TaskQueue: taskQueue, EnableEagerStart: setting.eager}, echoWorkflow, i)
		if err != nil {
			return err
		}
		var echo int
		if err := run.Get(ctx, &echo); err != nil {
			return err
		}
		return expect("a workflow's result", echo, i)
	}
	// A new server is slow to give out its first tasks, so those are not counted.
	if _, err := timeEach(min(n, setting.inFlight), setting.inFlight, one); err != nil {
		return sample{}, err
	}
	return timeEach(n, setting.inFlight, one)
}
