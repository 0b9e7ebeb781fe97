package action

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"ravi/schema"
)

// layoutLife is how long an unused layout is kept.
const layoutLife = time.Hour

// shipments lays out shipped files, once for each distinct set.
type shipments struct {
	dir    string
	blob   func(ctx context.Context, hash string) ([]byte, error)
	logger *slog.Logger

	mu      sync.Mutex
	layouts map[string]*layout
	made    int
}

// layout is one set of files on disk. No step sees it until it is whole.
type layout struct {
	dir string
	// users and usedAt belong to shipments.mu.
	users  int
	usedAt time.Time

	filling sync.Mutex
	// kinds is nil until the files are there.
	kinds map[string]scriptKind
}

// scriptKind says how a file would run as a script.
type scriptKind int

const (
	notShipped scriptKind = iota
	forShell
	selfRunning
	savedForWindows
)

// acquire returns the layout of files, which stays until it is released.
func (s *shipments) acquire(ctx context.Context, files []schema.File) (*layout, error) {
	var listing []byte
	for _, file := range files {
		listing = append(append(append(append(listing, file.Path...), 0), file.Hash...), 0)
	}
	s.mu.Lock()
	l := s.layouts[string(listing)]
	if l == nil {
		s.removeUnused(time.Now().Add(-layoutLife))
		s.made++
		l = &layout{dir: filepath.Join(s.dir, strconv.Itoa(s.made))}
		s.layouts[string(listing)] = l
	}
	l.users++
	s.mu.Unlock()
	if err := s.fill(ctx, l, files); err != nil {
		s.release(l)
		return nil, fmt.Errorf("laying out the shipped files: %w", err)
	}
	return l, nil
}

func (s *shipments) release(l *layout) {
	s.mu.Lock()
	defer s.mu.Unlock()
	l.users--
	l.usedAt = time.Now()
}

// removeUnused runs when a layout is added, so their number stays bounded.
func (s *shipments) removeUnused(before time.Time) {
	for listing, l := range s.layouts {
		if l.users == 0 && l.usedAt.Before(before) {
			delete(s.layouts, listing)
			if err := os.RemoveAll(l.dir); err != nil {
				s.logger.Warn("could not remove shipped files that are no longer used", "error", err)
			}
		}
	}
}

func (s *shipments) fill(ctx context.Context, l *layout, files []schema.File) error {
	l.filling.Lock()
	defer l.filling.Unlock()
	if l.kinds != nil {
		return nil
	}
	if err := os.MkdirAll(l.dir, 0o700); err != nil {
		return err
	}
	kinds := make(map[string]scriptKind, len(files))
	for _, file := range files {
		content, err := s.write(ctx, l.dir, file)
		if err != nil {
			return errors.Join(fmt.Errorf("%s: %w", file.Path, err), os.RemoveAll(l.dir))
		}
		kinds[file.Path] = kindOfScript(content)
	}
	l.kinds = kinds
	return nil
}

func (s *shipments) write(ctx context.Context, dir string, file schema.File) ([]byte, error) {
	if !filepath.IsLocal(file.Path) {
		return nil, errors.New("the path leaves the project")
	}
	content, err := s.blob(ctx, file.Hash)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, file.Path)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	// Any file may be a program that a script calls.
	return content, os.WriteFile(path, content, 0o555)
}

func kindOfScript(content []byte) scriptKind {
	first, _, _ := bytes.Cut(content, []byte("\n"))
	switch {
	case bytes.HasSuffix(first, []byte("\r")) || bytes.HasPrefix(first, []byte(byteOrderMark)):
		return savedForWindows
	case bytes.HasPrefix(first, []byte("#!")):
		return selfRunning
	}
	return forShell
}

// command returns the arguments that run a shipped script.
func (l *layout) command(script string) ([]string, error) {
	switch path := filepath.Join(l.dir, script); l.kinds[script] {
	case selfRunning:
		return []string{path}, nil
	case forShell:
		return []string{shellPath, path}, nil
	case savedForWindows:
		return nil, fmt.Errorf("script %s has CRLF line ends or a byte order mark, which keep it from running: save it with LF, without the mark", script)
	}
	return nil, fmt.Errorf("script %s was not shipped with the job", script)
}
