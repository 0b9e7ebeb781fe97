package api

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"ravi/runtime/engine"
	"ravi/runtime/store/storetest"
	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/fault"
)

type fixture struct {
	*Service
	server *httptest.Server
	tokens map[string]string
}

func newFixture(t *testing.T) fixture {
	f := fixture{Service: &Service{Store: storetest.New(t), Worlds: &engine.Worlds{}, Now: WallClock}, tokens: map[string]string{}}
	f.server = httptest.NewServer(f.Handler(f.ByToken))
	t.Cleanup(f.server.Close)
	for _, role := range []string{"read", "plan", "operate", "apply"} {
		f.tokens[role] = asOwner(t, f, AddToken, TokenRequest{Name: role, Role: role}).Text
	}
	return f
}

func asOwner[In, Out any](t *testing.T, f fixture, op Op[In, Out], in In) Out {
	t.Helper()
	out, err := op.Call(t.Context(), Within(f.Service, Owner("owner")), in)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func (f fixture) client(t *testing.T, role string) *Client {
	c, err := Connect(Target{Server: f.server.URL, Token: f.tokens[role]})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// statusOf sends a request, or with no body only the promise of one, and returns the answer's status.
func statusOf(t *testing.T, server *httptest.Server, path, token, body string) int {
	t.Helper()
	conn, err := net.Dial("tcp", server.Listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: ravi\r\nAuthorization: Bearer %s\r\nContent-Length: 2\r\n\r\n%s", path, token, body)
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode
}

func TestEachRoleIsRefusedWhatItMayNotDoBeforeItsBodyIsRead(t *testing.T) {
	roles := []string{"read", "plan", "operate", "apply", "owner"}
	leastRole := map[string]string{}
	for role, names := range map[string]string{
		"read":    "revisions routine timelines rows.scan status why jobs job project base.holds runs run runs.logs bases base row rows rows.history audit",
		"plan":    "plan replay revision",
		"operate": "emit jobs.pause jobs.run jobs.test runs.retry runs.resolve runs.cancel rows.add rows.update rows.import",
		"apply":   "apply bases.subscribe",
		"owner":   "backup signin tokens tokens.add tokens.rm",
	} {
		for name := range strings.FieldsSeq(names) {
			leastRole[PathPrefix+name] = role
		}
	}
	f, credentials := newFixture(t), NewCredentials()
	socket := httptest.NewServer(f.Handler(OnSocket(credentials)))
	defer socket.Close()
	step := credentials.For(engine.Try{Run: 1, Number: 1})
	for _, op := range operations() {
		path := op.path()
		least := slices.Index(roles, leastRole[path])
		if least < 0 {
			t.Errorf("%s is not in this test's table: decide who may call it", path)
			continue
		}
		for _, stranger := range []string{"", "ravi_UNKNOWN", step} {
			if got := statusOf(t, f.server, path, stranger, ""); got != http.StatusUnauthorized {
				t.Errorf("%s answers %d to the token %q", path, got, stranger)
			}
		}
		for i, role := range roles[:4] {
			if i < least && statusOf(t, f.server, path, f.tokens[role], "") != http.StatusForbidden {
				t.Errorf("%s is open to %s", path, role)
			} else if i >= least && statusOf(t, f.server, path, f.tokens[role], "[]") != http.StatusBadRequest {
				t.Errorf("%s does not read the request of %s", path, role)
			}
		}
		forSteps := least == 0 || slices.Contains([]string{"/v1/emit", "/v1/rows.add", "/v1/rows.import", "/v1/rows.update"}, path)
		if got := statusOf(t, socket, path, step, "[]"); (got != http.StatusForbidden) != forSteps {
			t.Errorf("%s answers a step %d", path, got)
		}
	}
}

func TestAGuestsCostlyOrBrokenInputIsRefused(t *testing.T) {
	f := newFixture(t)
	m := schema.Manifest{Format: schema.Format, Project: "p", Bases: []schema.Base{{Name: "b", Fields: []schema.Field{{Name: "x", Type: schema.TextField}}}}}
	asOwner(t, f, Apply, engine.Application{Bundle: schema.Bundle{Manifest: new(m)}})
	asOwner(t, f, AddRows, AddRequest{Base: "b", Rows: []Values{{Text: map[string]string{"x": "aaaa"}}}})
	text := func(s string) *expr.Expr { return expr.Literal(expr.Text(s)) }
	call := func(name string, args ...*expr.Expr) *expr.Expr {
		return &expr.Expr{Op: expr.OpCall, Name: name, Args: args}
	}
	x := expr.Ref("row", "x")
	loop, grown, deep := x, x, x
	for range 6 {
		loop = &expr.Expr{Op: expr.OpFor, Path: []string{"", "v"}, Args: []*expr.Expr{expr.Literal(expr.Raw("[" + strings.Repeat("0,", 99) + "0]")), call("has", loop), x}}
		grown = call("replace", grown, text("a"), text(strings.Repeat("a", 12)))
	}
	for range 2000 {
		deep = call("has", deep)
	}
	for name, c := range map[string]struct {
		where *expr.Expr
		want  fault.Code
	}{
		"loops":   {call("has", loop), fault.LimitExceeded},
		"growth":  {call("has", grown), fault.LimitExceeded},
		"pattern": {call("matches", x, text(strings.Repeat("a{1000}", 100))), fault.LimitExceeded},
		"depth":   {deep, "INVALID"},
		"shape":   {&expr.Expr{Op: expr.OpEqual}, "INVALID"},
	} {
		m.Jobs = []schema.Job{{Address: "r.j", Kind: schema.Trigger, Base: "b", Where: c.where}}
		_, queryErr := QueryRows.Call(t.Context(), f.client(t, "read"), RowQuery{Base: "b", Where: c.where})
		_, scanErr := ScanRows.Call(t.Context(), f.client(t, "read"), ScanRequest{RowQuery: RowQuery{Base: "b", Where: c.where}})
		_, planErr := Review(t.Context(), f.client(t, "plan"), &m)
		for _, err := range []error{queryErr, scanErr, planErr} {
			if err == nil || !strings.HasPrefix(string(fault.Of(err).Code), string(c.want)) {
				t.Errorf("%s: got %v, want %s", name, err, c.want)
			}
		}
	}
	asOwner(t, f, Emit, EmitRequest{Topic: "t.x", Events: []NewEvent{{Data: []byte(`{"x":"aaaa"}`)}}})
	m.Jobs = []schema.Job{{Address: "r.j", Kind: schema.Trigger, Topic: "t.x", Filter: call("matches", expr.Ref("data", "x"), text(strings.Repeat("a{1000}", 100)))}}
	if got, err := Replay.Call(t.Context(), f.client(t, "plan"), ReplayRequest{After: &m, Period: schema.Duration(time.Hour)}); err == nil || fault.Of(err).Code != fault.LimitExceeded {
		t.Errorf("a costly replay: %+v, %v", got, err)
	}
	m.Jobs = []schema.Job{{Address: "r.j", Kind: schema.Trigger, Base: "b", Steps: []schema.Step{{Label: "s"}}}}
	if _, err := Review(t.Context(), f.client(t, "plan"), &m); err == nil || fault.Of(err).Code != fault.InvalidConfig {
		t.Errorf("a step of no kind: %v", err)
	}
	if rows, err := QueryRows.Call(t.Context(), f.client(t, "read"), RowQuery{Base: "b", Where: call("matches", x, text("^a{4}$"))}); err != nil || rows.Total != 1 {
		t.Errorf("a plain query: %+v, %v", rows, err)
	}
}

func TestATokenStaysOffClearNetworksAndRedirects(t *testing.T) {
	// Connect opens nothing, so no request goes to these.
	for target, isAllowed := range map[Target]bool{
		{Server: "http://runner.invalid"}: false, {Server: "http://127.0.0.1.invalid"}: false, {Server: "runner.invalid:1"}: false,
		{Server: "http://runner.invalid", AllowHTTP: true}: true, {Server: "https://runner.invalid"}: true, {Server: "http://[::1]:1"}: true,
	} {
		if _, err := Connect(target); (err == nil) != isAllowed {
			t.Errorf("%+v: %v", target, err)
		}
	}
	f := newFixture(t)
	f.server = httptest.NewServer(http.RedirectHandler(f.server.URL+Status.path(), http.StatusTemporaryRedirect))
	defer f.server.Close()
	if _, err := Status.Call(t.Context(), f.client(t, "read"), None{}); err == nil || !strings.Contains(err.Error(), "redirects") {
		t.Errorf("got %v", err)
	}
}
