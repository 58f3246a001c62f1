package embed

import (
	"errors"
	"fmt"
	"slices"

	ort "github.com/yalue/onnxruntime_go"

	"memorize/internal/model"
	"memorize/internal/record"
)

type encoder struct {
	tokenizer interface {
		// encode also returns the share of the words that the model can read.
		encode(text string) (ids []int64, read float32)
	}
	table   *table // nil if the graph has its own
	session *ort.DynamicAdvancedSession
	inputs  []string
	output  string
	pooling string
	// unpacked leaves the weights as the file has them, and not as the processor likes them.
	unpacked bool
}

func (e *encoder) open(path string, isDefault bool) error {
	if isDefault {
		e.inputs = model.English.Inputs
		e.output = model.English.Output
		if e.openDefault(path) == nil {
			return nil
		}
	}
	return e.openSession(path, func(options *ort.SessionOptions) error {
		if isDefault {
			return nil // asking for the names would load it twice
		}
		inputs, outputs, err := ort.GetInputOutputInfoWithOptions(path, options)
		if err != nil {
			return err
		}
		for _, input := range inputs {
			e.inputs = append(e.inputs, input.Name)
		}
		if !slices.Contains(e.inputs, "input_ids") || len(outputs) == 0 {
			return errors.New("it takes no input_ids")
		}
		e.output = outputs[0].Name
		return nil
	})
}

func (e *encoder) openSession(path string, before func(*ort.SessionOptions) error) error {
	options, err := ort.NewSessionOptions()
	if err != nil {
		return err
	}
	defer options.Destroy()
	// Texts run in parallel, on one thread each. An arena or a memory pattern
	// for every text length would only grow.
	err = errors.Join(
		options.SetIntraOpNumThreads(1),
		options.SetInterOpNumThreads(1),
		options.SetCpuMemArena(false),
		options.SetMemPattern(false),
		before(options),
	)
	if err != nil {
		return err
	}
	e.session, err = ort.NewDynamicAdvancedSession(path, e.inputs, []string{e.output}, options)
	return err
}

// embed runs one text. A quantised model scales by batch, so a batch would change its vectors.
func (e *encoder) embed(text string) (record.Vector, error) {
	ids, read := e.tokenizer.encode(text)
	var inputs []ort.Value
	var rows ort.Value
	if e.table != nil {
		var err error
		if rows, ids, err = e.table.rows(ids); err != nil {
			return record.Vector{}, err
		}
		defer rows.Destroy()
	}
	for _, name := range e.inputs {
		data := make([]int64, len(ids))
		switch name {
		case model.Multilingual.Table:
			inputs = append(inputs, rows)
			continue
		case "input_ids":
			data = ids
		case "attention_mask":
			data = slices.Repeat([]int64{1}, len(ids))
		}
		tensor, err := ort.NewTensor(ort.NewShape(1, int64(len(ids))), data)
		if err != nil {
			return record.Vector{}, err
		}
		defer tensor.Destroy()
		inputs = append(inputs, tensor)
	}
	outputs := []ort.Value{nil}
	if err := e.session.Run(inputs, outputs); err != nil {
		return record.Vector{}, fmt.Errorf("the model failed: %w", err)
	}
	defer outputs[0].Destroy()
	states, ok := outputs[0].(*ort.Tensor[float32])
	if !ok {
		return record.Vector{}, errors.New("the model's output is not float32")
	}
	shape := states.GetShape()
	width := int(shape[len(shape)-1])
	pooled := states.GetData()
	if e.pooling == model.First {
		pooled = pooled[:width]
	}
	return record.Vector{Values: meanDirection(pooled, width), Read: read}, nil
}

func meanDirection(states []float32, dimensions int) []float32 {
	mean := make([]float32, dimensions)
	for token := range slices.Chunk(states, dimensions) {
		for i, x := range token {
			mean[i] += x
		}
	}
	return record.Unit(mean)
}
