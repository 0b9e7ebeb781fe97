package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"ravi/cmd/ravi/internal/starter"
	"ravi/schema/fault"
)

// fileList is the files that a command wrote, or would write.
type fileList struct {
	Files []string `json:"files"`
}

func (l fileList) write(w io.Writer) {
	for _, file := range l.Files {
		fmt.Fprintln(w, printableLine(file))
	}
}

// replaceFile gives a file other content whole or not at all, and keeps its mode and any link to it.
func replaceFile(path string, content []byte) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".ravi-fmt-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(content)
	if err := errors.Join(err, draft.Chmod(info.Mode().Perm()), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// createAll writes new files, and none of them when one is there already.
func createAll(files []starter.File) (paths []string, err error) {
	for _, file := range files {
		if exists(file.Path) {
			return nil, fault.New(fault.Conflict, "nothing was written: there is already %s", file.Path)
		}
		paths = append(paths, file.Path)
	}
	for _, file := range files {
		if err := createFile(file); err != nil {
			return nil, fault.New(fault.InvalidInput, "writing %s: %v", file.Path, err)
		}
	}
	return paths, nil
}

func createFile(file starter.File) error {
	if err := os.MkdirAll(filepath.Dir(file.Path), 0o755); err != nil {
		return err
	}
	out, err := os.OpenFile(file.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, file.Mode)
	if err != nil {
		return err
	}
	_, err = out.Write(file.Content)
	return errors.Join(err, out.Close())
}
