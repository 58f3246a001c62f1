package markdown

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"memorize/internal/passage"
	"memorize/internal/record"
	"memorize/internal/secret"
	"memorize/internal/snapshot"
	"memorize/internal/text"
)

const (
	// maxNoteBytes leaves a record room for its head, and for what redaction adds.
	maxNoteBytes = 48 << 10
	// A file that is one memory stays one note up to this size.
	maxWholeBytes = 4 << 10
	maxLeadIn     = 300
	maxGlobs      = 20
	decisionTopic = "decisions"
)

// Note is a section of a document.
type Note struct {
	record.Record
	Part string // stays the same while its headings do
	Line int
}

func parse(path, doc string) (*document, *section, error) {
	if err := check(cmp.Or(path, "stdin"), doc); err != nil {
		return nil, nil, err
	}
	m, doc := frontMatter(doc)
	d := &document{matter: m, parts: map[string]int{}, host: -1}
	name := cmp.Or(stem(path), filepath.Ext(path)) // .cursorrules is all extension
	return d, d.entitle(outline(path, withoutOwnSection(doc)), name), nil
}

// Notes cuts the document at path, which is "" if it has none. Its private text is left out.
func (f Folders) Notes(path, doc string) ([]Note, error) {
	d, root, err := parse(path, new(secret.Screen).Hide(doc))
	if err != nil {
		return nil, err
	}
	m := d.matter
	status := root.status(m.status())
	isFiled := status != "" && decisionPath().MatchString(filepath.ToSlash(path))
	at := place{about: m.about(), created: cmp.Or(m.first("date", "created", "created_at"), root.date())}
	if !IsRetired(status) && (root.isDecision(status) || decisionPath().MatchString(filepath.ToSlash(path))) {
		at.status = statusBy(f.claimsBeside(path), filepath.Base(path))
	}
	d.top = at.under(m.status())
	switch content := root.content(); {
	case isFiled || root.isDecision(status):
		d.addDecision(root, at, status)
	case content == "" && m.first("description") != "", m.isOneMemory() && len(content) <= maxWholeBytes:
		d.add(root, at.under(status), paragraphs(content, labelled("Tags", m.list("tags")...)))
	default:
		d.walk(root, at, m.status())
	}
	notes := d.finish()
	if isRules(path, m) && (m.isOneMemory() || len(root.content()) <= record.MaxRule) {
		makeRules(notes, m.first("alwaysapply") == "true")
	}
	return notes, nil
}

func stem(path string) string {
	if path == "" {
		return ""
	}
	name := filepath.Base(path)
	return strings.TrimSuffix(name, filepath.Ext(name))
}

func (m matter) status() string {
	if successor := m.first("superseded_by", "superseded-by", "supersededby"); !nothing().MatchString(successor) {
		return "superseded by " + successor
	}
	if m.first("deprecated") == "true" {
		return "deprecated"
	}
	return m.first("status")
}

// isOneMemory knows basic-memory's notes and Claude's.
func (m matter) isOneMemory() bool {
	return m.first("permalink") != "" || m.first("name") != "" && m.first("description") != ""
}

// about is what the front matter says of every note.
func (m matter) about() string {
	return joined("\n",
		text.Clip(m.first("description"), 1000),
		labelled("Applies to", m.globs()...),
	)
}

func labelled(name string, values ...string) string {
	if value := joined(", ", values...); value != "" {
		return name + ": " + text.Clip(value, 500)
	}
	return ""
}

type document struct {
	matter
	title, topic string
	top          place
	notes        []Note
	bodies       [][]string // of each note
	// host is the body of the last note that a scrap can join without taking on its meaning, and early waits for one.
	host  int
	early []string
	parts map[string]int // how often each was used
}

// entitle finds the title. If that is the only top heading, it returns its section as the document.
func (d *document) entitle(root *section, name string) *section {
	stated := label(d.first("title", "name"))
	heading := ""
	if len(root.children) == 1 && root.children[0].level == 1 {
		top := root.children[0]
		top.body = paragraphs(root.body, top.body)
		top.opening = paragraphs(root.opening, top.opening)
		root = top
		heading = top.heading
	}
	if strings.Contains(letters(heading), letters(stated)) {
		stated = ""
	}
	d.title = cmp.Or(joined(" › ", stated, heading), name)
	d.topic = cmp.Or(heading, stated, name, record.DefaultTopic)
	if kind := d.first("type"); d.isOneMemory() && kind != "" && kind != "note" {
		d.topic = kind
	}
	root.heading = d.title
	return root
}

func letters(s string) string {
	isGap := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return strings.Join(strings.FieldsFunc(strings.ToLower(s), isGap), "")
}

// A place is what a section takes from those above it.
type place struct {
	path                           []string
	status, about, leadIn, created string
}

// under keeps a status that retires a section for all below it.
func (p place) under(status string) place {
	if status != "" && !IsRetired(p.status) {
		p.status = status
	}
	return p
}

var (
	pointsOn = text.Pattern(`(?i)\b(?:following|below|these` +
		`|(?:any|all|none|each|everything|anything) (?:of|in|here))\b|以下|如下`)
	warns = text.Pattern(`(?i)\b(?:no|not|none|never|don.?ts?|avoid|only|forbid|forbidden|anti-?patterns?|bad|wrong` +
		`|old|outdated|deprecated|rejected)\b|不|禁止`)
)

// leadIn returns the last paragraph of s's own text, if that introduces its children.
func (s *section) leadIn() string {
	last := s.body[strings.LastIndex("\n\n"+s.body, "\n\n"):]
	introduces := passage.IsLeadIn(last) || pointsOn().MatchString(last) && (last == s.body || warns().MatchString(last))
	if len(s.children) == 0 || len(last) > maxLeadIn || !introduces || strings.Contains(last, "```") {
		return ""
	}
	return last
}

func (d *document) walk(s *section, at place, stated string) {
	status := s.status(stated)
	if len(at.path) > 0 && s.isDecision(status) {
		d.addDecision(s, at, status)
		return
	}
	if IsRetired(status) || stated != "" {
		at = at.under(status)
	}
	at.created = cmp.Or(s.date(), at.created)
	leadIn := s.leadIn()
	// At the top, an introduction is not worth repeating in every note, unless it turns them round.
	isCarried := leadIn != "" && (len(at.path) > 0 || warns().MatchString(leadIn))
	switch {
	case isCarried && leadIn == s.body:
	case leadIn != "" && leadIn == s.body:
		d.attach(at, s.body)
	case !isScrap(s.body):
		d.add(s, at, s.body)
	case s.body == "" && len(s.children) == 0 && len(at.path) > 0 && words(s.heading) >= 4:
		d.add(s, at, "") // the heading is a rule in itself
	case s.body != "" || len(s.children) == 0 && words(s.heading) > 1 && len(at.path) > 1:
		d.attach(at, s.body)
	}
	if isCarried {
		at.leadIn = joined("\n", at.leadIn, leadIn)
	}
	claims := claimsAmong(s.children)
	for _, child := range s.children {
		below := at
		if !IsRetired(child.status("")) {
			below = at.under(statusBy(claims, child.heading))
		}
		below.path = append(slices.Clip(at.path), child.heading)
		d.walk(child, below, "")
	}
}

// attach keeps a scrap with a neighbour, under its own headings.
func (d *document) attach(at place, scrap string) {
	scrap = paragraphs("## "+cmp.Or(strings.Join(at.path, " › "), d.title), at.leadIn, scrap)
	if d.host >= 0 {
		d.bodies[d.host] = append(d.bodies[d.host], scrap)
	} else {
		d.early = append(d.early, scrap)
	}
}

func (d *document) name(at place) string {
	return joined(" › ", append([]string{d.title}, at.path...)...)
}

func (d *document) add(s *section, at place, body string) {
	head := joined("\n", d.name(at), labelled("Status", at.status), at.about, at.leadIn)
	if IsRetired(at.status) {
		head = joined("\n", "("+at.status+") "+d.name(at), at.about, at.leadIn)
	}
	d.put(s, at, d.topic, head, body)
}

func (d *document) addDecision(s *section, at place, status string) {
	at = at.under(status)
	at.created = cmp.Or(s.date(), at.created)
	outcome, rest := s.decision(status)
	title := "Decision: " + d.name(at)
	if at.status != "" {
		title = "Decision (" + at.status + "): " + d.name(at)
	}
	if len(outcome) > maxWholeBytes {
		rest = paragraphs(outcome, rest)
		outcome = text.Clip(outcome, maxLeadIn)
	}
	d.put(s, at, decisionTopic, joined("\n", title, outcome, at.about), rest)
}

func (d *document) put(s *section, at place, topic, head, body string) {
	n := Note{Part: strings.Join(at.path, "\n"), Line: s.line}
	n.Kind = record.Note
	n.Topic = text.Clip(topic, 200)
	n.Text = head
	n.Created = snapshot.ParseDate(at.created)
	facts := struct {
		Status string   `json:"status,omitempty"`
		Tags   []string `json:"tags,omitempty"`
		// Retired keeps it out of a briefing.
		Retired bool `json:"retired,omitempty"`
	}{at.status, d.list("tags"), IsRetired(at.status)}
	n.Metadata = []byte(text.JSON(facts, ""))
	for _, glob := range d.globs()[:min(len(d.globs()), maxGlobs)] {
		n.Files = append(n.Files, record.Citation{Path: glob})
	}
	d.notes = append(d.notes, n)
	d.bodies = append(d.bodies, []string{body})
	first, _, _ := strings.Cut(body, "\n")
	isTurned := warns().MatchString(n.Part+"\n"+at.leadIn) || passage.IsLeadIn(first) && warns().MatchString(first)
	if !isTurned && !IsRetired(at.status) {
		d.host = len(d.bodies) - 1
		d.bodies[d.host] = append(d.bodies[d.host], d.early...)
		d.early = nil
	}
}

// finish gives each note its body, and makes several of one that is too long for a record.
func (d *document) finish() (notes []Note) {
	if len(d.notes) > 0 && len(d.early) > 0 { // no note could take them
		scraps := paragraphs(d.early...)
		d.early = nil
		d.add(&section{line: d.notes[len(d.notes)-1].Line}, d.top, scraps)
	}
	for i, n := range d.notes {
		for _, body := range split(paragraphs(d.bodies[i]...)) {
			piece := n
			piece.Text = text.Tidy(paragraphs(n.Text, body))
			d.parts[n.Part]++
			piece.Part = record.Hash(n.Part, fmt.Sprint(d.parts[n.Part]))[:8]
			notes = append(notes, piece)
		}
	}
	return notes
}

// split cuts between paragraphs or lines, and repeats the headings and the lead-in that stand above a cut.
func split(body string) (pieces []string) {
	above := ""
	for len(body) > maxNoteBytes {
		cut := len(strings.ToValidUTF8(body[:maxNoteBytes], ""))
		for _, gap := range []string{" ", "\n", "\n\n"} {
			if at := strings.LastIndex(body[:maxNoteBytes], gap); at > maxNoteBytes/2 {
				cut = at + len(gap)
			}
		}
		piece := joined("\n", above, body[:cut])
		pieces = append(pieces, piece)
		body = body[cut:]
		above = text.Clip(strings.Join(passage.Above(piece+text.Clip(body, maxLeadIn), len(piece)), "\n"), 1000)
	}
	return append(pieces, joined("\n", above, body))
}
