package clean

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"memorize/internal/record"
)

func TestNoFieldKeepsPrivateTextOrItsRepeat(t *testing.T) {
	r := record.Record{Kind: record.QA, Question: "Who leaves? <private>Zanzibar</private>", Text: "Zanzibar does", Topic: "Zanzibar"}
	r.Metadata = []byte(`{"who": "Zanzibar"}`)
	if _, err := Record(&r); err != nil {
		t.Fatal(err)
	}
	if all := fmt.Sprint(r.Question, r.Text, r.Topic, string(r.Metadata)); strings.Contains(all, "Zanzibar") || r.ID != r.TrueID() {
		t.Errorf("got %q with the id %q", all, r.ID)
	}
}

func TestARefusalNamesItsCause(t *testing.T) {
	for cause, r := range map[string]record.Record{
		"<private>": {Text: "<private>all of it"},
		"UTF-8":     {Text: "\xff"},
		"64 KB":     {Text: strings.Repeat("a ", record.MaxBytes)},
		"topic":     {Text: "a", Topic: strings.Repeat("长", maxTopicRunes+1)},
	} {
		r.Kind = record.Note
		if _, err := Record(&r); !errors.As(err, new(Refusal)) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s gives %v", cause, err)
		}
	}
}
