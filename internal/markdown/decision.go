package markdown

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"memorize/internal/passage"
	"memorize/internal/text"
)

const retiredWords = `super[sc]eded|deprecated|rejected|obsolete|withdrawn|abandoned|reverted|replaced by` +
	`|已?废弃|已拒绝|已?被.{0,20}[取替]代`

var (
	// In a status, such a word counts where it begins a clause, and not where it describes something else.
	retired = text.Pattern(`(?i)(?:^\PL*|[,;:(→>]\s*|\b(?:is|was|been|now|then|later|partially|partly) )(?:` +
		retiredWords + `)`)
	// A banner opens a text that no longer holds. "Deprecated: `getUser`" is about something else.
	banner = text.Pattern(`(?im)^\W*(?:(?:note|warning)\W+)?((?:this \w+ (?:\w+ )?(?:is|was|has been) (?:now )?)?(?:` +
		retiredWords + `)\**(?:$|[.,!]|:\** *(?:$|[^ *\x60])| by | in favou?r | as of ).*)`)
	statusLine    = text.Pattern(`(?im)(?:^[ \t>*|_+-]*|[|·] *\**)(?:status|状态)[*_ \t]*[:|：][*_ \t]*([^|·\n]+)`)
	successorLine = text.Pattern(`(?im)^[ \t>*|_+-]*(?:super[sc]eded|replaced)[ -]by[*_ \t]*[:|][*_ \t]*([^|\n]+)`)
	titleTag      = text.Pattern(`(?i)[\[(](` + retiredWords + `)[\])]`)
	unticked      = text.Pattern(`\[ \]`)
	nothing       = text.Pattern(`(?i)^[^\pL\d]*(?:none|null|n/?a|no|false|nothing|tbd)?[^\pL\d]*$`)
	dateLine      = text.Pattern(`(?im)^[ \t>*|_+-]*(?:date|created|日期)[*_ \t]*[:|：][*_ \t]*(\d{4}-\d\d-\d\d)`)
	isoDate       = text.Pattern(`\d{4}-\d\d-\d\d`)
	// A heading may have a number or an emoji before its words.
	statusHeading  = text.Pattern(`(?i)^\PL*(?:status|状态|estado|statut)\PL*$`)
	linksHeading   = text.Pattern(`(?i)^\PL*(?:links|references|related\b.*|more information)\PL*$`)
	successorItem  = text.Pattern(`(?im)^[ \t*+-]*super[sc]eded by[*_ \t:]+(.+)`)
	wideTable      = text.Pattern(`(?m)^(\|.*\|)[ \t]*\n\|[ :|-]+\|[ \t]*\n(\|.*\|)[ \t]*$`)
	factName       = text.Pattern(`(?i)^\PL*(?:.*date|supersedes|superseded by)\PL*$`)
	factsHeading   = text.Pattern(`(?i)^\PL*(?:metadata|meta|details|info|header)\PL*$`)
	outcomeHeading = text.Pattern(`(?i)^\PL*(?:(?:the |proposed |final )?decisions?(?: outcome| made| taken| and \w+)?` +
		`|chosen \w+|决[策定]|entscheidung|decisión|décision|decisão)\PL*$`)
	reasonHeading = text.Pattern(`(?i)^\PL*(?:context|consequences|(?:considered )?(?:options|alternatives)` +
		`|背景|后果|kontext)`)
	decisionPath = text.Pattern(`(?i)(?:^|/)(?:(?:adrs?|decisions?|decision-records)/[^/]*\d[^/]*|adr[-_]?\d[^/]*)$`)
)

func (s *section) child(heading func(string) bool) *section {
	at := slices.IndexFunc(s.children, func(c *section) bool { return heading(c.heading) })
	if at < 0 {
		return nil
	}
	return s.children[at]
}

// status returns what s says of its own standing, in one line. One that retires it beats an earlier "Accepted".
func (s *section) status(stated string) string {
	claims := []string{stated}
	claim := func(prefix string, p func() *regexp.Regexp, in string) {
		if found := p().FindStringSubmatch(in); found != nil && !nothing().MatchString(found[1]) {
			claims = append(claims, prefix+found[1])
		}
	}
	facts := s.opening
	for _, child := range s.children {
		if factsHeading().MatchString(child.heading) {
			facts += "\n" + child.opening
		}
		if child.isStatus() {
			facts += "\n" + child.heading + "\n" + child.opening
		}
	}
	first, _ := passage.Head(s.opening)
	facts = turned(facts)
	claim("", statusLine, facts)
	if links := s.child(linksHeading().MatchString); links != nil {
		claim("superseded by ", successorItem, links.opening)
	}
	claim("superseded by ", successorLine, facts)
	claim("", banner, first)
	claim("", titleTag, s.heading)
	if own := s.child(statusHeading().MatchString); own != nil {
		claims = append(claims, statusLines(own.opening)...)
	}
	for i, line := range claims {
		line = strings.NewReplacer("**", "", "[x] ", "", "[X] ", "").Replace(label(line))
		claims[i] = text.Clip(strings.Trim(line, "-*_|> ."), 120)
	}
	if at := slices.IndexFunc(claims, IsRetired); at >= 0 {
		return claims[at]
	}
	return cmp.Or(claims...)
}

// turned gives a line to each column of a table that has a column for the status.
func turned(facts string) string {
	return wideTable().ReplaceAllStringFunc(facts, func(table string) (lines string) {
		rows := wideTable().FindStringSubmatch(table)
		names, values := strings.Split(rows[1], "|"), strings.Split(rows[2], "|")
		at := slices.IndexFunc(names, statusHeading().MatchString)
		if at < 0 || len(values) < len(names) || len(names) == 4 && at == 1 && !factName().MatchString(names[2]) {
			return table // with two columns, its rows may be names and values
		}
		names[at] = "Status"
		for i := 1; i < len(names)-1; i++ {
			if !nothing().MatchString(values[i]) {
				lines += strings.TrimSpace(names[i]) + ": " + strings.TrimSpace(values[i]) + "\n"
			}
		}
		return lines
	})
}

// isStatus also knows a heading that has the status in it.
func (s *section) isStatus() bool {
	return statusHeading().MatchString(s.heading) || strings.HasPrefix(strings.ToLower(s.heading), "status:")
}

var retiredFirst = text.Pattern(`(?i)^\PL*(?:x\] )?(?:this \w+ (?:is|was|has been) (?:now )?)?(?:` + retiredWords + `)`)

// statusLines returns the first line of a status section, and any later one that retires the record.
func statusLines(body string) (lines []string) {
	for line := range strings.Lines(body) {
		isBlank := strings.TrimSpace(line) == "" || unticked().MatchString(line) || successorLine().MatchString(line)
		if !isBlank && (lines == nil || retiredFirst().MatchString(line)) {
			lines = append(lines, line)
		}
	}
	return lines
}

// IsRetired reports whether a status says that something no longer holds.
// It tells "Superseded by 7" from "Accepted; supersedes the rejected 3".
func IsRetired(status string) bool {
	return retired().MatchString(status) && !strings.Contains(strings.ToLower(status), "by this")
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
	first, more := passage.Head(s.content())
	for more != "" && (passage.IsLeadIn(first) || strings.HasPrefix(first, "#") && !strings.Contains(first, "\n")) {
		var next string
		next, more = passage.Head(more)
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
