package lsp

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"ravi/compiler"
)

// rootFinder says which project a file is in.
type rootFinder struct {
	// named is the directory from the command line, if there was one.
	named   string
	buffers buffers
	// last has the projects of the last check, whose files need no second reading.
	last map[string]*project
	// declares has the directories that have been looked at.
	declares map[string]bool
}

// find returns the directory of a file's project, or "". HCL that is another
// tool's has none, and so gets no findings.
func (r *rootFinder) find(f *file) string {
	if !f.isSource() {
		return ""
	}
	if r.named != "" && isVisibleIn(r.named, f.path) {
		return r.named
	}
	for dir := filepath.Dir(f.path); isVisibleIn(dir, f.path); dir = filepath.Dir(dir) {
		if r.declaresProject(dir) {
			return dir
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	if len(f.declared("routine")) > 0 {
		return filepath.Dir(f.path)
	}
	return ""
}

// nameIn returns the name of a path within a directory, with slashes.
func nameIn(dir, path string) (string, bool) {
	name, err := filepath.Rel(dir, path)
	return filepath.ToSlash(name), err == nil && filepath.IsLocal(name)
}

// isVisibleIn reports whether a path lies in a directory, with nothing hidden on the way.
func isVisibleIn(dir, path string) bool {
	name, inside := nameIn(dir, path)
	return inside && !strings.Contains("/"+name, "/.")
}

func (r *rootFinder) declaresProject(dir string) bool {
	if _, known := r.declares[dir]; !known {
		r.declares[dir] = r.look(dir)
	}
	return r.declares[dir]
}

func (r *rootFinder) look(dir string) bool {
	folder, err := openFolder(dir, r.buffers, r.last[dir])
	if err != nil {
		return false
	}
	defer folder.Close()
	entries, _ := folder.ReadDir(".") // what cannot be listed is no project
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		if !compiler.IsRoutineFile(entry.Name()) {
			return false
		}
		f := folder.read(entry.Name())
		return f != nil && len(f.declared("project")) > 0
	})
}
