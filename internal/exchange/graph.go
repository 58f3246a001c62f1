package exchange

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A graph is the MCP memory server's. Each entity becomes a note.
type graph struct {
	entities map[string]*entity
	order    []*entity
}

type entity struct {
	name, kind, place       string
	latest                  gjson.Result
	observations, relations []string
}

func typeOf(line gjson.Result) string { return cmp.Or(line.Get("_type").Str, line.Get("type").Str) }

func isGraphLine(line gjson.Result) bool {
	return typeOf(line) == "entity" && line.Get("name").Exists() ||
		typeOf(line) == "relation" && line.Get("to").Exists()
}

func (f *File) readGraphLines(content string) error {
	g := graph{entities: map[string]*entity{}}
	err := eachLine(f.Name, content, func(place, line string) error {
		switch v := gjson.Parse(line); {
		case !gjson.Valid(line):
			return errNoLine
		case !isGraphLine(v):
			return errors.New("it is neither an entity nor a relation")
		case typeOf(v) == "entity":
			g.addEntity(place, v)
		default:
			g.addRelation(place, v)
		}
		return nil
	})
	f.addGraph(g)
	return err
}

// readGraph takes the form that the server's read_graph gives.
func (f *File) readGraph(top gjson.Result) {
	g := graph{entities: map[string]*entity{}}
	for i, v := range top.Get("entities").Array() {
		g.addEntity(f.entry(i), v)
	}
	for i, v := range top.Get("relations").Array() {
		g.addRelation(f.entry(i), v)
	}
	f.addGraph(g)
}

func (g *graph) named(place, name string) *entity {
	if g.entities[name] == nil {
		g.entities[name] = &entity{name: name, place: place}
		g.order = append(g.order, g.entities[name])
	}
	return g.entities[name]
}

func (g *graph) addEntity(place string, v gjson.Result) {
	e := g.named(place, v.Get("name").String())
	e.kind = cmp.Or(v.Get("entityType").Str, e.kind)
	e.dated(v.Get("createdAt"))
	if !v.Get("observations.0.timestamp").Exists() {
		e.dated(v.Get("_savedAt"))
	}
	for _, o := range v.Get("observations").Array() {
		said := cmp.Or(o.Get("text").Str, o.Get("content").Str, o.String())
		e.observations = append(e.observations, "- "+strings.ReplaceAll(strings.TrimSpace(said), "\n", "\n  "))
		e.dated(o.Get("timestamp"))
	}
}

func (e *entity) dated(date gjson.Result) {
	if timeOf(date).After(timeOf(e.latest)) {
		e.latest = date
	}
}

// addRelation tells both ends, since either may be what is asked about.
func (g *graph) addRelation(place string, v gjson.Result) {
	from, to := v.Get("from").String(), v.Get("to").String()
	line := "- " + from + " " + v.Get("relationType").Str + " " + to
	e := g.named(place, from)
	e.relations = append(e.relations, line)
	if other := g.entities[to]; other != nil && other != e {
		other.relations = append(other.relations, line)
	}
}

func (f *File) addGraph(g graph) {
	f.Tool = "memory server"
	for _, e := range g.order {
		head := e.name
		if e.kind != "" {
			head += " (" + e.kind + ")"
		}
		if len(e.relations) > 0 {
			e.relations = slices.Insert(e.relations, 0, "\nRelations:")
		}
		body := strings.TrimSpace(strings.Join(slices.Concat(e.observations, e.relations), "\n"))
		f.Items = append(f.Items, note(e.place, e.name, e.kind, head+"\n\n"+body, e.latest))
	}
}
