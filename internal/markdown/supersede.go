package markdown

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"memorize/internal/files"
	"memorize/internal/secret"
	"memorize/internal/text"
)

var (
	// supersedes begins a line or a clause, or follows "This decision". The list below it belongs to it.
	supersedes = text.Pattern(`(?im)(?:^\W*|[;,.(|:—–-] *\**|\b(?:this|it|and) (?:(?:adr|decision|record|document|one|also|now|fully|hereby|therefore) ){0,2}|\d )(partially |partly )?` +
		`(super[sc]edes|replaces|obsoletes|取代|替代)[^\pL\d\[]*(.*(?:\n[ \t]*[-*] +(?:\[|adr|\d).*)*)`)
	// A clause names its decisions at once, and not in passing.
	namesAtOnce = text.Pattern(`(?i)^\W*(?:(?:the|our|both|earlier|previous|old|original|decisions?|records?|in|of|from) )*` +
		`(?:\W*\d|[\w.-]+\.md|[a-z]{2,4}[-_ #]*\d|d-?\d)`)
	wikiLink       = text.Pattern(`\[\[([\w.-]+?)(?:\.md)?(?:\|[^\]]*)?\]\]`)
	linkDefinition = text.Pattern(`(?m)^\[([^\]]+)\]: *(\S+\.md)`)
	notProse       = text.Pattern("(?s)<!--.*?-->|```.*?```")
	otherRelation  = text.Pattern(`(?i);|\. |\b(?:amend|extend|relate|refine|depend|build|see|but|super[sc]eded)`)
	linkedFile     = text.Pattern(`\[[^\]]*\]\(([^)#]+\.md)[^)]*\)|([\w.-]+\.md)\b`)
	namedNumber    = text.Pattern(`(?i)(?:\b(?:adr|decision|record)[-_ #]*|\b(?-i:[A-Z]{1,3}DR|DR|DEC|AD|D)-|\b(?-i:D))0*(\d+)`)
	bareNumber     = text.Pattern(`(?:^\[?|, *|\band |- )["'#]?0*(\d{1,4})\b`)
	ownNumber      = text.Pattern(`(?i)^(?:[a-z]{0,3}dr|decision|dec|ad|d)?[-_ #]*0*(\d{1,4})(?:$|[-_.:) ])`)
	undecided      = text.Pattern(`(?i)^\PL*(?:propos|draft|rejected|withdrawn|abandoned|under |提议|草)`)
)

// A claim is one decision's word that it supersedes another.
type claim struct {
	target string // a file's name, or a number
	status string // that it gives that one
	from   string // the file or the heading that makes it
}

// claimsIn returns those that a decision with this title and status makes. One that was never accepted makes none.
func claimsIn(source, from, title, status string) (claims []claim) {
	if undecided().MatchString(status) {
		return nil
	}
	source = turned(notProse().ReplaceAllString(source, ""))
	for _, defined := range linkDefinition().FindAllStringSubmatch(source, -1) {
		source = strings.ReplaceAll(source, "]["+defined[1]+"]", "]("+defined[2]+")")
	}
	for _, found := range supersedes().FindAllStringSubmatch(source, -1) {
		for _, target := range targetsIn(found[3], strings.EqualFold(found[2], "replaces")) {
			claims = append(claims, claim{target, strings.ToLower(found[1]) + "superseded by " + title, from})
		}
	}
	return claims
}

// targetsIn takes no bare number for a decision's if the verb is an ordinary one, as in "replaces 3 servers".
func targetsIn(clause string, isOrdinary bool) (targets []string) {
	clause = wikiLink().ReplaceAllString(clause, "$1.md")
	clause = link().ReplaceAllStringFunc(clause, func(whole string) string {
		if found := linkedFile().FindStringSubmatch(whole); found != nil {
			return path.Base(found[1] + found[2])
		}
		return label(whole)
	})
	if !namesAtOnce().MatchString(clause) {
		return nil
	}
	if end := otherRelation().FindStringIndex(linkedFile().ReplaceAllStringFunc(clause, blanked)); end != nil {
		clause = clause[:end[0]]
	}
	targets = linkedFile().FindAllString(clause, -1)
	clause = linkedFile().ReplaceAllStringFunc(clause, blanked)
	numbers := namedNumber().FindAllStringSubmatch(clause, -1)
	if !isOrdinary && len(targets)+len(numbers) == 0 {
		numbers = bareNumber().FindAllStringSubmatch(isoDate().ReplaceAllString(clause, ""), -1)
	}
	for _, number := range numbers {
		targets = append(targets, number[1])
	}
	return targets
}

func blanked(s string) string { return strings.Repeat("_", len(s)) }

// isAbout reports whether c is about the file or the heading of that name.
func (c claim) isAbout(name string) bool {
	number := ownNumber().FindStringSubmatch(name)
	return name != c.from && (c.target == name || number != nil && number[1] == c.target)
}

func statusBy(claims []claim, name string) string {
	if at := slices.IndexFunc(claims, func(c claim) bool { return c.isAbout(name) }); at >= 0 {
		return claims[at].status
	}
	return ""
}

// claimsAmong returns those of a log that has a section for each decision.
func claimsAmong(sections []*section) (claims []claim) {
	for _, s := range sections {
		if ownNumber().MatchString(s.heading) {
			claims = append(claims, claimsIn(s.content(), s.heading, s.heading, s.status(""))...)
		}
	}
	return claims
}

// Folders knows, of each folder that it is asked about, which decision supersedes which. It reads each once.
type Folders map[string][]claim

func (f Folders) claimsBeside(path string) []claim {
	dir := filepath.Dir(path)
	if claims, isRead := f[dir]; isRead || path == "" {
		return claims
	}
	f[dir] = nil
	entries, _ := os.ReadDir(dir) // no folder, no decisions
	for _, entry := range entries {
		if entry.Type().IsRegular() && filepath.Ext(entry.Name()) == ".md" {
			f[dir] = append(f[dir], claimsOf(filepath.Join(dir, entry.Name()))...)
		}
	}
	return f[dir]
}

func claimsOf(path string) []claim {
	doc, err := files.ReadText(path, files.MaxSettings)
	lower := strings.ToLower(doc)
	mentions := func(verb string) bool { return strings.Contains(lower, verb) }
	if err != nil || !slices.ContainsFunc([]string{"edes", "replaces", "obsoletes", "取代", "替代"}, mentions) {
		return nil
	}
	doc = new(secret.Screen).Hide(files.Unix(doc))
	d, root, err := parse(path, doc)
	if err != nil {
		return nil
	}
	status := root.status(d.status())
	if !root.isDecision(status) && !decisionPath().MatchString(filepath.ToSlash(path)) {
		return nil
	}
	return claimsIn(doc, filepath.Base(path), cmp.Or(d.title, stem(path)), status)
}

// SupersededBy returns the documents beside one that it supersedes.
func (f Folders) SupersededBy(path string) (paths []string) {
	claims := slices.DeleteFunc(slices.Clone(f.claimsBeside(path)), func(c claim) bool { return c.from != filepath.Base(path) })
	if len(claims) == 0 {
		return nil
	}
	entries, _ := os.ReadDir(filepath.Dir(path)) // it has just been read
	for _, entry := range entries {
		if entry.Type().IsRegular() && filepath.Ext(entry.Name()) == ".md" && statusBy(claims, entry.Name()) != "" {
			paths = append(paths, filepath.Join(filepath.Dir(path), entry.Name()))
		}
	}
	return paths
}
