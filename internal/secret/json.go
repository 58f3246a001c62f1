package secret

import (
	"encoding/json"
	"slices"
	"strings"
)

// Found redacts several texts, and gathers what it replaced in them.
type Found struct {
	Kinds []string
	count int
}

func (f *Found) note(s string, kinds []string) string {
	f.count += len(kinds)
	for _, kind := range kinds {
		if !slices.Contains(f.Kinds, kind) {
			f.Kinds = append(f.Kinds, kind)
		}
	}
	return s
}

// Text is Redact.
func (f *Found) Text(s string) string { return f.note(Redact(s)) }

// JSON redacts a value that stands under key, which may be "". Without a secret, it keeps its spelling.
func (f *Found) JSON(key, text string) (string, error) {
	var value any
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		return "", err
	}
	before := f.count
	value = f.value(key, value)
	if f.count == before {
		return text, nil
	}
	redacted, err := json.Marshal(value)
	return string(redacted), err
}

func (f *Found) value(key string, value any) any {
	switch v := value.(type) {
	case map[string]any:
		object := map[string]any{}
		for key, member := range v {
			object[f.Text(key)] = f.value(key, member)
		}
		return object
	case []any:
		for i, item := range v {
			v[i] = f.value(key, item)
		}
	case string:
		return f.note(RedactValue(key, v))
	}
	return value
}
