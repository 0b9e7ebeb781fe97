package cli

import (
	"bufio"
	"encoding/gob"
	"io"
	"os"
)

// A chunk of events is one transaction, short enough to keep no job waiting.
const (
	chunkEvents = 1000
	chunkBytes  = 4 << 20
)

// spool keeps payloads in chunks: the last in memory, the others in a file with no name.
type spool struct {
	count int

	chunk [][]byte
	bytes int

	file    *os.File
	encoder *gob.Encoder
	spilled int
}

func (s *spool) add(_ int, payload []byte) error {
	if len(s.chunk) == chunkEvents || s.bytes+len(payload) > chunkBytes {
		if err := s.spill(); err != nil {
			return err
		}
	}
	s.chunk, s.bytes, s.count = append(s.chunk, payload), s.bytes+len(payload), s.count+1
	return nil
}

func (s *spool) spill() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "ravi-emit-"); err != nil {
			return err
		}
		if err := os.Remove(s.file.Name()); err != nil {
			return err
		}
		s.encoder = gob.NewEncoder(s.file)
	}
	err = s.encoder.Encode(s.chunk)
	s.chunk, s.bytes, s.spilled = s.chunk[:0], 0, s.spilled+1
	return err
}

func (s *spool) each(take func([][]byte) error) error {
	if s.file != nil {
		if _, err := s.file.Seek(0, io.SeekStart); err != nil {
			return err
		}
		decoder := gob.NewDecoder(bufio.NewReader(s.file))
		for range s.spilled {
			var chunk [][]byte
			if err := decoder.Decode(&chunk); err != nil {
				return err
			}
			if err := take(chunk); err != nil {
				return err
			}
		}
	}
	return take(s.chunk)
}

func (s *spool) close() error {
	if s.file == nil {
		return nil
	}
	return s.file.Close()
}
