package markdown

import (
	"cmp"
	"slices"
	"strings"

	"memorize/internal/text"
)

const retiredWords = `super[sc]eded|deprecated|rejected|obsolete|withdrawn|abandoned|reverted|replaced by|已?废弃|已拒绝|已?被.{0,20}[取替]代`

var (
	retired = pattern(`(?i)` + retiredWords)
	// A banner opens a document that no longer holds.
	banner = pattern(`(?im)^\W*(?:(?:note|warning)\W+)?((?:this \w+ (?:\w+ )?(?:is|was|has been) (?:now )?)?(?:` +
		retiredWords + `)\**(?:$|[:.,!]| by | in favou?r | as of ).*)`)
	statusLine = pattern(`(?im)^[ \t>*|_+-]*(?:status|状态)[*_ \t]*[:|：][*_ \t]*(.+)`)
	dateLine   = pattern(`(?im)^[ \t>*|_+-]*(?:date|created|日期)[*_ \t]*[:|：][*_ \t]*(\d{4}-\d\d-\d\d)`)
	isoDate    = pattern(`\d{4}-\d\d-\d\d`)
	// A heading may have a number or an emoji before its words.
	statusHeading  = pattern(`(?i)^\PL*(?:status|状态|estado|statut)\PL*$`)
	outcomeHeading = pattern(`(?i)^\PL*(?:(?:the |proposed |final )?decisions?(?: outcome| made| taken| and \w+)?` +
		`|chosen \w+|决[策定]|entscheidung|decisión|décision|decisão)\PL*$`)
	reasonHeading = pattern(`(?i)^\PL*(?:context|consequences|(?:considered )?(?:options|alternatives)|背景|后果|kontext)`)
	decisionPath  = pattern(`(?i)(?:^|/)(?:(?:adrs?|decisions?|decision-records)/[^/]*\d[^/]*|adr[-_]?\d[^/]*)$`)
)

func (s *section) child(heading func(string) bool) *section {
	at := slices.IndexFunc(s.children, func(c *section) bool { return heading(c.heading) })
	if at < 0 {
		return nil
	}
	return s.children[at]
}

// status returns what s says of its own standing, in one line. A line that retires it beats an earlier "Accepted".
func (s *section) status(stated string) string {
	lines := []string{stated}
	for _, found := range [][]string{statusLine().FindStringSubmatch(s.opening), s.banner()} {
		if found != nil {
			lines = append(lines, found[1])
		}
	}
	if own := s.child(statusHeading().MatchString); own != nil {
		lines = slices.AppendSeq(lines, strings.Lines(own.opening))
	}
	for i, line := range lines {
		lines[i] = text.Clip(strings.Trim(strings.ReplaceAll(label(line), "**", ""), "-*_|> ."), 120)
	}
	if at := slices.IndexFunc(lines, IsRetired); at >= 0 {
		return lines[at]
	}
	return cmp.Or(lines...)
}

func (s *section) banner() []string {
	first, _ := text.Head(s.opening)
	return banner().FindStringSubmatch(first)
}

var retiresAnother = pattern(`(?i)super[sc]edes|replaces|amends|deprecates|\bnot\b`)

// IsRetired reports whether a status says that something no longer holds.
// It tells "Superseded by 7" from "Accepted; supersedes the rejected 3".
func IsRetired(status string) bool {
	at := retired().FindStringIndex(status)
	return at != nil && at[0] < 40 && !retiresAnother().MatchString(status[:at[0]])
}

// isDecision reports whether s has the parts of a decision record.
func (s *section) isDecision(status string) bool {
	hasOutcome := s.child(outcomeHeading().MatchString) != nil
	hasReasons := s.child(reasonHeading().MatchString) != nil
	return hasOutcome && (hasReasons || status != "") || hasReasons && IsRetired(status)
}

// decision returns a record's outcome, and the rest of it. Its head has the status.
func (s *section) decision(status string) (outcome, rest string) {
	chosen := s.child(outcomeHeading().MatchString)
	var before, after []string
	for _, child := range s.children {
		switch {
		case child == chosen:
			outcome, before = child.lead()
		case !statusHeading().MatchString(child.heading) || label(child.content()) != status:
			after = append(after, child.source())
		}
	}
	intro := s.body
	if intro != "" && len(before) > 0 && !isScrap(intro) {
		intro = paragraphs("## "+s.heading, intro) // it is no part of the outcome's last section
	}
	return outcome, paragraphs(slices.Concat(before, []string{intro}, after)...)
}

// lead splits s after its first statement, which takes along the list or the text that it introduces.
func (s *section) lead() (first string, rest []string) {
	first, more := text.Head(s.content())
	for more != "" && (text.IsLeadIn(first) || strings.HasPrefix(first, "#") && !strings.Contains(first, "\n")) {
		var next string
		next, more = text.Head(more)
		first += "\n" + next
	}
	if more == "" {
		return first, nil
	}
	return first, []string{more}
}

func (s *section) date() string {
	if found := dateLine().FindStringSubmatch(s.opening); found != nil {
		return found[1]
	}
	return isoDate().FindString(s.heading)
}
