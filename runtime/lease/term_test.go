package lease

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func heldTerm(t *testing.T) *Term {
	term := newTerm()
	term.extend(time.Now().Add(time.Hour))
	t.Cleanup(term.close)
	return term
}

// thaw leaves a term as a long freeze does: its time is up, and no timer has run yet.
func thaw(term *Term) { term.until.Store(new(time.Now())) }

func TestStepCommittedBeforeAFreezeDoesNotStartAfterIt(t *testing.T) {
	term := heldTerm(t)
	thaw(term)
	if term.Guard(t.Context(), func(context.Context) { t.Error("the step started") }) {
		t.Error("the term counts as held")
	}
}

func TestStepIsCutShortWhenItsTermRunsOut(t *testing.T) {
	term := heldTerm(t)
	if term.Guard(t.Context(), func(ctx context.Context) {
		term.extend(time.Now())
		if <-ctx.Done(); !errors.Is(context.Cause(ctx), errLapsed) {
			t.Errorf("the step ended with %v", context.Cause(ctx))
		}
	}) {
		t.Error("the term counts as held")
	}
}

func TestRequestThatAFreezeHeldUpIsNotSent(t *testing.T) {
	var got atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { got.Add(1) }))
	post := func(ctx context.Context) error {
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, server.URL, strings.NewReader("pay"))
		if err != nil {
			t.Fatal(err)
		}
		response, err := server.Client().Do(request)
		if err != nil {
			return err
		}
		return response.Body.Close()
	}
	term := heldTerm(t)
	term.Guard(t.Context(), func(ctx context.Context) {
		before := post(ctx)
		thaw(term)
		if after := post(ctx); before != nil || after == nil {
			t.Errorf("before the freeze: %v; after it: %v", before, after)
		}
	})
	if server.Close(); got.Load() != 1 {
		t.Errorf("%d requests arrived, want the first alone", got.Load())
	}
}
