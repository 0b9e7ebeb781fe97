// Package lsp is the language server. What it knows of the language comes from
// package language, and what it finds from the compiler and the lints, so it
// runs none of a project's code.
package lsp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"ravi/compiler"
)

// Config is what a server gets from outside.
type Config struct {
	// Dir is the absolute path of a project. It may be empty.
	Dir string
	// Options returns the variables for the project in a directory.
	Options func(dir string) (compiler.Options, error)
	Now     func() time.Time
	Version string
}

type server struct {
	Config
	conn      jsonrpc2.Conn
	workspace *workspace
	client    client
	// wake tells the publisher that something has changed.
	wake     chan struct{}
	exit     context.CancelFunc
	shutDown atomic.Bool
}

// client is what the editor can do. Its encoding is empty until it has said.
type client struct {
	encoding          encoding
	snippets, watches bool
}

// Serve talks to one editor until it says exit or hangs up.
func Serve(ctx context.Context, in io.Reader, out io.Writer, config Config) error {
	ctx, exit := context.WithCancel(ctx)
	defer exit()
	s := &server{Config: config, workspace: newWorkspace(config), wake: make(chan struct{}, 1), exit: exit}
	s.conn = jsonrpc2.NewConn(jsonrpc2.NewStream(streams{in, out}))
	handle := protocol.CancelHandler(s.handle)
	s.conn.Go(ctx, func(ctx context.Context, request *jsonrpc2.Request) (any, error) {
		// The library recycles a request's context, and panics if one derived from it is still watching it.
		return handle(context.WithoutCancel(ctx), request)
	})
	var publisher sync.WaitGroup
	publisher.Go(func() { s.publishChanges(ctx) })
	<-s.conn.Done()
	exited := ctx.Err() != nil
	exit()
	publisher.Wait()
	if err := s.conn.Err(); err != nil {
		return fmt.Errorf("talking to the editor: %w", err)
	}
	if exited && !s.shutDown.Load() {
		return errors.New("the editor said exit with no shutdown before it")
	}
	return nil
}

// streams joins stdin and stdout, which are not the server's to close.
type streams struct {
	io.Reader
	io.Writer
}

func (streams) Close() error { return nil }

// handle keeps one bad message from ending the session, as a panic or a
// notification's error would.
func (s *server) handle(ctx context.Context, request *jsonrpc2.Request) (any, error) {
	var result jsonrpc2.RawMessage
	err := guarded(func() (err error) {
		result, err = s.dispatch(ctx, request)
		return err
	})
	if err != nil && !request.IsCall() {
		s.complain(ctx, fmt.Errorf("%s: %w", request.Method(), err))
		err = nil
	}
	return result, err
}

func guarded(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = jsonrpc2.Errorf(jsonrpc2.InternalError, "this is a bug in ravi: %v", cause)
		}
	}()
	return work()
}

// dispatch takes messages in the order sent, which the protocol library's own
// dispatcher does not: a request must see the edits that came before it.
func (s *server) dispatch(ctx context.Context, request *jsonrpc2.Request) (jsonrpc2.RawMessage, error) {
	switch method := request.Method(); {
	case method == protocol.MethodExit:
		s.exit()
		return nil, nil
	case s.shutDown.Load():
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server has shut down")
	case s.client.encoding == "" && method == protocol.MethodInitialize:
		return answer(ctx, request, s.initialize)
	case s.client.encoding == "":
		return nil, jsonrpc2.NewError(jsonrpc2.Code(protocol.ErrorCodesServerNotInitialized), "initialize must come first")
	}
	switch request.Method() {
	case protocol.MethodInitialized:
		return nil, s.watchFiles(ctx)
	case protocol.MethodShutdown:
		s.shutDown.Store(true)
		return nil, nil
	case protocol.MethodTextDocumentDidOpen:
		return nil, note(s, request, s.workspace.open)
	case protocol.MethodTextDocumentDidChange:
		return nil, note(s, request, s.workspace.change)
	case protocol.MethodTextDocumentDidSave:
		return nil, note(s, request, s.workspace.save)
	case protocol.MethodTextDocumentDidClose:
		return nil, note(s, request, s.workspace.close)
	case protocol.MethodWorkspaceDidChangeWatchedFiles:
		return nil, note(s, request, s.workspace.touch)
	case protocol.MethodTextDocumentCompletion:
		return answer(ctx, request, s.complete)
	case protocol.MethodTextDocumentHover:
		return answer(ctx, request, s.hover)
	case protocol.MethodTextDocumentDefinition:
		return answer(ctx, request, s.definition)
	case protocol.MethodTextDocumentFormatting:
		return answer(ctx, request, s.format)
	case protocol.MethodTextDocumentCodeAction:
		return answer(ctx, request, s.quickFixes)
	}
	_, err := jsonrpc2.MethodNotFoundHandler(ctx, request)
	return nil, err
}

func decode[Params any](request *jsonrpc2.Request) (*Params, error) {
	var params Params
	if err := protocol.Unmarshal(request.Params(), &params); err != nil {
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidParams, err.Error())
	}
	return &params, nil
}

func answer[Params, Result any](ctx context.Context, request *jsonrpc2.Request, work func(context.Context, *Params) (Result, error)) (jsonrpc2.RawMessage, error) {
	params, err := decode[Params](request)
	if err != nil {
		return nil, err
	}
	result, err := work(ctx, params)
	if err != nil {
		return nil, err
	}
	return protocol.Marshal(result)
}

// note records a change, and wakes the publisher.
func note[Params any](s *server, request *jsonrpc2.Request, record func(*Params) error) error {
	params, err := decode[Params](request)
	if err != nil {
		return err
	}
	err = record(params)
	select {
	case s.wake <- struct{}{}:
	default:
	}
	return err
}

func (s *server) notify(ctx context.Context, method string, params any) error {
	encoded, err := protocol.Marshal(params)
	if err != nil {
		return err
	}
	return s.conn.Notify(ctx, method, jsonrpc2.RawMessage(encoded))
}

// complain puts an error in the editor's log.
func (s *server) complain(ctx context.Context, err error) {
	// Where this fails the connection has ended, and Serve says why.
	_ = s.notify(ctx, protocol.MethodWindowLogMessage, &protocol.LogMessageParams{Type: protocol.MessageTypeError, Message: err.Error()})
}

func (s *server) initialize(_ context.Context, params *protocol.InitializeParams) (*protocol.InitializeResult, error) {
	s.client = clientOf(&params.Capabilities)
	yes := protocol.Boolean(true)
	return &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: "ravi", Version: protocol.NewOptional(s.Version)},
		Capabilities: protocol.ServerCapabilities{
			PositionEncoding:   protocol.PositionEncodingKind(s.client.encoding),
			TextDocumentSync:   &protocol.TextDocumentSyncOptions{OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindFull), Save: yes},
			CompletionProvider: &protocol.CompletionOptions{TriggerCharacters: []string{".", `"`}},
			HoverProvider:      yes, DefinitionProvider: yes, DocumentFormattingProvider: yes,
			CodeActionProvider: &protocol.CodeActionOptions{CodeActionKinds: []protocol.CodeActionKind{protocol.CodeActionKindQuickFix}},
		},
	}, nil
}

func clientOf(can *protocol.ClientCapabilities) client {
	c := client{encoding: utf16Units}
	if can.General != nil {
		for _, offered := range slices.Backward(can.General.PositionEncodings) {
			if e := encoding(offered); e == utf8Units || e == utf16Units || e == utf32Units {
				c.encoding = e
			}
		}
	}
	c.snippets = orZero(orZero(orZero(orZero(can.TextDocument).Completion).CompletionItem).SnippetSupport)
	c.watches = orZero(orZero(orZero(can.Workspace).DidChangeWatchedFiles).DynamicRegistration)
	return c
}

func orZero[T any](optional *T) (value T) {
	if optional != nil {
		value = *optional
	}
	return value
}

// watchFiles asks to hear of changes on disk, such as a checkout makes. Any file
// may count, as a script or a template.
func (s *server) watchFiles(ctx context.Context) error {
	if !s.client.watches {
		return nil
	}
	options, err := protocol.Marshal(&protocol.DidChangeWatchedFilesRegistrationOptions{
		Watchers: []protocol.FileSystemWatcher{{GlobPattern: protocol.Pattern("**/*")}}})
	if err != nil {
		return err
	}
	params, err := protocol.Marshal(&protocol.RegistrationParams{Registrations: []protocol.Registration{
		{ID: "files", Method: protocol.MethodWorkspaceDidChangeWatchedFiles, RegisterOptions: options}}})
	if err != nil {
		return err
	}
	jsonrpc2.Async(ctx)
	_, err = s.conn.Call(ctx, protocol.MethodClientRegisterCapability, jsonrpc2.RawMessage(params), nil)
	return err
}
