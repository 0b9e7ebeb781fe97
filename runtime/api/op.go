// Package api is the one way to read and change a store: for the command line
// with no runner up, through a runner's socket, and over the network.
package api

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"ravi/schema/expr"
	"ravi/schema/fault"
)

// Op is one operation, from its request to its answer.
type Op[In, Out any] struct {
	name string
	role Role
	// forSteps lets a step's own credential call it, though that otherwise only reads.
	forSteps bool
	// creates makes the store where there is none.
	creates bool
	// hasOwnRecord keeps a write out of the audit trail, since it records who made it elsewhere.
	hasOwnRecord bool
	do           func(*call, In) (Out, error)
}

// call is one use of an operation.
type call struct {
	*Service
	ctx context.Context
	by  Caller
	// limit is set for a guest, and goes with each expression that it sent.
	limit *expr.Limit
	// audited is the name under which a write goes into the audit trail. The operation fills in the rest.
	audited, target, detail string
}

// Call does the operation, wherever the client leads.
func (op Op[In, Out]) Call(ctx context.Context, c *Client, in In) (out Out, err error) {
	if c.remote != nil {
		err = c.remote.post(ctx, op.name, in, &out)
		// A runner that has just stopped never got the request, and left the store free.
		if !errors.Is(err, errNoRunner) || c.state == "" {
			return out, err
		}
	}
	service, err := c.local(ctx, op.creates)
	if err != nil {
		return out, err
	}
	return op.run(&call{Service: service, ctx: ctx, by: c.caller}, func() (In, error) { return in, nil })
}

func (op Op[In, Out]) run(c *call, request func() (In, error)) (out Out, err error) {
	if err := op.allows(c.by); err != nil {
		return out, err
	}
	if !op.hasOwnRecord {
		c.audited = op.name
	}
	do := func() error {
		in, err := request()
		if err == nil {
			out, err = op.do(c, in)
		}
		return err
	}
	if op.isForGuest(c.by) {
		err = c.asGuest(do)
	} else {
		err = do()
	}
	return out, err
}

// operation is an Op of any types.
type operation interface {
	allows(by Caller) error
	path() string
	serve(c *call, r *http.Request) (any, error)
}

func (op Op[In, Out]) path() string { return PathPrefix + op.name }

func (op Op[In, Out]) serve(c *call, r *http.Request) (out any, err error) {
	answer := func(body io.Reader) (err error) {
		out, err = op.run(c, func() (In, error) { return op.decode(body) })
		return err
	}
	if op.isForGuest(c.by) {
		err = c.receiveFromGuest(r, answer)
	} else {
		err = answer(r.Body)
	}
	return out, err
}

func (op Op[In, Out]) decode(body io.Reader) (in In, err error) {
	err = json.NewDecoder(body).Decode(&in)
	if tooLarge, is := errors.AsType[*http.MaxBytesError](err); is {
		return in, fault.New(fault.LimitExceeded, "the request is over the limit of %d MiB", tooLarge.Limit>>20)
	} else if err != nil {
		return in, fault.New(fault.InvalidInput, "the request for %s cannot be read: %v", op.name, err)
	}
	return in, nil
}

func operations() []operation {
	return []operation{
		review, Replay, Apply, Revisions, RevisionBundle, Backup,
		Emit, Status, Why,
		Jobs, ShowJob, Current, Pause, RunNow, TestTrigger,
		Runs, ShowRun, Logs, Retry, Resolve, Cancel,
		Bases, ShowBase, HoldsBase, Subscribe, AddRows, GetRow, QueryRows, UpdateRow, RowHistory,
		ShowRoutine, Timelines, SignIn,
		ImportRows, ScanRows,
		AddToken, Tokens, RemoveToken, Audit,
	}
}

// None is the request or answer of an operation that needs none.
type None struct{}
