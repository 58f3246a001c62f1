package install

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"memorize/internal/text"
)

// A document is a settings file in JSON, comments allowed. Edits leave the rest of its bytes as they are.
type document struct {
	root   hujson.Value
	indent string
	edited bool
}

func parseJSON(text string) (*document, error) {
	if strings.TrimSpace(text) == "" {
		text = "{}\n"
	}
	root, err := hujson.Parse([]byte(text))
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	object, ok := root.Value.(*hujson.Object)
	if !ok {
		return nil, errors.New("it is not a JSON object")
	}
	d := &document{root: root, indent: "  "}
	if len(object.Members) > 0 {
		_, last := lastLine(object.Members[0].Name.BeforeExtra)
		d.indent = cmp.Or(strings.Trim(string(last), "\r\n"), d.indent)
	}
	return d, nil
}

// String is "" for a document that edits have emptied.
func (d *document) String() string {
	if text := d.root.String(); !d.edited || strings.Join(strings.Fields(text), "") != "{}" {
		return text
	}
	return ""
}

// lastLine splits the space and comments between two values before their last line break.
func lastLine(extra hujson.Extra) (comments, space hujson.Extra) {
	i := bytes.LastIndexByte(extra, '\n')
	if i < 0 || len(bytes.TrimSpace(extra[i:])) > 0 {
		return slices.Clone(extra), nil
	}
	return slices.Clone(extra[:i]), slices.Clone(extra[i:])
}

// find returns the value at a path of keys and indexes, or nil.
func (d *document) find(path ...string) *hujson.Value {
	if len(path) == 0 {
		return &d.root
	}
	escape := strings.NewReplacer("~", "~0", "/", "~1")
	pointer := ""
	for _, step := range path {
		pointer += "/" + escape.Replace(step)
	}
	return d.root.Find(pointer)
}

// decode leaves into as it is if there is nothing at path.
func (d *document) decode(into any, path ...string) error {
	found := d.find(path...)
	if found == nil {
		return nil
	}
	plain := found.Clone()
	plain.Standardize()
	return json.Unmarshal(plain.Pack(), into)
}

// arrayEnd is the last step of a path that appends to an array.
const arrayEnd = "-"

// add puts value last in the object or array that holds path. What is missing on the way is made.
func (d *document) add(value any, path ...string) error {
	above, key := path[:len(path)-1], path[len(path)-1]
	parent := d.find(above...)
	switch {
	case parent == nil && key == arrayEnd:
		return d.add([]any{value}, above...)
	case parent == nil:
		return d.add(map[string]any{key: value}, above...)
	}
	margin := strings.Repeat(d.indent, len(path))
	v, err := hujson.Parse([]byte(strings.ReplaceAll(text.JSON(value, d.indent), "\n", "\n"+margin)))
	if err != nil {
		return err
	}
	// A comment after the last value stays with it.
	lead := func(after *hujson.Extra) hujson.Extra {
		comments, space := lastLine(*after)
		*after = space
		if space == nil {
			*after = hujson.Extra("\n" + strings.Repeat(d.indent, len(above)))
		}
		return append(comments, "\n"+margin...)
	}
	array, isArray := parent.Value.(*hujson.Array)
	object, isObject := parent.Value.(*hujson.Object)
	switch {
	case isArray && key == arrayEnd:
		v.BeforeExtra = lead(&array.AfterExtra)
		array.Elements = append(array.Elements, v)
	case isObject && key != arrayEnd:
		name := hujson.Value{BeforeExtra: lead(&object.AfterExtra), Value: hujson.String(key)}
		v.BeforeExtra = hujson.Extra(" ")
		object.Members = append(object.Members, hujson.ObjectMember{Name: name, Value: v})
	default:
		return errors.New(strings.Join(above, ".") + " is not of the type that the client expects")
	}
	d.edited = true
	return nil
}

// remove takes out the value at path, and each container that this empties. Comments stay.
func (d *document) remove(path ...string) {
	target := d.find(path...)
	if target == nil || len(path) == 0 {
		return
	}
	d.edited = true
	var slots []slot
	var end *hujson.Extra
	switch parent := d.find(path[:len(path)-1]...).Value.(type) {
	case *hujson.Array:
		for i := range parent.Elements {
			slots = append(slots, slot{&parent.Elements[i].BeforeExtra, &parent.Elements[i]})
		}
		end = &parent.AfterExtra
		at := vacate(slots, end, target)
		parent.Elements = slices.Delete(parent.Elements, at, at+1)
	case *hujson.Object:
		for i := range parent.Members {
			slots = append(slots, slot{&parent.Members[i].Name.BeforeExtra, &parent.Members[i].Value})
		}
		end = &parent.AfterExtra
		at := vacate(slots, end, target)
		parent.Members = slices.Delete(parent.Members, at, at+1)
	}
	if len(slots) == 1 && len(bytes.TrimSpace(*end)) == 0 {
		d.remove(path[:len(path)-1]...)
	}
}

// A slot is one value of an array or object, and the space before it.
type slot struct {
	before *hujson.Extra
	value  *hujson.Value
}

// vacate hands the comments before target on to what follows, and returns target's place.
func vacate(slots []slot, end *hujson.Extra, target *hujson.Value) int {
	at := slices.IndexFunc(slots, func(s slot) bool { return s.value == target })
	next := end
	if at+1 < len(slots) {
		next = slots[at+1].before
	}
	if comments, space := lastLine(*slots[at].before); len(bytes.TrimSpace(comments)) > 0 {
		if !bytes.HasPrefix(*next, []byte("\n")) {
			comments = append(comments, space...) // a // comment needs its line break
		}
		*next = append(comments, *next...)
	}
	if next == end && at > 0 {
		// hujson writes a comma after a last value that has anything behind it, and Gemini refuses that.
		last := slots[at-1].value
		*end = slices.Concat(last.AfterExtra, *end)
		last.AfterExtra = nil
	}
	return at
}
