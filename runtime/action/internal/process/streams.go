package process

import (
	"io"
	"os"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// streams is the pipes of one program. Nothing here waits for the end of a
// pipe, which a process that left the group could put off for ever.
type streams struct {
	// theirs holds the program's ends: stdout, stderr and perhaps stdin.
	theirs    []int
	outlets   []outlet
	stdin     *os.File
	following bool
	copying   sync.WaitGroup
}

// outlet is our end of an output pipe.
type outlet struct {
	fd int
	to io.Writer
	// file owns fd once the pipe is being followed.
	file *os.File
}

func openStreams(c *Command) (*streams, error) {
	const read, write = 0, 1
	s := &streams{}
	for _, to := range []io.Writer{c.Stdout, c.Stderr} {
		fd, err := s.open(read)
		if err != nil {
			return nil, err
		}
		s.outlets = append(s.outlets, outlet{fd: fd, to: to})
	}
	if c.Stdin != "" {
		fd, err := s.open(write)
		if err != nil {
			return nil, err
		}
		s.stdin = os.NewFile(uintptr(fd), "stdin")
		s.copying.Go(func() {
			_, _ = s.stdin.WriteString(c.Stdin) // a program need not read it
			s.stdin.Close()
		})
	}
	return s, nil
}

// open makes a pipe and returns our end, which does not block. On failure it
// closes all.
func (s *streams) open(ours int) (int, error) {
	ends := make([]int, 2)
	err := pipe(ends)
	if err == nil {
		s.theirs = append(s.theirs, ends[1-ours])
		if _, err = unix.FcntlInt(uintptr(ends[ours]), syscall.F_SETFL, syscall.O_NONBLOCK); err != nil {
			closeAll(ends[ours])
		}
	}
	if err != nil {
		s.finish()
	}
	return ends[ours], err
}

// follow copies output as it comes.
func (s *streams) follow() {
	s.following = true
	for i := range s.outlets {
		o := &s.outlets[i]
		o.file = os.NewFile(uintptr(o.fd), "output")
		s.copying.Go(func() { _, _ = io.Copy(o.to, o.file) }) // until the deadline that finish sets
	}
}

// finish takes what is in the pipes now, and closes them.
func (s *streams) finish() {
	if s.stdin != nil {
		s.stdin.Close()
	}
	for _, o := range s.outlets {
		if o.file != nil {
			_ = o.file.SetReadDeadline(time.Unix(1, 0)) // a pipe that does not block takes one
		}
	}
	s.copying.Wait()
	for _, o := range s.outlets {
		o.drain()
		if o.file != nil {
			o.file.Close()
		} else {
			closeAll(o.fd)
		}
	}
	closeAll(s.theirs...)
}

func (o outlet) drain() {
	const largestPipe = 1 << 20
	buffer := make([]byte, 512)
	for total := 0; total < largestPipe; {
		n, _ := syscall.Read(o.fd, buffer)
		if n <= 0 {
			return
		}
		_, _ = o.to.Write(buffer[:n])
		if total += n; n == len(buffer) {
			buffer = make([]byte, 4*n)
		}
	}
}
