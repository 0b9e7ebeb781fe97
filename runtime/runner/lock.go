package runner

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"

	"ravi/schema/fault"
)

// lockState makes this process the one runner of a state directory, until the
// file is closed or the process ends.
func lockState(dir, advice string) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(filepath.Join(dir, "runner.lock"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
		return file, nil
	}
	if errors.Is(err, syscall.EWOULDBLOCK) {
		err = fault.New(fault.Conflict, "another runner is already serving %s", dir).Try(advice)
	}
	return nil, errors.Join(err, file.Close())
}
