package sandbox

import "regexp"

var refusal = regexp.MustCompile(`answered (403|404|410) `)

// HubRefused reports whether a fetch failed because the hub no longer serves a file. No other failure skips a test.
func HubRefused(err error) bool { return err != nil && refusal.MatchString(err.Error()) }
