package api

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"sync"
	"time"

	"ravi/schema/expr"
	"ravi/schema/fault"
)

// A guest is a caller who may not run code, and asks only to look: at the store,
// or at what a plan would do to it. These bounds keep one from stalling the runner.
const (
	guestTime    = 30 * time.Second
	guestRequest = 32 << 20
	// guestValues bounds what a request takes once decoded, where "{}" can be a whole job.
	guestValues = 500_000
	// guestsAtOnce leaves the runner half of the store's readers.
	guestsAtOnce = 2
)

var errGuestLimit = fault.New(fault.LimitExceeded, "this takes more time or work than a token below the role apply may ask for").
	Try("Ask for less, or use a token with the role apply.")

// guestSlots is the places that guests wait for.
type guestSlots struct {
	once             sync.Once
	looking, sending chan struct{}
}

func (s *Service) slots() *guestSlots {
	s.guests.once.Do(func() { s.guests.looking, s.guests.sending = make(chan struct{}, guestsAtOnce), make(chan struct{}, 1) })
	return &s.guests
}

func (op Op[In, Out]) isForGuest(by Caller) bool {
	return op.role <= RolePlan && by.Role < RoleApply && !by.isStep()
}

// inSlot runs work once a slot is free.
func inSlot(ctx context.Context, slots chan struct{}, work func() error) error {
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
		return work()
	case <-ctx.Done():
		return fault.New(fault.Unavailable, "the runner is busy with other requests").Try("Try again.")
	}
}

// asGuest runs work within a guest's bounds.
func (c *call) asGuest(work func() error) error {
	ctx, cancel := context.WithTimeout(c.ctx, guestTime)
	defer cancel()
	c.ctx, c.limit = ctx, &expr.Limit{Done: ctx.Done()}
	return inSlot(ctx, c.slots().looking, func() error {
		err := work()
		if c.limit.Hit || err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
			return errGuestLimit
		}
		return err
	})
}

// receiveFromGuest hands use a whole request, so that a slow sender holds no
// place among those who look. Large ones come one at a time.
func (c *call) receiveFromGuest(r *http.Request, use func(io.Reader) error) error {
	receive := func() error {
		body, err := io.ReadAll(io.LimitReader(r.Body, guestRequest+1))
		switch {
		case err != nil:
			return fault.New(fault.InvalidInput, "the request was cut short: %v", err)
		case len(body) > guestRequest || bytes.Count(body, []byte(",")) > guestValues:
			return fault.New(fault.LimitExceeded, "the request is over the limit of 32 MiB or 500,000 values").Try(errGuestLimit.SuggestedAction)
		}
		return use(bytes.NewReader(body))
	}
	if r.ContentLength >= 0 && r.ContentLength <= largeRequest {
		return receive()
	}
	return inSlot(c.ctx, c.slots().sending, receive)
}
