package text

import (
	"encoding/json"
	"fmt"
	"strings"
)

// JSON encodes a value of our own types for a reader: "<" and "&" stay as they
// are, and what Printable would replace is escaped. An indent of "" gives one line.
func JSON(value any, indent string) string {
	var raw, out strings.Builder
	encoder := json.NewEncoder(&raw)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	_ = encoder.Encode(value) // our types always encode
	for _, r := range strings.TrimSpace(raw.String()) {
		if drivesTerminal(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
