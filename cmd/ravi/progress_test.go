package main_test

import (
	"bufio"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/creack/pty"

	"ravi/cmd/ravi/internal/ravitest"
)

func TestLongWorkShowsProgressOnATerminalAndErasesIt(t *testing.T) {
	t.Parallel()
	seen := make(chan struct{})
	slow := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		<-seen
		w.WriteHeader(http.StatusBadGateway)
	}))
	defer slow.Close()
	home := ravitest.New(t, map[string]string{"main.hcl": `project "p" {}`})
	command := home.Command("plan", "--server", slow.URL)
	terminal, err := pty.Start(command)
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	screen, shown := bufio.NewReader(terminal), ""
	for err == nil && !strings.Contains(shown, "Planning…") {
		shown, err = screen.ReadString('\r')
	}
	close(seen)
	rest, _ := io.ReadAll(screen) // a terminal ends with an error
	if command.Wait() == nil || err != nil {
		t.Fatalf("it showed %q: %v", shown, err)
	}
	const clearLine = "\x1b[K"
	if last := string(rest[strings.LastIndex(string(rest), clearLine)+len(clearLine):]); strings.Contains(last, "Planning") || !strings.Contains(last, "502") {
		t.Errorf("what stays on the screen is %q", last)
	}
	if piped := home.Try("", "plan", "--server", slow.URL); strings.Contains(piped.Stderr, clearLine) {
		t.Errorf("a pipe got %q", piped.Stderr)
	}
}
