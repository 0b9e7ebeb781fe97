package api

import (
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
)

const (
	socketName = "ravi.sock"
	// longestSocketPath is what fits in a socket address on macOS; Linux has a little more.
	longestSocketPath = 103
)

// Socket is a runner's listening socket.
type Socket struct {
	net.Listener
	Path string
	// made lists what to remove when it closes.
	made []string
}

// Listen opens the socket of a state directory whose lock the caller holds.
func Listen(state string) (*Socket, error) {
	name, err := filepath.Abs(filepath.Join(state, socketName))
	if err != nil {
		return nil, err
	}
	if err := os.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	s := &Socket{Path: name}
	if len(name) > longestSocketPath {
		// The socket goes where its path is short, and a link leads there.
		dir, err := os.MkdirTemp("/tmp", "ravi-")
		if err != nil {
			return nil, err
		}
		s.Path, s.made = filepath.Join(dir, socketName), []string{name, dir}
		if err := os.Symlink(s.Path, name); err != nil {
			return nil, err
		}
	}
	if s.Listener, err = net.Listen("unix", s.Path); err != nil {
		return nil, err
	}
	// The directory may be one that its owner made, and left open to others.
	return s, os.Chmod(s.Path, 0o600)
}

// Close stops listening, and leaves nothing behind.
func (s *Socket) Close() error {
	err := s.Listener.Close()
	for _, path := range s.made {
		err = errors.Join(err, os.Remove(path))
	}
	return err
}

// findSocket returns where a state directory's runner listens, if one may be up.
func findSocket(state string) (path string, found bool) {
	path, err := filepath.EvalSymlinks(filepath.Join(state, socketName))
	return path, err == nil
}
