package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"ravi/cmd/ravi/internal/jsonl"
	"ravi/runtime/api"
	"ravi/runtime/engine"
	"ravi/runtime/store"
	"ravi/schema/fault"
)

type emitOptions struct{ topic, data, file, id string }

type emitResult struct {
	Topic string `json:"topic"`
	Count int    `json:"count"`
	// Sequence and LastSequence number the first event and the last.
	Sequence     store.EventID `json:"sequence"`
	LastSequence store.EventID `json:"lastSequence"`
	Triggers     int           `json:"triggers"`
	RunnerUp     bool          `json:"runnerUp"`
}

func (a *app) emitCommand() *cobra.Command {
	var o emitOptions
	command := &cobra.Command{
		Use:   "emit TOPIC [-]",
		Short: "Publish an event, or one for each line of JSON",
		Long: `Publish an event, or one for each line of JSON. With no payload the event is {}.

All the input is checked before any of it is stored. With no runner up, the work waits for one.`,
		Example: `  ravi emit orders.paid --data '{"order": 7}'
  ravi emit orders.paid --file orders.jsonl --id march`,
		Args: takes(1, 2),
		RunE: func(command *cobra.Command, args []string) error {
			if err := exclusive(command, "data", "file"); err != nil {
				return err
			}
			if o.topic = args[0]; len(args) == 2 {
				if args[1] != stdinName || o.file != "" || command.Flags().Changed("data") {
					return usage("give the payload in one way: --data JSON, --file FILE, or - for the standard input")
				}
				o.file = stdinName
			}
			if o.file == "" && command.Flags().Changed("file") {
				return usage("--file is empty")
			}
			return a.emit(o)
		},
	}
	flags := command.Flags()
	flags.StringVar(&o.data, "data", "{}", "the payload, as `JSON`")
	flags.StringVar(&o.file, "file", "", "read one JSON value, or JSON Lines, from this `file`")
	flags.StringVar(&o.id, "id", "", "the event's `identity`, which makes it safe to send twice; many get ID:1, ID:2, ...")
	return command
}

func (a *app) emit(o emitOptions) (err error) {
	var payloads spool
	defer func() { err = errors.Join(err, payloads.close()) }()
	check := func(source io.Reader) error {
		err := jsonl.Each(source, engine.MaxEvent>>20, payloads.add)
		if err == nil && payloads.count == 0 {
			return fault.New(fault.InvalidInput, "there is no event in it")
		}
		return err
	}
	if o.file != "" {
		err = a.withInput(o.file, check)
	} else if err = check(strings.NewReader(o.data)); err != nil {
		err = fmt.Errorf("--data: %w", err)
	}
	if err != nil {
		return err
	}
	result := emitResult{Topic: o.topic}
	err = payloads.each(func(chunk [][]byte) error { return a.emitChunk(o, chunk, payloads.count, &result) })
	switch {
	case err != nil && result.Count > 0:
		return fail(fault.Of(fmt.Errorf("only the first %d of %d events are known to be stored: %w", result.Count, payloads.count, err)), result, nil)
	case err != nil:
		return err
	}
	return a.printEmitted(result)
}

func (a *app) emitChunk(o emitOptions, chunk [][]byte, total int, result *emitResult) error {
	events := make([]api.NewEvent, len(chunk))
	for i, data := range chunk {
		if events[i] = (api.NewEvent{ID: o.id, Data: data}); o.id != "" && total > 1 {
			events[i].ID = fmt.Sprintf("%s:%d", o.id, result.Count+i+1)
		}
	}
	emitted, err := call(a, api.Emit, api.EmitRequest{Topic: o.topic, Events: events})
	if err != nil {
		return err
	}
	if result.Count == 0 {
		result.Sequence = emitted.Sequences[0]
	}
	result.Count += len(events)
	result.LastSequence, result.Triggers, result.RunnerUp = emitted.Sequences[len(events)-1], emitted.Triggers, emitted.RunnerUp
	return nil
}

func (a *app) printEmitted(result emitResult) error {
	err := a.print(result, func(w io.Writer) {
		if result.Count == 1 {
			fmt.Fprintf(w, "Stored event %d on %s.\n", result.Sequence, printableLine(result.Topic))
		} else {
			fmt.Fprintf(w, "Stored %d events on %s: the first is event %d, the last %d.\n", result.Count, printableLine(result.Topic), result.Sequence, result.LastSequence)
		}
	})
	if result.Triggers == 0 {
		fmt.Fprintln(a.Stderr, "No trigger listens on this topic.")
	}
	if !result.RunnerUp {
		fmt.Fprintln(a.Stderr, "No runner is up; nothing runs until you start one: ravi serve")
	}
	return err
}
