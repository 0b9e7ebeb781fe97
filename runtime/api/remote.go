package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"

	"ravi/schema"
	"ravi/schema/fault"
)

// errNoRunner says that a request was not sent, since nothing listens.
var errNoRunner = fault.New(fault.Unavailable, "no runner is listening").Try("Start one with: ravi serve")

// remote sends operations to a runner.
type remote struct {
	client *http.Client
	base   string
	target Target
}

func newSocketRemote(socket string, target Target) *remote {
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, "unix", socket)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", errNoRunner, err)
		}
		return conn, nil
	}
	return &remote{client: &http.Client{Transport: &http.Transport{DialContext: dial}}, base: "http://ravi", target: target}
}

func (r *remote) post(ctx context.Context, op string, in, out any) error {
	body, err := schema.Marshal(in)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.base+pathPrefix+op, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set(personHeader, url.PathEscape(r.target.Person))
	if r.target.Token != "" {
		request.Header.Set("Authorization", "Bearer "+r.target.Token)
	}
	response, err := r.client.Do(request)
	if failed, is := errors.AsType[*url.Error](err); is {
		if errors.Is(err, errNoRunner) {
			return failed.Err
		}
		return fault.New(fault.Unavailable, "the runner did not answer: %v", failed.Err).Try("It may have done the work: look before you try again.")
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK {
		return json.NewDecoder(response.Body).Decode(out)
	}
	var refusal fault.Error
	if err := json.NewDecoder(response.Body).Decode(&refusal); err != nil || refusal.Code == "" {
		return fault.New(fault.Unavailable, "the runner answered %s", response.Status)
	}
	return &refusal
}
