package api

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"

	"ravi/schema"
	"ravi/schema/fault"
)

const largeRequest = 64 << 10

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
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.base+PathPrefix+op, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set(personHeader, url.PathEscape(r.target.Person))
	if r.target.Token != "" {
		request.Header.Set("Authorization", "Bearer "+r.target.Token)
	}
	if len(body) > largeRequest {
		// A refusal then comes as itself, and not as a connection that broke while sending.
		request.Header.Set("Expect", "100-continue")
	}
	response, err := r.client.Do(request)
	if failed, is := errors.AsType[*url.Error](err); is {
		return unanswered(failed.Err)
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK {
		return json.NewDecoder(response.Body).Decode(out)
	}
	if location := response.Header.Get("Location"); location != "" {
		return fault.New(fault.Usage, "the server redirects to %s, and a token follows no redirect", location).Try("Give --server the runner's own URL.")
	}
	var refusal fault.Error
	if err := json.NewDecoder(response.Body).Decode(&refusal); err != nil || refusal.Code == "" {
		return fault.New(fault.Unavailable, "the runner answered %s", response.Status)
	}
	return &refusal
}

// unanswered tells a request that was never sent from one whose answer was lost.
func unanswered(err error) error {
	_, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err)
	network, _ := errors.AsType[*net.OpError](err)
	switch {
	case errors.Is(err, errNoRunner):
		return err
	case isUntrusted:
		return fault.New(fault.Forbidden, "the runner is not trusted: %v", err).Try("For a certificate of your own, name its authority's file in SSL_CERT_FILE.")
	case errors.Is(err, http.ErrSchemeMismatch), network != nil && network.Op == "dial":
		return fault.New(fault.Unavailable, "the runner cannot be reached: %v", err).Try("Check --server or RAVI_SERVER.")
	}
	return fault.New(fault.Unavailable, "the runner did not answer: %v", err).Try("It may have done the work: look before you try again.")
}
