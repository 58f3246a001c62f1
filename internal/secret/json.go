package secret

import (
	"encoding/json"
	"slices"
	"strings"
)

// Found takes secrets and private text out of several texts, and gathers what it replaced in them.
type Found struct {
	Screen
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

// Text is Hide, and then Redact.
func (f *Found) Text(s string) string { return f.note(Redact(f.hide(s))) }

func (f *Found) hide(s string) string {
	public := f.Hide(s)
	if public == s {
		return s
	}
	return f.note(strings.TrimSpace(public), []string{PrivateKind})
}

// JSON redacts a value that stands under key, which may be "". Without a secret, it keeps its spelling.
func (f *Found) JSON(key, text string) (string, error) {
	var value any
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		return "", err
	}
	f.noteAll(value)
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
			object[f.key(key)] = f.value(key, member)
		}
		return object
	case []any:
		for i, item := range v {
			v[i] = f.value(key, item)
		}
	case string:
		return f.note(RedactValue(key, f.hide(v)))
	}
	return value
}

// key replaces no repeat: a request would lose its arguments to a private text that has their names.
func (f *Found) key(name string) string {
	if HasPrivate(name) {
		return f.Text(name)
	}
	return f.note(Redact(name))
}

// noteAll comes first, since the members of an object have no order.
func (f *Found) noteAll(value any) {
	switch v := value.(type) {
	case map[string]any:
		for _, member := range v {
			f.noteAll(member)
		}
	case []any:
		for _, item := range v {
			f.noteAll(item)
		}
	case string:
		f.Note(v)
	}
}
