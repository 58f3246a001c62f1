package record

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"memorize/internal/text"
)

// A snapshot's line and an export list these attributes by name, among the keys that no release knows.
func (a *Attrs) listed() map[string]any {
	return map[string]any{
		"first_id":      &a.FirstID,
		"derived_from":  &a.DerivedFrom,
		"edited_by":     &a.EditedBy,
		"edited_at":     &a.EditedAt,
		"kept_pairs":    &a.KeptPairs,
		"landmarks":     &a.Landmarks,
		"imported_from": &a.From,
		"learned":       &a.Learned,
	}
}

// OtherKeys returns Unknown and those attributes, each as JSON text.
func (a Attrs) OtherKeys() map[string]string {
	if a.Rule == nil && !a.IsLearned() && len(a.Unknown)+len(a.FirstID+a.EditedBy+a.EditedAt+a.From.Hash)+len(a.KeptPairs)+len(a.Landmarks)+len(a.DerivedFrom) == 0 {
		return nil // most records have none, and a snapshot has many records
	}
	keys := map[string]string{}
	maps.Copy(keys, a.Unknown)
	for name, field := range a.listed() {
		value, _ := json.Marshal(field) // plain values always encode
		if !slices.Contains([]string{`""`, "null", "[]", "{}"}, string(value)) {
			keys[name] = string(value)
		}
	}
	if a.Rule != nil {
		keys[ruleKey] = text.JSON(a.Rule, "")
	}
	return keys
}

const ruleKey = "rule"

// liftRule also takes `true`, for a rule that is written by hand and has no triggers.
func (r *Record) liftRule() {
	value := r.Unknown[ruleKey]
	if r.Kind != Note || value != "true" && !strings.HasPrefix(value, "{") {
		return
	}
	list := func(key string) (all []string) {
		for _, item := range gjson.Get(value, key).Array() {
			if entry := strings.TrimSpace(item.String()); entry != "" {
				all = append(all, entry)
			}
		}
		return all
	}
	r.Rule = &Triggers{Before: list("before"), Unless: list("unless"), On: list("on")}
	r.Kind = Rule
	delete(r.Unknown, ruleKey)
}

// Lift gives their fields to the attributes that a file has among its other keys, or in a turn's metadata.
// A value of another shape is someone else's, and stays where it is.
func (r *Record) Lift() {
	r.liftRule()
	for name, value := range r.Unknown {
		var scratch Attrs
		field, isOurs := scratch.listed()[name]
		if !isOurs || json.Unmarshal([]byte(value), field) != nil {
			continue
		}
		if field == &scratch.From && !scratch.IsImported() || field == &scratch.Learned && !scratch.IsLearned() {
			continue
		}
		_ = json.Unmarshal([]byte(value), r.listed()[name]) // it has just been read
		delete(r.Unknown, name)
	}
	var others map[string]json.RawMessage
	if r.Kind != Session || json.Unmarshal(r.Metadata, &others) != nil {
		return
	}
	_ = json.Unmarshal(r.Metadata, &r.Origin) // it reads what has the right shape
	for name := range r.Origin.keys() {
		delete(others, name)
	}
	r.Metadata = nil
	if len(others) > 0 {
		r.Metadata = []byte(text.JSON(others, ""))
	}
}

// Public returns r as commands and tools print it: a turn's origin is part of its metadata, and bookkeeping is left out.
func (r Record) Public() Record {
	if r.Kind == Session && len(r.Metadata) == 0 {
		r.Metadata = r.Origin.JSON()
	} else if r.Kind == Session {
		keys := r.Origin.keys()
		_ = json.Unmarshal(r.Metadata, &keys) // only an object has keys to add
		r.Metadata = []byte(text.JSON(keys, ""))
	}
	r.Origin = Origin{}
	r.From = Provenance{}
	r.FirstID = ""
	r.DerivedFrom = nil
	r.KeptPairs = nil
	r.Landmarks = nil
	return r
}
