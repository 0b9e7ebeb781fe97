package action

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"ravi/schema"
	"ravi/schema/expr"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	fmt.Fprintf(w, "%s %s|%s|%s|%s|%s", r.Method, r.RequestURI, r.Header.Get("Content-Type"), r.Header.Get("Idempotency-Key"), r.Header.Get("X-Token"), body)
}

func web(h schema.HTTP) Request { return request(schema.Step{HTTP: &h}) }

func visit(method, url string) Request { return web(schema.HTTP{Method: method, URL: text(url)}) }

func TestRequestShapes(t *testing.T) {
	t.Parallel()
	r, url := newRunner(t), serve(t, echo)
	for want, h := range map[string]schema.HTTP{
		"POST /a?x=1%202&n=1&n=2&q=a%26b+%C3%A9||key-1||":                               {Query: schema.Exprs{"q": text("a&b é"), "n": literal("[1,2]"), "no": literal("null")}},
		`POST /a?x=1%202|application/json|key-1||{"id":12345678901234567890,"t":"<é>"}`: {Body: literal(`{"id":12345678901234567890,"t":"<é>"}`)},
		`POST /a?x=1%202|application/json|key-1||[1]`:                                   {Body: text("[1]")},
		"POST /a?x=1%202|text/plain; charset=utf-8|key-1||hello":                        {Body: text("hello")},
		"POST /a?x=1%202|text/csv|mine|7|a,b": {
			Body: text("a,b"), Headers: schema.Exprs{"content-type": text("text/csv"), "idempotency-key": text("mine"), "X-Token": literal("7")},
		},
		"POST /a?x=1%202|application/x-www-form-urlencoded|key-1||a=b%3Dc&blocks=%5B%7B%7D%5D": {Form: schema.Exprs{"a": text("b=c"), "blocks": literal("[{}]")}},
	} {
		h.Method, h.URL = "POST", text(url+"/a?x=1 2")
		equal(t, stdout(t, r, web(h)), want)
	}
}

func TestBadRequestsAreNotSent(t *testing.T) {
	t.Parallel()
	r, url := newRunner(t), serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a request was sent") })
	for says, h := range map[string]schema.HTTP{
		"headers.X-Token holds a line break": {URL: text(url), Headers: schema.Exprs{"X-Token": text("a\r\nAdmin: yes")}},
		"cannot be the name of a header":     {URL: text(url), Headers: schema.Exprs{"A: b": text("c")}},
		"not a valid http":                   {URL: text("not an address")},
		"would change the path":              {URL: join(text(url+"/posts/"), escaped(expr.EscapeURL, text("..")), text("/edit"))},
		"body: data.x is absent":             {URL: text(url), Body: expr.Ref("data", "x")},
	} {
		h.Method = "POST"
		expect(t, r.Run(t.Context(), web(h)), failed, says)
	}
}

func TestStatusDecidesTheOutcome(t *testing.T) {
	t.Parallel()
	r := newRunner(t)
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		status, _ := strconv.Atoi(r.URL.Path[1:])
		w.Header().Set("Retry-After", "7")
		w.WriteHeader(status)
		fmt.Fprint(w, "why")
	})
	for status, want := range map[int][2]verdict{
		200: {succeeded, succeeded}, 204: {succeeded, succeeded}, 301: {failed, failed}, 303: {unknown, failed},
		400: {failed, failed}, 404: {failed, failed}, 408: {retryable, retryable}, 429: {retryable, retryable},
		500: {unknown, retryable}, 502: {unknown, retryable}, 503: {retryable, retryable}, 504: {unknown, retryable},
	} {
		for i, idempotent := range []bool{false, true} {
			req := visit("POST", url+"/"+strconv.Itoa(status))
			req.Step.Idempotent = idempotent
			result := r.Run(t.Context(), req)
			expect(t, result, want[i], "")
			equal(t, result.Output.Code, status)
		}
	}
	result := r.Run(t.Context(), visit("GET", url+"/429"))
	expect(t, result, retryable, "answered 429 Too Many Requests: why")
	equal(t, result.RetryAfter, 7*time.Second)
}

func TestRetryAfter(t *testing.T) {
	t.Parallel()
	now := time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)
	for header, want := range map[string]time.Duration{
		"": 0, "-5": 0, "soon": 0, "86399": maxRetryAfter - time.Second, "86401": maxRetryAfter, "99999999999999999999": maxRetryAfter,
		"Mon, 01 Mar 2027 12:01:30 GMT": 90 * time.Second, "Mon, 01 Mar 2027 11:00:00 GMT": 0,
	} {
		equal(t, retryAfter(header, now), want)
	}
}

func TestLostReplyIsUnknownAndNeverReplayed(t *testing.T) {
	t.Parallel()
	var effects atomic.Int64
	r := newRunner(t)
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/half" {
			fmt.Fprint(w, `{"id":`)
			w.(http.Flusher).Flush()
		}
		if r.URL.Path != "/" {
			effects.Add(1)
			panic(http.ErrAbortHandler)
		}
	})
	// These would leave a connection for the next request to reuse.
	stdout(t, r, visit("GET", url))
	stdout(t, r, visit("POST", url))
	expect(t, r.Run(t.Context(), visit("POST", url+"/lost")), unknown, "got no answer")
	expect(t, r.Run(t.Context(), visit("POST", url+"/half")), unknown, "the rest was lost")
	equal(t, effects.Load(), 2)
}

func TestConnectionsClosedByTheServerCostNothing(t *testing.T) {
	t.Parallel()
	r, server := newRunner(t), httptest.NewServer(http.HandlerFunc(echo))
	defer server.Close()
	for range 50 {
		stdout(t, r, visit("POST", server.URL))
		server.CloseClientConnections()
	}
}

func TestRequestCutShortIsUnknown(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	url := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	})
	r, req := newRunner(t), visit("POST", url)
	expect(t, r.Run(ctx, req), unknown, "stopped")
	req.Step.Timeout = schema.Duration(time.Second)
	expect(t, r.Run(t.Context(), req), unknown, "timed out after 1s")
}

func TestConnectionThatNeverOpensFailsWithoutShowingASecretURL(t *testing.T) {
	t.Parallel()
	untrusted := httptest.NewUnstartedServer(http.HandlerFunc(echo))
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	const path = "/hooks/T0/B0/sésame-1234"
	echoing := serve(t, func(w http.ResponseWriter, r *http.Request) { http.Error(w, "no "+r.RequestURI, http.StatusNotFound) })
	r := newRunner(t, "RAVI_SECRET_TLS="+untrusted.URL+path, "RAVI_SECRET_ECHO="+echoing+path, "RAVI_SECRET_BAD="+echoing+"%zz"+path)
	for name, want := range map[string]verdict{"TLS": retryable, "ECHO": failed, "BAD": failed} {
		result := r.Run(t.Context(), web(schema.HTTP{Method: "POST", URL: expr.Ref("secret", name), Query: schema.Exprs{"a": text("b")}}))
		expect(t, result, want, "secret")
		if all := fmt.Sprintf("%s %s %s", result.Error, result.Output.Text, result.Logs.Stdout); strings.Contains(all, "1234?") || strings.Contains(all, "B0") || strings.Contains(all, "127.0") {
			t.Errorf("leaked: %s", all)
		}
	}
}

func TestRedirects(t *testing.T) {
	t.Parallel()
	r, other := newRunner(t, "RAVI_SECRET_S=sesame"), serve(t, echo)
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		status, _ := strconv.Atoi(r.URL.Query().Get("status"))
		switch hops, _ := strconv.Atoi(r.URL.Query().Get("hops")); {
		case r.URL.Path == "/away":
			http.Redirect(w, r, other+"/end", status)
		case r.URL.Path == "/near":
			http.Redirect(w, r, "/end", status)
		case hops > 0:
			http.Redirect(w, r, "/?hops="+strconv.Itoa(hops-1), http.StatusFound)
		default:
			echo(w, r)
		}
	})
	call := func(method, path string, body *expr.Expr) Request {
		return web(schema.HTTP{Method: method, URL: text(url + path), Body: body, Headers: schema.Exprs{"X-Token": text("ours")}})
	}
	plain, secret := literal("[1]"), expr.Ref("secret", "S")
	equal(t, stdout(t, r, call("GET", "/near?status=302", nil)), "GET /end||key-1|ours|")
	equal(t, stdout(t, r, call("GET", "/away?status=301", nil)), "GET /end||||")
	equal(t, stdout(t, r, call("POST", "/near?status=307", secret)), "POST /end|text/plain; charset=utf-8|key-1|ours|[secret S]")
	equal(t, stdout(t, r, call("POST", "/away?status=308", plain)), "POST /end|application/json|||[1]")
	expect(t, r.Run(t.Context(), call("POST", "/away?status=307", secret)), failed, "holds a secret")
	expect(t, r.Run(t.Context(), call("POST", "/near?status=301", plain)), failed, "not followed")
	expect(t, r.Run(t.Context(), call("POST", "/near?status=302", plain)), unknown, "not followed")
	expect(t, r.Run(t.Context(), call("GET", "/?hops=10", nil)), succeeded, "")
	expect(t, r.Run(t.Context(), call("GET", "/?hops=11", nil)), failed, "more than 10 times")
}

func TestEndlessBodyIsCutOff(t *testing.T) {
	t.Parallel()
	url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		for chunk := make([]byte, 1<<16); ; {
			if _, err := w.Write(chunk); err != nil {
				return
			}
		}
	})
	result := newRunner(t).Run(t.Context(), visit("GET", url))
	expect(t, result, succeeded, "")
	equal(t, result.Output.Value(schema.HTTPStep).String(), `{"status":200}`)
}
