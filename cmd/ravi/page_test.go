package main_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"ravi/cmd/ravi/internal/ravitest"
)

// newsroom is a runner with a browser that is signed in to its page.
type newsroom struct {
	*ravitest.Home
	*browser
	runner    *ravitest.Runner
	site      string
	firstLink string
}

func openNewsroom(t *testing.T, edit *strings.Replacer) newsroom {
	t.Helper()
	t.Parallel()
	project, err := os.ReadFile("testdata/page/newsroom.hcl")
	if err != nil {
		t.Fatal(err)
	}
	n := newsroom{browser: openBrowser(t), Home: ravitest.New(t, map[string]string{"newsroom.hcl": edit.Replace(string(project))})}
	n.runner = n.Serve("--apply", ".")
	link := regexp.MustCompile(`(http://[^/\s]+)/signin\?code=\w+`).FindStringSubmatch(n.runner.Log())
	if link == nil {
		t.Fatal("serve printed no sign-in link")
	}
	n.firstLink, n.site = link[0], link[1]
	n.expect("the page, before signing in", n.open(n.site+"/runs"), http.StatusUnauthorized)
	n.picture("signin")
	n.expect("the sign-in link", n.open(n.firstLink), http.StatusOK)
	return n
}

func (n newsroom) expect(what string, got, want int64) {
	n.t.Helper()
	if got != want {
		n.t.Fatalf("%s: got status %d, want %d:\n%s", what, got, want, n.text())
	}
}

// post adds a story, and returns its id once its review was asked for.
func (n newsroom) post(title string) string {
	id := n.JSON("bases", "rows", "add", "posts", "--set", "title="+title).Get("row", "id").String()
	n.awaitField(id, "review", "pending")
	return id
}

func (n newsroom) approve(id string) {
	n.Run("bases", "rows", "update", "posts", id, "--set", "review=approved", "--last-write-wins")
}

func (n newsroom) awaitField(id, field, want string) {
	n.t.Helper()
	ravitest.Await(n.t, field+" of "+id, want, func() string {
		return n.JSON("bases", "rows", "get", "posts", id).Get("row", "values", field).String()
	})
}

func TestPageFindsAFailedRunAndRetriesIt(t *testing.T) {
	n := openNewsroom(t, strings.NewReplacer())
	n.sees("Nothing needs a person")
	for _, title := range []string{"Rain at last", "The market moves", "A new library", "Ferry timetable"} {
		id := n.post(title)
		n.approve(id)
		n.awaitField(id, "status", "published")
		n.open(n.site + "/jobs/publishing.collect/run")
		n.press("Run now")
	}
	n.open(n.site)
	storm := n.post("Storm closes the port")
	n.approve(storm)
	n.sees("its last run failed")
	n.picture("overview")

	run := n.JSON("runs", "list", "--state", "failed").Get("items", "0", "id").String()
	n.press("Open " + run)
	n.sees("the site answered 503")
	n.picture("run")
	n.press("Retry")
	n.picture("confirm")
	n.AwaitTotal(1, "runs", "list", "--state", "failed")
	n.Write(filepath.Join("..", "mended"), "")
	n.press("Retry")
	n.sees(run + " succeeded")
	n.awaitField(storm, "status", "published")

	n.press("publishing.publish")
	n.fill("about", "row")
	n.fill("why", storm)
	n.press("Ask")
	n.sees("The row does not match now")
	n.picture("job")
	n.press("newsroom/publishing")
	if boxes := evaluate[int](n.browser, `document.querySelectorAll("svg rect").length`); boxes != 8 {
		t.Errorf("the flow has %d boxes, want 4 jobs, 2 schedules and the base on both sides", boxes)
	}
	n.picture("routine")
	n.press("Revisions")
	n.sees("tester")
	n.picture("revisions")

	n.do(chromedp.EmulateViewport(375, 700, chromedp.EmulateMobile))
	for _, page := range []string{"/", "/runs", "/runs/" + run, "/jobs/publishing.publish", "/routines/newsroom/publishing", "/bases", "/bases/newsroom/posts", "/bases/newsroom/posts/rows/" + storm} {
		n.expect(page, n.open(n.site+page), http.StatusOK)
		if width := evaluate[int](n.browser, `document.documentElement.scrollWidth`); width > 375 {
			t.Errorf("on a phone, %s is %d pixels wide", page, width)
		}
		n.picture("phone" + strings.ReplaceAll(page, "/", "-"))
	}
	n.runner.Stop()
	n.sees("This page is not up to date")
}

func TestPageResolvesPausesAndRunsNow(t *testing.T) {
	n := openNewsroom(t, strings.NewReplacer())
	bridge := n.post("Bridge reopens")
	n.approve(bridge)
	n.sees("not known whether a step had its effect")
	n.press("Open " + n.JSON("runs", "list", "--state", "unknown").Get("items", "0", "id").String())
	n.press("Resolve")
	n.do(chromedp.Click(`input[value=done]`))
	n.picture("resolve")
	n.press("Resolve")
	n.awaitField(bridge, "status", "published")

	n.open(n.site + "/jobs/publishing.collect")
	n.press("Run now")
	n.AwaitTotal(0, "runs", "list", "--job", "publishing.collect")
	n.press("Run now")
	n.AwaitTotal(1, "runs", "list", "--job", "publishing.collect", "--state", "succeeded")
	n.press("Pause")
	n.press("Pause")
	n.sees("paused")
	if last := n.JSON("audit").Get("items", "0"); last.Get("by").String() != "tester" || last.Get("via").String() != "user" {
		t.Errorf("the pause is recorded as %s", last.Raw())
	}
}

func TestPageEditsAndApprovesRows(t *testing.T) {
	n := openNewsroom(t, strings.NewReplacer())
	n.post("Ferry timetable")
	rain := n.post("Rain")
	n.Run("bases", "rows", "update", "posts", rain, "--set", `notes:="two\r\nlines"`, "--last-write-wins")
	n.press("Bases")
	n.press("posts")
	n.picture("rows")
	n.fill("q", "RAIN")
	n.press("Filter")
	n.sees("1–1 of 1")
	n.press(rain)

	n.fill("set.title", "Rain at last")
	n.fill("set.tags", "weather\nlocal")
	n.Run("bases", "rows", "update", "posts", rain, "--set", "title=Drizzle", "--set", "urgent=true", "--last-write-wins")
	n.expect("saving over someone else's write", n.press("Save"), http.StatusConflict)
	n.sees("Someone else set title to: Drizzle")
	n.picture("conflict")
	n.awaitField(rain, "title", "Drizzle")
	n.press("Save")
	for field, want := range map[string]string{"title": "Rain at last", "tags": `["weather","local"]`, "urgent": "true", "notes": "two\r\nlines"} {
		n.awaitField(rain, field, want)
	}

	n.Run("bases", "rows", "update", "posts", rain, "--set", "title=Unseen", "--last-write-wins")
	n.expect("approving what was not seen", n.press("Approve"), http.StatusConflict)
	n.press("Approve")
	n.sees("decided by tester")
	n.awaitField(rain, "status", "published")
	n.picture("row")

	n.press("posts")
	n.press("Add a row")
	n.fill("set.title", "From the page")
	n.press("Save")
	n.AwaitTotal(3, "bases", "rows", "query", "posts")
}

func TestPageShowsMarkupAsText(t *testing.T) {
	const markup = `<img src=x onerror=alert(1)></pre></title><script>alert(1)</script>`
	n := openNewsroom(t, strings.NewReplacer(`trigger "publish" {`, fmt.Sprintf("trigger \"publish\" {\nname = %q", markup)))
	id := n.post(markup)
	n.approve(id)
	n.awaitField(id, "status", "published")
	run := n.JSON("runs", "list", "--job", "publishing.publish").Get("items", "0", "id").String()
	for _, page := range []string{"/", "/jobs/publishing.publish", "/jobs/publishing.publish/pause", "/runs/" + run, "/bases/newsroom/posts", "/bases/newsroom/posts/rows/" + id} {
		n.open(n.site + page)
		n.sees(markup)
		if elements := evaluate[int](n.browser, `document.querySelectorAll("img, script").length`); elements != 1 {
			t.Errorf("%s has %d images and scripts, want only its own script", page, elements)
		}
	}
}

func TestPageRefusesOtherSitesAndLesserRoles(t *testing.T) {
	n := openNewsroom(t, strings.NewReplacer())
	pause := n.site + "/jobs/publishing.collect/pause"
	// Another port of the same host gets the cookie sent, so only the check of the origin stands in its way.
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><form method="post" action="%s"><button>Win</button></form>`, pause)
	}))
	defer other.Close()
	n.open(other.URL)
	n.expect("a post from another site", n.press("Win"), http.StatusForbidden)

	n.open(n.site)
	n.press("Sign out")
	n.expect("a link that was used", n.open(n.firstLink), http.StatusUnauthorized)
	n.fill("token", n.JSON("tokens", "add", "reader", "--role", "read").Get("token").String())
	n.expect("signing in with a token", n.press("Sign in"), http.StatusOK)
	n.open(pause)
	n.expect("a reader's pause", n.press("Pause"), http.StatusForbidden)
	if state := n.JSON("status").Get("items", "1", "state").String(); state != "active" {
		t.Errorf("the job is %s", state)
	}

	n.Run("tokens", "rm", "reader")
	n.expect("a token that was removed", n.open(n.site), http.StatusUnauthorized)
	n.expect("a new link", n.open(strings.TrimSpace(n.Run("signin"))), http.StatusOK)
}
