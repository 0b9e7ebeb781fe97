package action

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

// maxRetryAfter bounds how long a server can put a run off.
const maxRetryAfter = 24 * time.Hour

// clients holds a client for each kind of request.
type clients struct {
	// pooled is for requests that are safe to repeat.
	pooled *http.Client
	// once opens an HTTP/1 connection for each request. On one that is reused, or
	// on HTTP/2, net/http may send a request twice; and a new one is never stale.
	once *http.Client
}

func newClients() clients {
	client := func(reuse bool) *http.Client {
		return &http.Client{
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
			Transport: &http.Transport{
				Proxy:                  http.ProxyFromEnvironment,
				DialContext:            (&net.Dialer{Timeout: 30 * time.Second}).DialContext,
				TLSClientConfig:        &tls.Config{ClientSessionCache: tls.NewLRUClientSessionCache(0)},
				TLSHandshakeTimeout:    30 * time.Second,
				MaxResponseHeaderBytes: 1 << 20,
				DisableKeepAlives:      !reuse,
				ForceAttemptHTTP2:      reuse,
				MaxIdleConns:           256,
				MaxIdleConnsPerHost:    64,
				IdleConnTimeout:        time.Minute,
			},
		}
	}
	return clients{pooled: client(true), once: client(false)}
}

func (t *try) runHTTP(ctx context.Context) Result {
	c, err := t.call()
	if err != nil {
		return refused(err)
	}
	for range maxRedirects + 1 {
		response, connected, err := t.send(ctx, c)
		switch {
		case err != nil && connected:
			return inDoubt(fmt.Errorf("%s got no answer: %w", t.describe(c), t.networkError(ctx, c, err)))
		case err != nil:
			return hindered(fmt.Errorf("%s was not sent: %w", t.describe(c), t.networkError(ctx, c, err)))
		case !c.follows(response):
			defer response.Body.Close()
			return t.readResponse(ctx, c, response)
		}
		response.Body.Close()
		if err := c.redirect(response, t.bodyHoldsSecret()); err != nil {
			return refused(fmt.Errorf("%s was %w", t.describe(c), err))
		}
	}
	return refused(fmt.Errorf("%s was redirected more than %d times", t.describe(c), maxRedirects))
}

// send also says whether a connection opened, after which the server may have
// got the request.
func (t *try) send(ctx context.Context, c *call) (response *http.Response, connected bool, err error) {
	var opened atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { opened.Store(true) }})
	request, err := http.NewRequestWithContext(ctx, c.method, c.url.String(), strings.NewReader(c.body))
	if err != nil {
		return nil, false, err
	}
	request.Header, request.Host = c.header, c.header.Get("Host")
	client := t.clients.once
	if t.Step.SafeToRepeat() {
		client = t.clients.pooled
	}
	response, err = client.Do(request)
	return response, opened.Load(), err
}

func (t *try) readResponse(ctx context.Context, c *call, response *http.Response) Result {
	body := &capture{masker: t.masker, keep: !t.Unread}
	size, err := io.Copy(body, io.LimitReader(response.Body, MaxOutput+1))
	log := body.log(err != nil || size > MaxOutput)
	status := response.StatusCode
	answer := strings.TrimSpace(fmt.Sprintf("%s answered %d %s", t.describe(c), status, http.StatusText(status)))
	var result Result
	switch result.Outcome, result.Retryable = JudgeStatus(status, t.Step.SafeToRepeat()); {
	case result.Outcome == Succeeded && err != nil:
		result = inDoubt(fmt.Errorf("%s, but the rest was lost: %w", answer, t.networkError(ctx, c, err)))
	case result.Outcome != Succeeded && status/100 == 3:
		result.Error = answer + ", a redirect that is not followed"
	case result.Outcome != Succeeded:
		result.Error, result.RetryAfter = answer+excerpt(log), retryAfter(response.Header.Get("Retry-After"), time.Now())
	}
	body.keep = body.keep && err == nil
	result.Logs, result.Output = Logs{Stdout: log}, body.output(status)
	return result
}

// JudgeStatus says what an HTTP status means for a step.
func JudgeStatus(status int, safeToRepeat bool) (outcome Outcome, retryable bool) {
	switch {
	case status/100 == 2 || status == http.StatusNotModified:
		return Succeeded, false
	case status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable:
		return Failed, true
	case safeToRepeat:
		return Failed, status >= http.StatusInternalServerError
	// Servers answer 302 and 303 both after doing the work and in place of it.
	case status >= http.StatusInternalServerError || status == http.StatusFound || status == http.StatusSeeOther:
		return Unknown, false
	}
	return Failed, false
}

func retryAfter(header string, now time.Time) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return min(time.Duration(seconds)*time.Second, maxRetryAfter)
	}
	if at, err := http.ParseTime(header); err == nil {
		return min(max(at.Sub(now), 0), maxRetryAfter)
	}
	return 0
}

// describe names a call by its method and host: the rest often holds a token.
func (t *try) describe(c *call) string { return c.method + " to " + t.hideHost(c, c.url.Host) }

func (t *try) networkError(ctx context.Context, c *call, err error) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	return errors.New(t.hideHost(c, interruption(ctx, err).Error()))
}

// hideHost takes the call's host out of text, if it may come from a secret.
func (t *try) hideHost(c *call, text string) string {
	if !t.Step.HTTP.URL.Reads("secret") {
		return text
	}
	return strings.NewReplacer(c.url.Host, "[secret host]", c.url.Hostname(), "[secret host]").Replace(text)
}
