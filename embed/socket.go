package embed

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"memorize/internal/files"
	"memorize/internal/model"
	"memorize/internal/record"
)

// A server lends its loaded model to hooks over a Unix socket. The caller
// writes a text and closes its side. The reply is the model's ID and then, as
// little-endian float32, the vector's Read, its Source and its Values.

const (
	idBytes    = 16
	floatBytes = 4
	protocol   = "2" // a server of another lends nothing
)

// describe returns a model's spec, and the start of its sockets' names. That goes by the
// file's place, size and time, which is much faster than its checksum.
func describe(o Options) (spec model.Spec, prefix string, err error) {
	path, err := ModelPath(o.Dir)
	if err != nil {
		return spec, "", err
	}
	spec, err = model.SpecIn(o.Dir)
	name := record.Hash(protocol, path, files.Stamp(path), spec.Pooling, spec.DocumentPrefix, fmt.Sprint(o.EnglishOnly))
	return spec, name[:8] + "-", err
}

// Lend serves m on a socket in dir until the result is closed, and calls used for each request.
func (m *Model) Lend(dir string, used func()) (io.Closer, error) {
	_, prefix, err := describe(m.options)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.Chmod(dir, 0o700)); err != nil {
		return nil, err
	}
	path := filepath.Join(dir, fmt.Sprint(prefix, os.Getpid(), ".sock"))
	os.Remove(path) // left by a killed server that had our pid
	listener, err := net.Listen("unix", path)
	if err != nil {
		return nil, err
	}
	go func() {
		for {
			conn, err := listener.Accept()
			if errors.Is(err, net.ErrClosed) {
				return
			}
			if err != nil {
				time.Sleep(100 * time.Millisecond) // as when the process is out of files for now
				continue
			}
			used()
			go m.answer(conn)
		}
	}()
	return listener, nil
}

// answer closes the connection without a vector on any failure, which the caller reports.
func (m *Model) answer(conn net.Conn) {
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(5 * time.Second))
	_, _ = conn.Write(m.reply(conn))
}

func (m *Model) reply(request io.Reader) []byte {
	id := []byte(m.ID)
	text, err := io.ReadAll(io.LimitReader(request, maxTextBytes))
	if err != nil || len(text) == 0 {
		return id
	}
	v, err := m.embed(string(text)) // the caller has added its prefix
	if err != nil {
		return id
	}
	reply, _ := binary.Append(id, binary.LittleEndian, append([]float32{v.Read, float32(v.Source)}, v.Values...))
	return reply
}

// Borrow returns the model of a running server that lends it in dir, or nil. The server gets patience for each vector.
func Borrow(dir string, o Options, patience time.Duration) *Model {
	spec, prefix, err := describe(o)
	if err != nil {
		return nil
	}
	entries, _ := os.ReadDir(dir) // no folder, no server
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		id, err := ask(path, "", patience/5)
		switch {
		case errors.Is(err, errRefused):
			os.Remove(path) // its server was killed
		case errors.Is(err, os.ErrDeadlineExceeded):
			return nil // loading the model is faster than trying more stopped servers
		case err == nil && len(id) == idBytes:
			spec.ID = string(id)
			return &Model{
				Spec:  spec,
				embed: func(text string) (record.Vector, error) { return askVector(path, text, patience) },
			}
		}
	}
	return nil
}

func askVector(path, text string, patience time.Duration) (record.Vector, error) {
	reply, err := ask(path, cmp.Or(text, " "), patience)
	if err != nil {
		return record.Vector{}, err
	}
	if len(reply) <= idBytes+2*floatBytes {
		return record.Vector{}, errors.New("the running server gave no vector")
	}
	values := make([]float32, (len(reply)-idBytes)/floatBytes)
	_, err = binary.Decode(reply[idBytes:], binary.LittleEndian, values)
	return record.Vector{Read: values[0], Source: record.Source(values[1]), Values: values[2:]}, err
}

func ask(path, text string, limit time.Duration) ([]byte, error) {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: path, Net: "unix"})
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(limit))
	if _, err := io.WriteString(conn, text); err != nil {
		return nil, err
	}
	if err := conn.CloseWrite(); err != nil {
		return nil, err
	}
	return io.ReadAll(conn)
}
