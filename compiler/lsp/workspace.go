package lsp

import (
	"errors"
	"maps"
	"slices"
	"sync"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// buffers has the files that are open in the editor, by path. A change makes a new map.
type buffers map[string]*file

func (b buffers) with(changed *file) buffers {
	next := maps.Clone(b)
	next[changed.path] = changed
	return next
}

// workspace is what the editor has open, and what was last made of it.
type workspace struct {
	config Config
	// checking is held for the whole of a check, and mutex only for a moment.
	checking, mutex sync.Mutex
	buffers         buffers
	// changed has the paths that have changed since the last check began.
	changed map[string]bool
	checked *snapshot
}

// snapshot is the result of one check. It never changes.
type snapshot struct {
	buffers buffers
	// projects has the project of each buffer that is in one, by the buffer's path.
	projects map[string]*project
}

func newWorkspace(config Config) *workspace {
	return &workspace{config: config, buffers: buffers{}, changed: map[string]bool{}, checked: &snapshot{}}
}

// update notes a change to a document, and to its buffer where edit is not nil.
func (w *workspace) update(document uri.URI, edit func(path string)) {
	if !document.IsFile() {
		return
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.changed[document.FsPath()] = true
	if edit != nil {
		edit(document.FsPath())
	}
}

func (w *workspace) set(document uri.URI, version int32, raw string) {
	w.update(document, func(path string) {
		f := newFile(path, raw)
		f.version = version
		w.buffers = w.buffers.with(f)
	})
}

func (w *workspace) open(params *protocol.DidOpenTextDocumentParams) error {
	w.set(params.TextDocument.URI, params.TextDocument.Version, params.TextDocument.Text)
	return nil
}

func (w *workspace) change(params *protocol.DidChangeTextDocumentParams) error {
	for _, change := range params.ContentChanges {
		whole, ok := change.(*protocol.TextDocumentContentChangeWholeDocument)
		if !ok {
			return errors.New("the server asked for the whole text, and got a part")
		}
		w.set(params.TextDocument.URI, params.TextDocument.Version, whole.Text)
	}
	return nil
}

func (w *workspace) save(params *protocol.DidSaveTextDocumentParams) error {
	w.update(params.TextDocument.URI, nil)
	return nil
}

func (w *workspace) close(params *protocol.DidCloseTextDocumentParams) error {
	w.update(params.TextDocument.URI, func(path string) {
		w.buffers = maps.Clone(w.buffers)
		delete(w.buffers, path)
	})
	return nil
}

func (w *workspace) touch(params *protocol.DidChangeWatchedFilesParams) error {
	for _, event := range params.Changes {
		w.update(event.URI, nil)
	}
	return nil
}

// buffer returns an open routine or test file as it is now, or nil.
func (w *workspace) buffer(document uri.URI) *file {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if f := w.buffers[document.FsPath()]; f != nil && document.IsFile() && f.isSource() {
		return f
	}
	return nil
}

// view returns what a buffer can refer to. It waits for no check, unless the
// buffer has had none yet.
func (w *workspace) view(f *file) *view {
	w.mutex.Lock()
	open, checked := w.buffers, w.checked
	w.mutex.Unlock()
	if checked.buffers[f.path] == nil {
		checked = w.check()
	}
	if p := checked.projects[f.path]; p != nil {
		return p.view(open.with(f))
	}
	return &view{files: []*file{f}}
}

// check compiles each open project in which something has changed.
func (w *workspace) check() *snapshot {
	w.checking.Lock()
	defer w.checking.Unlock()
	w.mutex.Lock()
	next, last, changed := &snapshot{buffers: w.buffers, projects: map[string]*project{}}, w.checked, slices.Collect(maps.Keys(w.changed))
	clear(w.changed)
	w.mutex.Unlock()
	if len(changed) == 0 {
		return last
	}
	before, after := map[string]*project{}, map[string]*project{}
	for _, p := range last.projects {
		before[p.dir] = p
	}
	roots := rootFinder{named: w.config.Dir, buffers: next.buffers, last: before, declares: map[string]bool{}}
	for path, f := range next.buffers {
		dir := roots.find(f)
		if dir == "" {
			continue
		}
		if after[dir] == nil {
			if after[dir] = before[dir]; after[dir] == nil || slices.ContainsFunc(changed, after[dir].dependsOn) {
				after[dir] = w.config.load(dir, next.buffers, before[dir])
			}
		}
		next.projects[path] = after[dir]
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.checked = next
	return next
}
