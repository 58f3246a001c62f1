package model

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"memorize/internal/files"
	"memorize/internal/record"
)

// File is one of a model's, in its repository at huggingface.co.
type File struct {
	Path, SHA256 string
	Bytes        int64
}

// Spec is all that differs between models. The keys with JSON names are those of a SpecFile.
type Spec struct {
	// ID tells models apart, since vectors of two cannot be compared. It is set once a model is loaded.
	ID string `json:"-"`
	// Pooling says how the tokens' states become one vector: Mean or First.
	Pooling string `json:"pooling"`
	// A model may have been trained with these in front of a query and of a stored text.
	QueryPrefix    string `json:"query_prefix"`
	DocumentPrefix string `json:"document_prefix"`
	Cosines        Scale  `json:"cosines"`

	Download `json:"-"`
}

// The ways of pooling.
const (
	Mean  = "mean"
	First = "cls"
)

// Download describes a model that memorize can fetch.
type Download struct {
	Name, Repository, Revision string
	Version                    string // names its folders in the cache
	Weights, Tokenizer         File
	Inputs                     []string
	Output                     string
	// Table names the input to which the weights' table of tokens is turned, if that is too large to keep in memory.
	Table string
}

// Files lists what must be fetched.
func (d Download) Files() []File { return []File{d.Tokenizer, d.Weights} }

// Width is that of the two models that memorize fetches. No model gets more than MaxTokens of a text.
const (
	Width     = 384
	MaxTokens = 256
)

// English has a WordPiece tokenizer. Its space is the one in which all vectors are compared.
var English = Spec{
	Pooling: Mean,
	Cosines: closenessScale,
	Download: Download{
		Name:       "all-MiniLM-L6-v2",
		Repository: "Xenova/all-MiniLM-L6-v2",
		Revision:   "751bff37182d3f1213fa05d7196b954e230abad9",
		Version:    "751bff37",
		Weights: File{
			"onnx/model_quantized.onnx", "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1", 22_972_370,
		},
		Tokenizer: File{"tokenizer.json", "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0", 711_661},
		Inputs:    []string{"input_ids", "attention_mask", "token_type_ids"},
		Output:    "last_hidden_state",
	},
}

// DefaultID is what a store notes of vectors in that space.
const DefaultID = "839618ee2c26d045"

// Multilingual has a Unigram tokenizer. A matrix maps its vectors into English's space.
var Multilingual = Spec{
	Pooling: Mean,
	Cosines: Scale{0, 0.61, 0.89},
	Download: Download{
		Name:       "paraphrase-multilingual-MiniLM-L12-v2",
		Repository: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
		Revision:   "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
		Version:    "98a01d88",
		Weights: File{
			"onnx/model_quint8_avx2.onnx", "98a01d88b7de996cdea58c32ca71208c09968d143798814b2ea09d3439dc334f", 118_453_870,
		},
		Tokenizer: File{"tokenizer.json", "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8", 9_081_518},
		Inputs:    []string{"input_ids", "attention_mask", "token_type_ids"},
		Output:    "last_hidden_state",
		Table:     "embeddings.word_embeddings.weight_quantized",
	},
}

// SpecFile is the name of the file in which a folder describes its model.
const SpecFile = "memorize.json"

// SpecIn returns the spec of the model in dir. What its SpecFile leaves out is as for English.
func SpecIn(dir string) (Spec, error) {
	spec := English
	path := filepath.Join(dir, SpecFile)
	if dir == "" || !files.Exists(path) {
		return spec, nil
	}
	content, err := files.ReadText(path, files.MaxSettings)
	if err != nil {
		return spec, err
	}
	decoder := json.NewDecoder(strings.NewReader(content))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&spec); err != nil {
		return spec, fmt.Errorf("%s: %w", path, err)
	}
	if spec.Pooling != Mean && spec.Pooling != First {
		return spec, fmt.Errorf("%s: pooling is %.40q; use mean or cls", path, spec.Pooling)
	}
	if c := spec.Cosines; c.Unrelated >= c.Floor || c.Floor >= c.AskedAgain || c.AskedAgain >= 1 {
		return spec, fmt.Errorf("%s: the cosines must rise from unrelated over floor to asked_again, and stay below 1", path)
	}
	return spec, nil
}

// Identify sets the ID from the checksums of the model's files, and from all else that changes its vectors.
func (s *Spec) Identify(weights, tokenizer string) {
	s.ID = record.Hash(weights, tokenizer)
	if s.Pooling != Mean || s.DocumentPrefix != "" {
		s.ID = record.Hash(s.ID, s.Pooling, s.DocumentPrefix)
	}
}
