package gitfs

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"
)

// mostLinks is the number of symbolic links that os.Root follows in one path.
const mostLinks = 8

var errEscapes = errors.New("path escapes from parent")

// tree is a directory of a commit.
type tree struct {
	root *node
	read func(*node) ([]byte, error)
}

// node is a file, a link or a directory, and its own fs.FileInfo.
type node struct {
	name, object string
	mode         fs.FileMode
	size         int64
	parent       *node
	children     map[string]*node
}

func (n *node) Name() string       { return n.name }
func (n *node) Size() int64        { return n.size }
func (n *node) Mode() fs.FileMode  { return n.mode }
func (n *node) ModTime() time.Time { return time.Time{} }
func (n *node) IsDir() bool        { return n.mode.IsDir() }
func (n *node) Sys() any           { return nil }

func (n *node) adopt(child *node) {
	if n.children == nil {
		n.children = map[string]*node{}
	}
	n.children[child.name], child.parent = child, n
}

func (t *tree) add(name string, entry *node) {
	dir := t.root
	parts := strings.Split(name, "/")
	for _, part := range parts[:len(parts)-1] {
		if dir.children[part] == nil {
			dir.adopt(&node{name: part, mode: fs.ModeDir | 0o755})
		}
		dir = dir.children[part]
	}
	dir.adopt(entry)
}

// find returns the node at name. A link at its end is followed only on request.
func (t *tree) find(name string, follow bool) (*node, error) {
	if !fs.ValidPath(name) {
		return nil, fs.ErrInvalid
	}
	at, links := t.root, 0
	for parts := strings.Split(name, "/"); len(parts) > 0; {
		part := parts[0]
		parts = parts[1:]
		switch next := at.children[part]; {
		case !at.IsDir():
			return nil, syscall.ENOTDIR
		case part == "." || part == "":
		case part == ".." && at.parent == nil:
			return nil, errEscapes
		case part == "..":
			at = at.parent
		case next == nil:
			return nil, fs.ErrNotExist
		case next.mode&fs.ModeSymlink == 0 || len(parts) == 0 && !follow:
			at = next
		default:
			target, err := t.target(next, links)
			if err != nil {
				return nil, err
			}
			parts, links = append(target, parts...), links+1
		}
	}
	return at, nil
}

func (t *tree) target(link *node, followed int) ([]string, error) {
	if followed == mostLinks {
		return nil, syscall.ELOOP
	}
	target, err := t.read(link)
	if path.IsAbs(string(target)) {
		return nil, errEscapes
	}
	return strings.Split(string(target), "/"), err
}

func (t *tree) stat(op, name string, follow bool) (*node, error) {
	found, err := t.find(name, follow)
	if err != nil {
		return nil, &fs.PathError{Op: op, Path: name, Err: err}
	}
	named := *found
	named.name = path.Base(name)
	return &named, nil
}

func (t *tree) Stat(name string) (fs.FileInfo, error)  { return info(t.stat("stat", name, true)) }
func (t *tree) Lstat(name string) (fs.FileInfo, error) { return info(t.stat("lstat", name, false)) }

// info keeps a nil node from becoming a FileInfo that is not nil.
func info(n *node, err error) (fs.FileInfo, error) {
	if err != nil {
		return nil, err
	}
	return n, nil
}

func (t *tree) ReadLink(name string) (string, error) {
	link, err := t.stat("readlink", name, false)
	if err != nil {
		return "", err
	}
	if link.mode&fs.ModeSymlink == 0 {
		return "", &fs.PathError{Op: "readlink", Path: name, Err: fs.ErrInvalid}
	}
	target, err := t.read(link)
	return string(target), err
}

func (t *tree) Open(name string) (fs.File, error) {
	found, err := t.stat("open", name, true)
	if err != nil {
		return nil, err
	}
	return &file{tree: t, node: found, unlisted: slices.Sorted(maps.Keys(found.children))}, nil
}

// file is an open node. Its content is fetched by the first Read, so that a
// caller can refuse it by its size.
type file struct {
	tree     *tree
	node     *node
	content  *bytes.Reader
	unlisted []string
}

func (f *file) Stat() (fs.FileInfo, error) { return f.node, nil }
func (f *file) Close() error               { return nil }

func (f *file) Read(into []byte) (int, error) {
	if f.node.IsDir() {
		return 0, &fs.PathError{Op: "read", Path: f.node.name, Err: syscall.EISDIR}
	}
	if f.content == nil {
		content, err := f.tree.read(f.node)
		if err != nil {
			return 0, &fs.PathError{Op: "read", Path: f.node.name, Err: err}
		}
		f.content = bytes.NewReader(content)
	}
	return f.content.Read(into)
}

func (f *file) ReadDir(most int) ([]fs.DirEntry, error) {
	switch {
	case !f.node.IsDir():
		return nil, &fs.PathError{Op: "readdir", Path: f.node.name, Err: syscall.ENOTDIR}
	case most > 0 && len(f.unlisted) == 0:
		return nil, io.EOF
	case most <= 0 || most > len(f.unlisted):
		most = len(f.unlisted)
	}
	entries := make([]fs.DirEntry, most)
	for i, name := range f.unlisted[:most] {
		entries[i] = fs.FileInfoToDirEntry(f.node.children[name])
	}
	f.unlisted = f.unlisted[most:]
	return entries, nil
}
