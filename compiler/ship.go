package compiler

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"

	"ravi/compiler/syntax"
	"ravi/schema"
	"ravi/schema/suggest"
)

const maxShipped = 32 << 20

// memo computes the value of each key once, however many goroutines ask.
type memo[K comparable, V any] struct{ results sync.Map }

func (m *memo[K, V]) get(key K, compute func() (V, error)) (V, error) {
	result, found := m.results.Load(key)
	if !found {
		result, _ = m.results.LoadOrStore(key, sync.OnceValues(compute))
	}
	return result.(func() (V, error))()
}

// projectFiles reads the files that source files name.
type projectFiles struct {
	fsys     fs.FS
	texts    memo[string, []byte]
	raws     memo[string, []byte]
	globs    memo[[2]string, []string]
	shipped  memo[shippedAs, schema.File]
	size     atomic.Int64
	contents sync.Map // by hash
}

type shippedAs struct {
	path   string
	script bool
}

func (f *projectFiles) text(from, name string) ([]byte, error) {
	resolved, err := resolve(from, name)
	if err != nil {
		return nil, err
	}
	return f.texts.get(resolved, func() ([]byte, error) {
		raw, err := readLimited(f.fsys, resolved, syntax.MaxFileSize)
		return syntax.Clean(raw), err
	})
}

// tooLarge reports whether the shipped files are over their limit, past which
// no more of them are read.
func (f *projectFiles) tooLarge() bool { return f.size.Load() > maxShipped }

func (f *projectFiles) ship(name string, script bool) (schema.File, error) {
	return f.shipped.get(shippedAs{name, script}, func() (schema.File, error) {
		content, err := f.raws.get(name, func() ([]byte, error) {
			size, err := sizeOf(f.fsys, name, maxShipped)
			if err != nil || f.size.Add(size) > maxShipped {
				return nil, err
			}
			return readLimited(f.fsys, name, maxShipped)
		})
		if err != nil {
			return schema.File{}, err
		}
		content = runnable(content, script)
		file := schema.File{Path: name, Hash: schema.Digest(content)}
		f.contents.Store(file.Hash, content)
		return file, nil
	})
}

// runnable undoes what a Windows checkout does to a script, which would change
// the plan and break its first line. Other files ship as they are.
func runnable(content []byte, script bool) []byte {
	text := bytes.TrimPrefix(content, []byte("\ufeff"))
	if !script && !bytes.HasPrefix(text, []byte("#!")) || !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return content
	}
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
}

func (f *projectFiles) blobs() map[string][]byte {
	blobs := map[string][]byte{}
	for hash, content := range f.contents.Range {
		blobs[hash.(string)] = content.([]byte)
	}
	return blobs
}

// glob returns the paths of the files that match a pattern in a source file.
func (f *projectFiles) glob(from, pattern string) ([]string, error) {
	if _, err := resolve(from, pattern); err != nil {
		return nil, err
	}
	// The folder is kept apart, so that its name is not read as a pattern.
	dir, rest := path.Dir(from), path.Clean(pattern)
	for strings.HasPrefix(rest, "../") {
		dir, rest = path.Dir(dir), rest[len("../"):]
	}
	return f.globs.get([2]string{dir, rest}, func() ([]string, error) {
		folder, err := fs.Sub(f.fsys, dir)
		if err != nil {
			return nil, unreadable(dir, err)
		}
		matches, err := doublestar.Glob(folder, rest,
			doublestar.WithFilesOnly(), doublestar.WithNoHidden(), doublestar.WithNoFollow(), doublestar.WithFailOnIOErrors())
		if err != nil {
			return nil, fmt.Errorf("the glob %q cannot be matched: %w", rest, cause(err))
		}
		for i, match := range matches {
			matches[i] = path.Join(dir, match)
		}
		return matches, nil
	})
}

// nearest advises on a name that is no file.
func (f *projectFiles) nearest(from, name string) string {
	const general = "A path is relative to the file that names it, and stays within the project."
	resolved, err := resolve(from, name)
	if err != nil {
		return general
	}
	if info, err := fs.Stat(f.fsys, resolved); err == nil && info.IsDir() {
		return fmt.Sprintf("That is a folder. To ship what is in it, put %q in files.", path.Join(name, "**"))
	}
	// A folder that cannot be listed has no names to offer.
	entries, _ := fs.ReadDir(f.fsys, path.Dir(resolved))
	var names []string
	for _, entry := range entries {
		if entry.Name() != path.Base(resolved) {
			names = append(names, entry.Name())
		}
	}
	if near := suggest.Nearest(path.Base(resolved), names); len(near) > 0 {
		return fmt.Sprintf("Did you mean %q?", path.Join(path.Dir(name), near[0]))
	}
	return general
}

// globbed ships the files that a routine lists, sorted by path.
func (r *reader) globbed() []schema.File {
	var files []schema.File
	from := r.block.TypeRange.Filename
	for i, pattern := range r.texts("files") {
		matches, err := r.files.glob(from, pattern)
		if err == nil && len(matches) == 0 {
			err = fmt.Errorf("no file matches %q", pattern)
		}
		for _, match := range matches {
			if err == nil {
				var file schema.File
				file, err = r.files.ship(match, false)
				files = append(files, file)
			}
		}
		if err != nil {
			r.fail(r.itemAt("files", i), err.Error(), r.files.nearest(from, pattern))
		}
	}
	return byPath(files)
}

// shipment joins scripts to the files of their routine.
func shipment(from string, scripts, files []schema.File) schema.Shipment {
	if len(scripts) > 0 {
		files = byPath(slices.Concat(scripts, files))
	}
	if dir := path.Dir(from); len(files) > 0 && dir != "." {
		return schema.Shipment{Dir: dir, Files: files}
	}
	return schema.Shipment{Files: files}
}

// byPath sorts files, and keeps the first of each path.
func byPath(files []schema.File) []schema.File {
	slices.SortStableFunc(files, func(a, b schema.File) int { return cmp.Compare(a.Path, b.Path) })
	return slices.CompactFunc(files, func(a, b schema.File) bool { return a.Path == b.Path })
}
