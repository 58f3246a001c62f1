package embed

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"os"

	ort "github.com/yalue/onnxruntime_go"

	"memorize/internal/model"
)

// Four fifths of the second model are a table with a row for each token. Even mapped, a few thousand texts
// would bring most of it into memory. So the prepared graph takes it as an input, and gets only the rows of one text.
type table struct {
	file  *os.File
	start int64
}

// rows returns those of the tokens, and the ids that they have there.
func (t table) rows(ids []int64) (rows ort.Value, renumbered []int64, err error) {
	data := make([]uint8, len(ids)*model.Width)
	for i, id := range ids {
		if _, err := t.file.ReadAt(data[i*model.Width:(i+1)*model.Width], t.start+id*model.Width); err != nil {
			return nil, nil, err
		}
		renumbered = append(renumbered, int64(i))
	}
	rows, err = ort.NewTensor(ort.NewShape(int64(len(ids)), model.Width), data)
	return rows, renumbered, err
}

// The numbers of the fields of ONNX's protocol buffers that lead to the table.
const (
	modelGraph       = 7
	graphInitializer = 5
	graphInput       = 11
	tensorData       = 9
)

// A field is a place in a file. Its content starts after its number and its length.
type field struct{ start, content, end int64 }

// largest returns the longest field with a number inside another.
func largest(f io.ReaderAt, number uint64, inside field) (found field, err error) {
	const varint, sized = 0, 2
	for at := inside.content; at < inside.end; {
		var head [2 * binary.MaxVarintLen64]byte
		if _, err := f.ReadAt(head[:], at); err != nil && !errors.Is(err, io.EOF) {
			return found, err
		}
		key, keySize := binary.Uvarint(head[:])
		value, valueSize := binary.Uvarint(head[max(keySize, 0):])
		if keySize <= 0 || key&7 != varint && key&7 != sized {
			return found, errors.New("it is not the ONNX file that was expected")
		}
		next := field{start: at, content: at + int64(keySize+valueSize)}
		next.end = next.content
		if key&7 == sized {
			next.end += int64(value)
		}
		if key>>3 == number && next.end-next.start > found.end-found.start {
			found = next
		}
		at = next.end
	}
	return found, nil
}

func header(number, size int64) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(nil, uint64(number<<3|2)), uint64(size))
}

func message(number int64, parts ...[]byte) []byte {
	content := bytes.Join(parts, nil)
	return append(header(number, int64(len(content))), content...)
}

// tableInput is a ValueInfoProto for any number of rows of bytes.
func tableInput(name string) []byte {
	const firstVarint, uint8Type = 1 << 3, 2
	rows := message(1, message(2, []byte("rows")))
	columns := message(1, binary.AppendUvarint([]byte{firstVarint}, model.Width))
	tensor := message(1, []byte{firstVarint, uint8Type}, message(2, rows, columns))
	return message(graphInput, message(1, []byte(name)), message(2, tensor))
}

// withoutTable returns the model in f with an input in place of its largest tensor,
// and where that tensor's rows are in f.
func withoutTable(f *os.File, e model.Spec) (graphOnly io.Reader, start int64, err error) {
	graph, err := largest(f, modelGraph, field{end: e.Weights.Bytes})
	if err != nil {
		return nil, 0, err
	}
	tensor, err := largest(f, graphInitializer, graph)
	if err != nil {
		return nil, 0, err
	}
	data, err := largest(f, tensorData, tensor)
	if err != nil {
		return nil, 0, err
	}
	part := func(from, to int64) io.Reader { return io.NewSectionReader(f, from, to-from) }
	input := tableInput(e.Table)
	size := graph.end - graph.content - (tensor.end - tensor.start) + int64(len(input))
	return io.MultiReader(
		part(0, graph.start),
		bytes.NewReader(header(modelGraph, size)),
		part(graph.content, tensor.start),
		bytes.NewReader(input),
		part(tensor.end, e.Weights.Bytes),
	), data.content, nil
}
