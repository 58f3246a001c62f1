package markdown

import (
	"cmp"
	"strings"

	"go.yaml.in/yaml/v3"

	"memorize/internal/text"
)

const maxMatterBytes = 64 << 10

var (
	fenced   = text.Pattern(`(?s)\A\n*---[ \t]*\n(.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\z)`)
	firstKey = text.Pattern(`\A(?:\s*#.*\n)*\s*(?:["']?[\w-]+["']?[ \t]*:|\z)`)
	pair     = text.Pattern(`(?m)^([\w-]+)[ \t]*:(.*(?:\n[ \t-].*)*)`)
)

// matter is a document's front matter: for each key in lower case, a value or a list.
type matter map[string][]string

// frontMatter also returns doc with blank lines in its place, so that line numbers hold.
func frontMatter(doc string) (matter, string) {
	m := matter{}
	found := fenced().FindStringSubmatch(doc[:min(len(doc), maxMatterBytes)])
	if found == nil || !firstKey().MatchString(found[1]) {
		return m, doc
	}
	if !m.read(found[1]) {
		// Cursor writes `globs: *.ts`, and agents write descriptions with a colon. Neither is YAML.
		for _, entry := range pair().FindAllStringSubmatch(found[1], -1) {
			if !m.read(entry[0]) {
				m.readLiterally(entry[1], entry[2])
			}
		}
	}
	return m, emptied(found[0]) + doc[len(found[0]):]
}

// read goes by nodes, so that no alias is expanded.
func (m matter) read(source string) bool {
	var root yaml.Node
	if yaml.Unmarshal([]byte(source), &root) != nil {
		return false
	}
	for _, top := range root.Content {
		m.add(top)
	}
	return len(root.Content) == 0 || root.Content[0].Kind == yaml.MappingNode
}

func (m matter) add(mapping *yaml.Node) {
	for i := 0; mapping.Kind == yaml.MappingNode && i+1 < len(mapping.Content); i += 2 {
		key := strings.ToLower(mapping.Content[i].Value)
		value := mapping.Content[i+1]
		if key == "metadata" { // where Claude puts a memory's type
			m.add(value)
		}
		if m[key] != nil || value.Kind == yaml.MappingNode {
			continue
		}
		for _, node := range append([]*yaml.Node{value}, value.Content...) {
			if node.Kind == yaml.ScalarNode && node.Tag != "!!null" && strings.TrimSpace(node.Value) != "" {
				m[key] = append(m[key], text.OneLine(node.Value))
			}
		}
	}
}

func (m matter) readLiterally(key, value string) {
	key = strings.ToLower(key)
	for line := range strings.Lines(value) {
		if line = strings.TrimPrefix(strings.TrimSpace(line), "- "); line != "" {
			m[key] = append(m[key], line)
		}
	}
}

// first returns the value of the first key that has one.
func (m matter) first(keys ...string) (value string) {
	for _, key := range keys {
		value = cmp.Or(value, strings.Join(m[key], " "))
	}
	return value
}

// list also splits at commas, except inside the braces of a glob.
func (m matter) list(keys ...string) (items []string) {
	for _, key := range keys {
		joined := strings.Join(m[key], ",")
		if strings.HasPrefix(joined, "[") && strings.HasSuffix(joined, "]") {
			joined = joined[1 : len(joined)-1]
		}
		depth := 0
		separates := func(r rune) bool {
			depth += strings.Count(string(r), "{") - strings.Count(string(r), "}")
			return r == ',' && depth == 0
		}
		for item := range strings.FieldsFuncSeq(joined, separates) {
			if item = strings.Trim(item, ` "'`); item != "" {
				items = append(items, item)
			}
		}
	}
	return items
}

// IsScoped reports whether a rule's front matter limits it to some files.
func IsScoped(doc string) bool {
	m, _ := frontMatter(doc)
	return len(m.globs()) > 0
}

func (m matter) globs() []string { return m.list("globs", "paths", "applyto") }
