package action

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"ravi/runtime/action/internal/mask"
)

const (
	secretPrefix  = "RAVI_SECRET_"
	byteOrderMark = "\uFEFF"
	// maxSmallFile bounds a secret's file and an env file.
	maxSmallFile = 1 << 20
)

// secrets reads the runner's secrets, and knows how to hide them all.
type secrets struct {
	fromEnv map[string]string
	dir     string

	mu       sync.Mutex
	known    map[string]string
	all      mask.Masker
	listedAt time.Time
}

func newSecrets(environ []string, dir string) *secrets {
	s := &secrets{fromEnv: map[string]string{}, dir: dir}
	for _, variable := range environ {
		if rest, ok := strings.CutPrefix(variable, secretPrefix); ok {
			name, value, _ := strings.Cut(rest, "=")
			s.fromEnv[name] = value
		}
	}
	return s
}

// Secret returns one of the runner's secrets as a step would get it now.
func (r *Runner) Secret(name string) (string, error) { return r.secrets.read(name) }

// read returns a secret as it is now. An empty one counts as not set.
func (s *secrets) read(name string) (string, error) {
	if value := s.fromEnv[name]; value != "" {
		return value, nil
	}
	if s.dir != "" && filepath.IsLocal(name) {
		value, err := readSmallFile(filepath.Join(s.dir, name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", fmt.Errorf("reading secret.%s: %w", name, err)
		}
		if value = strings.TrimRight(value, "\r\n"); value != "" {
			return value, nil
		}
	}
	return "", fmt.Errorf("secret.%[1]s is not set: give the runner %[2]s%[1]s, or a file %[1]s in --secrets-dir", name, secretPrefix)
}

// masker hides the secrets that a step uses, and every other that is long
// enough not to turn up by chance.
func (s *secrets) masker(used map[string]string) mask.Masker {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.listedAt) > time.Second {
		s.list()
	}
	masker := s.all
	for name, value := range used {
		if s.known[name] != value {
			masker = masker.With(name, value)
		}
	}
	return masker
}

// list passes over what it cannot read: a step that needs it is told why.
func (s *secrets) list() {
	names := slices.Collect(maps.Keys(s.fromEnv))
	if s.dir != "" {
		entries, _ := os.ReadDir(s.dir)
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
	}
	current := map[string]string{}
	for _, name := range names {
		if value, _ := s.read(name); len(value) >= mask.Telling {
			current[name] = value
		}
	}
	s.listedAt = time.Now()
	if maps.Equal(current, s.known) {
		return
	}
	s.known, s.all = current, mask.Masker{}
	for _, name := range slices.Sorted(maps.Keys(current)) {
		s.all = s.all.With(name, current[name])
	}
}

// readSmallFile returns a text file without its byte order mark.
func readSmallFile(path string) (string, error) {
	// Opening a named pipe would wait for ever.
	if info, err := os.Stat(path); err == nil && info.Mode()&fs.ModeNamedPipe != 0 {
		return "", fmt.Errorf("%s is a pipe, not a file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxSmallFile+1))
	if len(content) > maxSmallFile {
		return "", fmt.Errorf("%s is over the limit of 1 MiB", path)
	}
	return strings.TrimPrefix(string(content), byteOrderMark), err
}
