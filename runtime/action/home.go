package action

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"ravi/schema"
	"ravi/schema/expr"
)

// home is the Runner's part of the state directory.
type home struct {
	// work holds the routines' working directories, which last.
	work string
	// The rest is made anew by each Runner.
	bin, shipped, inputs, record string
}

func makeHome(dir string) (home, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return home{}, err
	}
	if strings.ContainsRune(dir, filepath.ListSeparator) {
		return home{}, fmt.Errorf("the state directory %s has a colon in its path, so it cannot go into the PATH of steps", dir)
	}
	steps := filepath.Join(dir, "steps")
	return home{
		work:    filepath.Join(dir, "work"),
		bin:     filepath.Join(steps, "bin"),
		shipped: filepath.Join(steps, "shipped"),
		inputs:  filepath.Join(steps, "inputs"),
		record:  filepath.Join(steps, "supervisor"),
	}, os.MkdirAll(steps, 0o700)
}

// reset clears what an earlier runner left, which a crash may have torn.
func (h home) reset(executable string) error {
	for _, dir := range []string{h.bin, h.shipped, h.inputs} {
		if err := errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700)); err != nil {
			return err
		}
	}
	return os.Symlink(executable, filepath.Join(h.bin, "ravi"))
}

// workDir returns the working directory of a job's routine. The slug is for
// people; the digest keeps apart the names that slug alike.
func (h home) workDir(job Job) (string, error) {
	name := job.Project + "/" + job.Routine
	dir := filepath.Join(h.work, expr.Slug(name, 64)+"-"+schema.Digest([]byte(name))[:16])
	return dir, os.MkdirAll(dir, 0o700)
}
