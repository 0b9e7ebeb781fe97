package main_test

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"ravi/cmd/ravi/internal/ravitest"
	"ravi/internal/need"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// editedProject returns a home with the project of testdata/lsp, each file as save leaves it.
func editedProject(t *testing.T, save func(string) string) *ravitest.Home {
	home, files := ravitest.New(t, nil), os.DirFS("testdata/lsp/project")
	check(t, fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, name)
		home.Write(name, save(string(content)))
		return err
	}))
	return home
}

func asOnWindows(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }

// TestLSPInNeovim plays testdata/lsp/session.lua, with the set-up from the manual.
func TestLSPInNeovim(t *testing.T) {
	nvim := need.Program(t, "nvim")
	setUp := codeBlocks(t, "../../docs/editors.md", "lua")[0]
	session, err := filepath.Abs("testdata/lsp/session.lua")
	check(t, err)
	for _, c := range []struct {
		name, encoding string
		save           func(string) string
	}{
		{"UTF-16", "utf-16", strings.Clone},
		{"UTF-16 with CRLF and a BOM", "utf-16", asOnWindows},
		{"UTF-8 with CRLF and a BOM", "utf-8", asOnWindows},
		{"UTF-32", "utf-32", strings.Clone},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			home := editedProject(t, c.save)
			home.Write("../init.lua", setUp)
			command := exec.CommandContext(t.Context(), nvim, "--headless", "-n", "-i", "NONE", "-u", "../init.lua", "-l", session)
			command.Dir, command.Env = home.Dir, home.Env
			command.Env = append(command.Env, "ENCODING="+c.encoding, fmt.Sprint("PATIENCE_MS=", ravitest.Patience.Milliseconds()))
			if output, err := command.CombinedOutput(); err != nil || !strings.Contains(string(output), "done\n") {
				t.Fatalf("%v\n%s", err, output)
			}
			if _, err := os.Stat(filepath.Join(home.Dir, "../ran")); err == nil {
				t.Error("a step of the project has run")
			}
		})
	}
}

// editor is a bare client, for what Neovim never sends.
type editor struct {
	t       testing.TB
	home    *ravitest.Home
	server  *exec.Cmd
	conn    jsonrpc2.Conn
	reports chan *protocol.PublishDiagnosticsParams
	// watched gets what the server asks to be told of.
	watched chan string
	version int32
}

func startEditor(t testing.TB, home *ravitest.Home, args ...string) *editor {
	e := &editor{t: t, home: home, server: home.Command(append([]string{"lsp"}, args...)...),
		reports: make(chan *protocol.PublishDiagnosticsParams, 1000), watched: make(chan string, 1)}
	in, err := e.server.StdinPipe()
	check(t, err)
	out, err := e.server.StdoutPipe()
	check(t, err)
	e.server.Stderr = os.Stderr
	check(t, e.server.Start())
	t.Cleanup(func() {
		in.Close()
		_ = e.server.Wait() // a test that cares has waited already
	})
	e.conn = jsonrpc2.NewConn(jsonrpc2.NewStream(struct {
		io.Reader
		io.WriteCloser
	}{out, in}))
	e.conn.Go(t.Context(), func(_ context.Context, request *jsonrpc2.Request) (any, error) {
		if request.Method() == protocol.MethodClientRegisterCapability {
			e.watched <- string(request.Params())
		}
		if request.Method() != protocol.MethodTextDocumentPublishDiagnostics {
			return nil, nil
		}
		var report protocol.PublishDiagnosticsParams
		err := protocol.Unmarshal(request.Params(), &report)
		e.reports <- &report
		return nil, err
	})
	can := protocol.ClientCapabilities{Workspace: &protocol.WorkspaceClientCapabilities{
		DidChangeWatchedFiles: &protocol.DidChangeWatchedFilesClientCapabilities{DynamicRegistration: new(true)}}}
	check(t, e.call(protocol.MethodInitialize, &protocol.InitializeParams{Capabilities: can}, &protocol.InitializeResult{}))
	e.notify(protocol.MethodInitialized, &protocol.InitializedParams{})
	return e
}

func (e *editor) encode(params any) jsonrpc2.RawMessage {
	encoded, err := protocol.Marshal(params)
	check(e.t, err)
	return encoded
}

func (e *editor) call(method string, params, result any) error {
	ctx, cancel := context.WithTimeout(e.t.Context(), ravitest.Patience)
	defer cancel()
	var reply jsonrpc2.RawMessage
	if _, err := e.conn.Call(ctx, method, e.encode(params), &reply); err != nil || result == nil {
		return err
	}
	return protocol.Unmarshal(reply, result)
}

func (e *editor) notify(method string, params any) {
	check(e.t, e.conn.Notify(e.t.Context(), method, e.encode(params)))
}

func (e *editor) document(name string) protocol.TextDocumentIdentifier {
	return protocol.TextDocumentIdentifier{URI: uri.File(filepath.Join(e.home.Dir, name))}
}

func (e *editor) open(name, text string) {
	e.notify(protocol.MethodTextDocumentDidOpen, &protocol.DidOpenTextDocumentParams{
		TextDocument: protocol.TextDocumentItem{URI: e.document(name).URI, Text: text}})
}

func (e *editor) change(name, text string) {
	e.version++
	e.notify(protocol.MethodTextDocumentDidChange, &protocol.DidChangeTextDocumentParams{
		TextDocument:   protocol.VersionedTextDocumentIdentifier{TextDocumentIdentifier: e.document(name), Version: e.version},
		ContentChanges: []protocol.TextDocumentContentChangeEvent{&protocol.TextDocumentContentChangeWholeDocument{Text: text}}})
}

func (e *editor) complete(name string, line, column uint32) []protocol.CompletionItem {
	var list protocol.CompletionList
	check(e.t, e.call(protocol.MethodTextDocumentCompletion, &protocol.TextDocumentPositionParams{
		TextDocument: e.document(name), Position: protocol.Position{Line: line, Character: column}}, &list))
	return list.Items
}

// await waits until a file's findings, each as "line:column rule", are these.
func (e *editor) await(name string, want ...string) {
	e.t.Helper()
	var got []string
	for deadline := time.After(ravitest.Patience); ; {
		select {
		case <-deadline:
			e.t.Fatalf("the findings of %s: got %q, want %q", name, got, want)
		case report := <-e.reports:
			if report.URI != e.document(name).URI {
				continue
			}
			got = nil
			for _, d := range report.Diagnostics {
				got = append(got, fmt.Sprint(d.Range.Start.Line, ":", d.Range.Start.Character, " ", d.Code))
			}
			if fmt.Sprint(got) == fmt.Sprint(want) {
				return
			}
		}
	}
}

const editedHeader = `project "p" {
  owner    = "ops"
  on_error = "notify-session:ops"
}
`

func TestLSPCountsABOMOnlyWhereTheEditorShowsIt(t *testing.T) {
	const wrong = "locals { a = [\"😀é\", var.b] }\n"
	e := startEditor(t, ravitest.New(t, map[string]string{"main.hcl": editedHeader, "a.hcl": asOnWindows(wrong)}))
	e.open("main.hcl", editedHeader)
	e.await("a.hcl", "0:21 compile")
	e.open("a.hcl", asOnWindows(wrong))
	e.await("a.hcl", "0:22 compile")
}

func TestLSPFollowsTheDisk(t *testing.T) {
	home := ravitest.New(t, map[string]string{"main.hcl": editedHeader, "a.hcl": "oops {}\n"})
	e := startEditor(t, home)
	e.open("main.hcl", editedHeader)
	e.await("a.hcl", "0:0 compile")
	e.open("a.hcl", "")
	e.await("a.hcl")
	e.notify(protocol.MethodTextDocumentDidClose, &protocol.DidCloseTextDocumentParams{TextDocument: e.document("a.hcl")})
	e.await("a.hcl", "0:0 compile")
	select {
	case watched := <-e.watched:
		if !strings.Contains(watched, `"globPattern":"**/*"`) {
			t.Errorf("the server watches %s", watched)
		}
	case <-time.After(ravitest.Patience):
		t.Fatal("the server never asked to hear of changes on disk")
	}
	check(t, os.Remove(filepath.Join(home.Dir, "a.hcl")))
	e.notify(protocol.MethodWorkspaceDidChangeWatchedFiles, &protocol.DidChangeWatchedFilesParams{
		Changes: []protocol.FileEvent{{URI: e.document("a.hcl").URI, Type: protocol.FileChangeTypeDeleted}}})
	e.await("a.hcl")
}

func TestLSPFindsTheProject(t *testing.T) {
	const job = `routine "r" { description = var.v }` + "\n"
	home := ravitest.New(t, map[string]string{"meta/project.hcl": editedHeader + `variable "v" {}` + "\n", "jobs/r.hcl": job})

	alone := startEditor(t, home)
	alone.open("jobs/r.hcl", job)
	alone.await("jobs/r.hcl", "0:0 compile", "0:28 compile")
	alone.change("jobs/r.hcl", `source "docker" "for another tool" {}`)
	alone.await("jobs/r.hcl")

	named := startEditor(t, home, ".", "--var", "v=1")
	named.open("jobs/r.hcl", job+"oops {}\n")
	named.await("jobs/r.hcl", "1:0 compile")
	if result := home.Try("", "lsp", "nowhere"); result.Code == 0 || !strings.Contains(result.Stderr, "nowhere") {
		t.Errorf("with no such directory: %+v", result)
	}
}

func TestLSPOutlivesBadMessages(t *testing.T) {
	e := startEditor(t, ravitest.New(t, map[string]string{"main.hcl": editedHeader}))
	e.notify(protocol.MethodTextDocumentDidOpen, []int{1})
	e.notify("$/unknown", []int{})
	for _, method := range []string{protocol.MethodTextDocumentHover, "unknown"} {
		if e.call(method, []int{1}, nil) == nil {
			t.Errorf("%s took a list", method)
		}
	}
	// Many, since a request that ends at once can race with the end of its context.
	for range 500 {
		if items := e.complete("never-opened.hcl", 0, 0); len(items) > 0 {
			t.Fatalf("a file that is not open has %d completions", len(items))
		}
	}
	for _, text := range []string{strings.Repeat("a {\n", 20_000), "a = " + strings.Repeat("[", 20_000), strings.Repeat("a = \"\n", 20_000), "\x00\xff\r\r"} {
		e.open("main.hcl", editedHeader+text)
		e.complete("main.hcl", 1<<30, 1<<30)
	}
	e.change("main.hcl", editedHeader+"oops {}\n")
	e.await("main.hcl", "4:0 compile")
	check(t, e.call(protocol.MethodShutdown, nil, nil))
	e.notify(protocol.MethodExit, nil)
	check(t, e.server.Wait())
}

// BenchmarkLSP times a key press in a project of 1,000 jobs: until its completions come, and until its findings do.
func BenchmarkLSP(b *testing.B) {
	const job = `  trigger "job%d" {
    topic           = "ravi.inbound.reaction"
    filter          = data.emoji != "" && data.senderId != "bot-%[1]d"
    idempotency_key = data.targetMessageId
    waive           = { missing-sweep = "People react again." }
    shell "look" { argv = ["lookup", "--id", data.targetMessageId] }
    http "post" {
      url  = "https://example.com/jobs/%[1]d"
      body = { found = step.look.json, at = now }
    }
  }
`
	for _, count := range []int{20, 1} {
		files := map[string]string{"main.hcl": editedHeader}
		for f := range count {
			var text strings.Builder
			for j := range 1000 / count {
				fmt.Fprintf(&text, job, j)
			}
			files[fmt.Sprintf("r%d.hcl", f)] = fmt.Sprintf("routine \"r%d\" {\n%s}\n", f, &text)
		}
		b.Run(fmt.Sprint("files=", count), func(b *testing.B) {
			e, clean := startEditor(b, ravitest.New(b, files)), files["r0.hcl"]
			e.open("r0.hcl", clean)
			e.await("r0.hcl")
			var completion, findings time.Duration
			for b.Loop() {
				start := time.Now()
				e.change("r0.hcl", strings.Replace(clean, "data.emoji", "data.emo", 1))
				if items := e.complete("r0.hcl", 3, 30); len(items) != 3 {
					b.Fatalf("got %d completions", len(items))
				}
				completion += time.Since(start)
				e.await("r0.hcl", "3:22 absent-field")
				findings += time.Since(start)
				e.change("r0.hcl", clean)
				e.await("r0.hcl")
			}
			b.ReportMetric(completion.Seconds()*1000/float64(b.N), "ms/completion")
			b.ReportMetric(findings.Seconds()*1000/float64(b.N), "ms/findings")
		})
	}
}
