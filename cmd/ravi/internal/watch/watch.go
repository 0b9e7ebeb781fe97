// Package watch notices when files that were read have changed. It looks at
// intervals, which also works on network and container mounts.
package watch

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"
)

const interval = 300 * time.Millisecond

// Files is a set of paths, each as it was when it was added. The zero value is empty.
type Files struct {
	mu sync.Mutex
	// seen has nil for a path that led nowhere.
	seen map[string]fs.FileInfo
}

// Add notes a path as it is now, unless it is known. Call it before reading the path.
func (f *Files) Add(path string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.seen == nil {
		f.seen = map[string]fs.FileInfo{}
	}
	if _, known := f.seen[path]; !known {
		f.seen[path] = look(path)
	}
}

// Record returns files, which holds the directory dir, such that whatever is asked of it is added.
func (f *Files) Record(dir string, files fs.FS) fs.FS { return recorder{f, dir, files} }

// AwaitChange returns true once something has changed and all has then been
// still for a moment, so that a save in progress is not read; false when ctx ends.
func (f *Files) AwaitChange(ctx context.Context) bool {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for hasChanged := false; ; {
		select {
		case <-ctx.Done():
			return false
		case <-ticker.C:
		}
		if f.lookAgain() {
			hasChanged = true
		} else if hasChanged {
			return true
		}
	}
}

// lookAgain reports whether anything differs from the last look.
func (f *Files) lookAgain() (differs bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for path, before := range f.seen {
		f.seen[path] = look(path)
		differs = differs || !isSame(before, f.seen[path])
	}
	return differs
}

func look(path string) fs.FileInfo {
	info, _ := os.Stat(path) // nil is a state like any other
	return info
}

func isSame(a, b fs.FileInfo) bool {
	if a == nil || b == nil {
		return a == b
	}
	return os.SameFile(a, b) && a.ModTime().Equal(b.ModTime()) && a.Size() == b.Size() && a.Mode() == b.Mode()
}

type recorder struct {
	*Files
	dir   string
	files fs.FS
}

func (r recorder) Open(name string) (fs.File, error) {
	r.Add(filepath.Join(r.dir, name))
	return r.files.Open(name)
}

func (r recorder) Stat(name string) (fs.FileInfo, error) {
	r.Add(filepath.Join(r.dir, name))
	return fs.Stat(r.files, name)
}
