package compiler

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"ravi/compiler/source"
	"ravi/compiler/syntax"
	"ravi/internal/parallel"
)

// OpenDir opens a project's directory. No path leads out of it, not even
// through a symbolic link.
func OpenDir(dir string) (fs.FS, io.Closer, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, nil, fmt.Errorf("opening the project %s: %w", dir, cause(err))
	}
	return root.FS(), root, nil
}

const testSuffix = ".test.hcl"

// IsRoutineFile reports whether a file of that base name holds routines.
func IsRoutineFile(name string) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(name, ".hcl") && !strings.HasSuffix(name, testSuffix) && !strings.HasPrefix(name, ".")
}

// IsTestFile reports whether a file of that base name holds tests.
func IsTestFile(name string) bool {
	return strings.HasSuffix(strings.ToLower(name), testSuffix) && !strings.HasPrefix(name, ".")
}

// ReadSource reads a source file, unless it is too large or not a regular file.
func ReadSource(files fs.FS, name string) ([]byte, error) {
	return readLimited(files, name, syntax.MaxFileSize)
}

// SourceFiles lists a project's routine files and test files, in path order.
// Hidden files and folders are left out.
func SourceFiles(files fs.FS) (routines, tests []string, err error) {
	err = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		hidden := name != "." && strings.HasPrefix(entry.Name(), ".")
		switch {
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden || entry.IsDir():
		case IsRoutineFile(entry.Name()):
			routines = append(routines, name)
		case IsTestFile(entry.Name()):
			tests = append(tests, name)
		}
		return nil
	})
	return routines, tests, err
}

// parseAll returns the bodies of the files that parse.
func (u *unit) parseAll() []*hclsyntax.Body {
	names, _, err := SourceFiles(u.files.fsys)
	switch {
	case err != nil:
		u.partial = true
		u.fail(hcl.Range{}, "the project cannot be listed: "+err.Error(), "")
	case len(names) == 0:
		u.partial = true
		u.fail(hcl.Range{}, "there is no *.hcl file here", "Run ravi in a project's directory, or start one with ravi init.")
	}
	return u.parse(names)
}

func (u *unit) parse(names []string) []*hclsyntax.Body {
	texts := make([][]byte, len(names))
	bodies := make([]*hclsyntax.Body, len(names))
	findings := make([][]source.Finding, len(names))
	parallel.Each(len(names), func(i int) {
		raw, err := ReadSource(u.files.fsys, names[i])
		if err != nil {
			findings[i] = []source.Finding{source.Error(syntax.Start(names[i]), err.Error(), "")}
			return
		}
		texts[i] = syntax.Clean(raw)
		bodies[i], findings[i] = syntax.File(names[i], texts[i])
	})
	parsed := bodies[:0]
	for i, body := range bodies {
		u.sources.Files[names[i]] = texts[i]
		u.findings = append(u.findings, findings[i]...)
		if body == nil {
			u.partial = true
		} else {
			parsed = append(parsed, body)
		}
	}
	return parsed
}

// resolve returns the path within the project of a name that a source file uses.
func resolve(from, name string) (string, error) {
	resolved := path.Join(path.Dir(from), name)
	if path.IsAbs(name) || !fs.ValidPath(resolved) {
		return "", fmt.Errorf("%q is outside the project", name)
	}
	return resolved, nil
}

// sizeOf looks before anything is opened, since opening a pipe would wait for ever.
func sizeOf(fsys fs.FS, name string, limit int64) (int64, error) {
	info, err := fs.Stat(fsys, name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return 0, fmt.Errorf("there is no file %q", name)
	case err != nil:
		return 0, unreadable(name, err)
	case !info.Mode().IsRegular():
		return 0, fmt.Errorf("%q is not a regular file", name)
	case info.Size() > limit:
		return 0, fmt.Errorf("%q is over the limit of %d MiB", name, limit>>20)
	}
	return info.Size(), nil
}

func readLimited(fsys fs.FS, name string, limit int64) ([]byte, error) {
	if _, err := sizeOf(fsys, name, limit); err != nil {
		return nil, err
	}
	content, err := fs.ReadFile(fsys, name)
	if err != nil {
		return nil, unreadable(name, err)
	}
	return content, nil
}

func unreadable(name string, err error) error {
	return fmt.Errorf("%q cannot be read: %w", name, cause(err))
}

// cause leaves out the system call and the path, which the caller names better.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
