package record

import (
	"encoding/json"
	"maps"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestOtherKeysAreLiftedAndListedAgain(t *testing.T) {
	keys := map[string]string{
		"first_id":      `"a"`,
		"edited_by":     `"ada"`,
		"kept_pairs":    `["1234"]`,
		"landmarks":     `{"h":"l"}`,
		"imported_from": `{"path":"a.md","hash":"h"}`,
		"colour":        `"red"`,
	}
	r := Record{Attrs: Attrs{Unknown: maps.Clone(keys)}}
	r.Lift()
	want := Attrs{
		FirstID:   "a",
		EditedBy:  "ada",
		KeptPairs: []string{"1234"},
		Landmarks: map[string]string{"h": "l"},
		From:      Provenance{Path: "a.md", Hash: "h"},
		Unknown:   map[string]string{"colour": `"red"`},
	}
	if diff := cmp.Diff(want, r.Attrs) + cmp.Diff(keys, r.OtherKeys()); diff != "" {
		t.Error(diff)
	}
}

func TestAKeyOfAnotherShapeIsSomeoneElses(t *testing.T) {
	for _, value := range []string{`"wiki"`, `{"site":"wiki"}`, `{"path":7}`} {
		keys := map[string]string{"imported_from": value, "learned": value, "kept_pairs": `[1]`}
		r := Record{Attrs: Attrs{Unknown: maps.Clone(keys)}}
		r.Lift()
		if diff := cmp.Diff(Attrs{Unknown: keys}, r.Attrs); diff != "" {
			t.Error(diff)
		}
	}
}

func TestATurnKeepsMetadataThatIsNotItsOrigin(t *testing.T) {
	const metadata = `{"client":"claude","mood":"calm","session_id":"s","turn":2,"type":"session_turn"}`
	r := Record{Kind: Session, Attrs: Attrs{Metadata: []byte(metadata)}}
	r.Lift()
	if r.Origin.Turn != 2 || string(r.Metadata) != `{"mood":"calm"}` || string(r.Public().Metadata) != metadata {
		t.Errorf("it has %+v and %s, and prints %s", r.Origin, r.Metadata, r.Public().Metadata)
	}
}

func TestSeenCoversEveryField(t *testing.T) {
	plain := Record{Version: Version{ID: "0123456789abcdef"}}
	for i := range reflect.TypeFor[Attrs]().NumField() {
		changed := plain
		field := reflect.ValueOf(&changed.Attrs).Elem().Field(i)
		for _, value := range []string{`"x"`, `true`, `["x"]`, `[{"path":"x"}]`, `{"hash":"x","client":"x","turns":["x"]}`} {
			if json.Unmarshal([]byte(value), field.Addr().Interface()) == nil {
				break
			}
		}
		if changed.IsAsSeen(plain.Seen()) || !changed.IsAsSeen(changed.Seen()) || !changed.IsAsSeen("0123") {
			t.Errorf("%s is not covered", reflect.TypeFor[Attrs]().Field(i).Name)
		}
	}
}
