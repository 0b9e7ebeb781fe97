package lsp

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing/fstest"
)

// overlay is a directory with the editor's buffers laid over it. A buffer need
// not have been saved yet, nor its folder made.
type overlay struct {
	disk    fs.FS
	buffers fstest.MapFS
}

func (o overlay) Open(name string) (fs.File, error) {
	return o.holder(name).Open(name)
}

// Stat opens nothing, since opening a pipe would wait for ever.
func (o overlay) Stat(name string) (fs.FileInfo, error) {
	return fs.Stat(o.holder(name), name)
}

func (o overlay) holder(name string) fs.FS {
	if o.buffers[name] != nil {
		return o.buffers
	}
	if _, err := fs.Stat(o.disk, name); errors.Is(err, fs.ErrNotExist) {
		return o.buffers
	}
	return o.disk
}

func (o overlay) ReadDir(name string) ([]fs.DirEntry, error) {
	saved, err := fs.ReadDir(o.disk, name)
	unsaved, unsavedErr := o.buffers.ReadDir(name)
	if err != nil && (unsavedErr != nil || !errors.Is(err, fs.ErrNotExist)) {
		return nil, err
	}
	entries := slices.Concat(unsaved, saved)
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return slices.CompactFunc(entries, func(a, b fs.DirEntry) bool { return a.Name() == b.Name() }), nil
}
