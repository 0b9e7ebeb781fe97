package process

import (
	"bytes"
	"encoding/gob"
	"errors"
	"net"
	"os"
	"sync"
	"syscall"
)

// order is a message from the runner: a program to start, a renewed lease or,
// with neither, the id of a program to stop.
type order struct {
	ID      uint64
	Program *Program
	// Streams counts the descriptors that come with Program: stdout, stderr and
	// perhaps stdin.
	Streams int
	Lease   *lease
}

// report is the supervisor's answer to a start, sent once the program's whole
// group has ended. Its first message is an empty one, to say that it is up.
type report struct {
	ID     uint64
	Errno  syscall.Errno
	Status syscall.WaitStatus
	Cut    Cut
}

const maxStreams = 3

// wire carries messages, and descriptors beside them, over a Unix socket.
// Anyone may send; one goroutine receives.
type wire struct {
	conn *net.UnixConn

	sending sync.Mutex
	out     bytes.Buffer
	encoder *gob.Encoder

	decoder *gob.Decoder
	control []byte
	arrived []int
}

// newWire takes over socket.
func newWire(socket *os.File) (*wire, error) {
	defer socket.Close()
	conn, err := net.FileConn(socket)
	if err != nil {
		return nil, err
	}
	unixConn, ok := conn.(*net.UnixConn)
	if !ok {
		return nil, errors.Join(errors.New("not a Unix socket"), conn.Close())
	}
	w := &wire{conn: unixConn, control: make([]byte, syscall.CmsgSpace(4*maxStreams))}
	w.encoder, w.decoder = gob.NewEncoder(&w.out), gob.NewDecoder(w)
	return w, nil
}

// send fails only when the other side has not got the whole message.
func (w *wire) send(message any, descriptors ...int) error {
	w.sending.Lock()
	defer w.sending.Unlock()
	w.out.Reset()
	if err := w.encoder.Encode(message); err != nil {
		return err
	}
	var rights []byte
	if len(descriptors) > 0 {
		rights = syscall.UnixRights(descriptors...)
	}
	n, _, err := w.conn.WriteMsgUnix(w.out.Bytes(), rights, nil)
	if err == nil && n < w.out.Len() {
		_, err = w.conn.Write(w.out.Bytes()[n:])
	}
	return err
}

// Read feeds the decoder, and keeps the descriptors that come along.
func (w *wire) Read(p []byte) (int, error) {
	n, controlSize, _, _, err := w.conn.ReadMsgUnix(p, w.control)
	if err != nil {
		return 0, err
	}
	messages, err := syscall.ParseSocketControlMessage(w.control[:controlSize])
	for i := range messages {
		descriptors, err := syscall.ParseUnixRights(&messages[i])
		if err != nil {
			return n, err
		}
		w.arrived = append(w.arrived, descriptors...)
	}
	return n, err
}

// take returns the descriptors of the message that was just received.
func (w *wire) take(count int) ([]int, error) {
	if len(w.arrived) < count {
		return nil, errors.New("a step's streams did not arrive: too many open files")
	}
	taken := w.arrived[:count:count]
	w.arrived = w.arrived[count:]
	return taken, nil
}
