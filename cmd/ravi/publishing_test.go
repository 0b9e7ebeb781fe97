package main_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ravi/cmd/ravi/internal/ravitest"
	"ravi/runtime/bus/bustest"
)

// sendStandIn answers `whatsapp group send` for story N with the id MN. While
// $HOME/held exists the message is out, and its id not yet returned.
const sendStandIn = `story=${5##*Notícia }; story=${story%%\?*}
echo "$story" >> "$HOME/sent"
while [ -e "$HOME/held" ]; do sleep 0.02; done
echo "{\"messageId\": \"M$story\"}"`

// publisher is the publishing routine, with the daemon's streams and a CMS.
type publisher struct {
	*ravitest.Home
	t      *testing.T
	daemon *bustest.Daemon
	nats   string

	mu sync.Mutex
	// posted counts the requests that the CMS got, by their credential and body.
	posted map[string]int
}

func publishingHome(t *testing.T, cms string) *ravitest.Home {
	t.Helper()
	h := ravitest.New(t, nil)
	if err := os.CopyFS(h.Dir, os.DirFS("testdata/publishing")); err != nil {
		t.Fatal(err)
	}
	h.Env = append(h.Env, "RAVI_VAR_review_group=reviewers", "RAVI_VAR_cms="+cms, "RAVI_SECRET_CMS_TOKEN=open-sesame")
	return h
}

func newPublisher(t *testing.T) *publisher {
	t.Helper()
	server := bustest.Start(t)
	n := &publisher{t: t, daemon: server.StartDaemon(bustest.PromptLifetime), nats: server.URL, posted: map[string]int{}}
	cms := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a part of it matches no story
		n.mu.Lock()
		defer n.mu.Unlock()
		n.posted[fmt.Sprintf("%s %s %s %s", r.Method, r.URL, r.Header.Get("Authorization"), body)]++
	}))
	t.Cleanup(cms.Close)
	n.Home = publishingHome(t, cms.URL)
	standInUpstream(t, n.Home, sendStandIn)
	return n
}

func (n *publisher) inHome(name string) string { return filepath.Join(n.Dir, "..", name) }

func (n *publisher) collect(stories int) {
	n.t.Helper()
	// The schedule's own tick may read it at any moment.
	n.Write("../stories.new", strconv.Itoa(stories))
	if err := os.Rename(n.inHome("stories.new"), n.inHome("stories")); err != nil {
		n.t.Fatal(err)
	}
	n.Run("cron", "run", "publishing.collect", "--execute")
}

func (n *publisher) react(story int, sender string) {
	data := fmt.Sprintf(`{"targetMessageId":"M%d","emoji":"👍🏽","senderId":%q}`, story, sender)
	if _, err := n.daemon.JetStream.Publish(n.t.Context(), "ravi.inbound.reaction", []byte(data)); err != nil {
		n.t.Error(err)
	}
}

func (n *publisher) awaitPosts(want int, status string) {
	n.t.Helper()
	n.AwaitTotal(want, "bases", "rows", "query", "posts", "--where", fmt.Sprintf("row.status == %q", status))
}

// awaitIntake waits until the runner has acknowledged every reaction, which it does once that is committed.
func (n *publisher) awaitIntake() {
	n.t.Helper()
	events, err := n.daemon.JetStream.Stream(n.t.Context(), bustest.EventStream)
	if err != nil {
		n.t.Fatal(err)
	}
	bustest.Eventually(n.t, "every reaction to be acknowledged", func() (isTaken bool) {
		for consumer := range events.ListConsumers(n.t.Context()).Info() {
			isTaken = isTaken || consumer.AckFloor.Stream == events.CachedInfo().State.LastSeq
		}
		return isTaken
	})
}

func (n *publisher) sent() string {
	sent, _ := os.ReadFile(n.inHome("sent")) // there is none before the first
	return strconv.Itoa(strings.Count(string(sent), "\n"))
}

// wantPublished checks that each story was asked about once and posted once, and that nothing is left to run.
func (n *publisher) wantPublished(stories int) {
	n.t.Helper()
	n.awaitIntake()
	n.awaitPosts(stories, "published")
	awaitIdle(n.t, n.Home)
	want := map[string]int{}
	for story := 1; story <= stories; story++ {
		want[fmt.Sprintf(`POST /api/posts Bearer open-sesame {"title":"Notícia %d","url":"https://example.com/%[1]d"}`, story)] = 1
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if diff := cmp.Diff(want, n.posted); diff != "" || n.sent() != strconv.Itoa(stories) {
		n.t.Fatalf("%s questions were sent for %d stories; at the CMS:\n%s", n.sent(), stories, diff)
	}
}

// awaitIdle waits until no run is queued or running.
func awaitIdle(t *testing.T, h *ravitest.Home) {
	t.Helper()
	ravitest.Await(t, "the jobs that have work", "", func() (busy string) {
		for job := range h.JSON("status").Get("items").Items() {
			if job.Get("queued").Raw() != "0" || job.Get("running").Raw() != "0" {
				busy += job.Get("address").String() + " "
			}
		}
		return busy
	})
}

func TestEachApprovedStoryIsPublishedOnce(t *testing.T) {
	t.Parallel()
	n := newPublisher(t)
	n.Write("../stories", "0")
	n.Run("apply")
	runner := n.Serve("--nats", n.nats)

	// A hundred reactions at once, each sent twice.
	n.collect(100)
	n.awaitPosts(100, "asked")
	var senders sync.WaitGroup
	for i := range 200 {
		senders.Go(func() { n.react(1+i/2, "42@lid") })
	}
	senders.Wait()
	n.wantPublished(100)

	// Reactions while the runner is down, among them a second reviewer's on a story that is out.
	n.collect(110)
	n.awaitPosts(10, "asked")
	runner.Kill()
	for story := 100; story <= 110; story++ {
		n.react(story, "43@lid")
	}
	n.Serve("--nats", n.nats)
	n.wantPublished(110)

	// A reaction before its message's id is recorded.
	n.Write("../held", "")
	n.collect(111)
	ravitest.Await(t, "the questions sent", "111", n.sent)
	n.react(111, "44@lid")
	n.awaitIntake()
	n.awaitPosts(1, "new")
	if err := os.Remove(n.inHome("held")); err != nil {
		t.Fatal(err)
	}
	n.wantPublished(111)

	for sender, stories := range map[string]int{"42@lid": 100, "43@lid": 10, "44@lid": 1} {
		n.AwaitTotal(stories, "bases", "rows", "query", "posts", "--where", fmt.Sprintf("row.approved_by == %q", sender))
	}
	n.Run("status")
}

func TestPlanAfterApplyIsEmptyAndRefusesAFieldThatNeverComes(t *testing.T) {
	t.Parallel()
	h := publishingHome(t, "https://cms.example.com")
	wantResult(t, h.Try("", "plan", "--check"), 3, "7 to create")
	h.Run("apply")
	wantResult(t, h.Try("", "plan", "--check"), 0, "No changes")

	routine := readFile(t, "testdata/publishing/main.hcl")
	h.Write("main.hcl", strings.Replace(routine, `strcontains(data.emoji, "👍")`, `data.chatId == var.review_group`, 1))
	for _, command := range []string{"plan", "apply"} {
		wantResult(t, h.Try("", command), 1, "absent-field", "main.hcl:", "never sends data.chatId", "carries data.targetMessageId, data.emoji, data.senderId")
	}
	h.Write("main.hcl", routine)
	h.Run("plan", "--check")
}
